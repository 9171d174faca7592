import sys
from argparse import ArgumentParser
from typing import Any

from memory_admin.celery import app
from memory_admin.management.base import ProductCommand, require_redis
from memory_admin.monitoring.logs import log_crashes
from memory_admin.startup import prepare_to_serve
from memory_admin.tasks import PickUpOnConnecting


class Command(ProductCommand):
    help = "Runs a Celery worker on Redis."
    requires_system_checks = ["connectors"]  # the others load every page

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--concurrency", type=int, default=4, help="jobs at a time (default: 4)")

    def handle(self, *, concurrency: int, **_: Any) -> None:
        require_redis()
        prepare_to_serve()
        log_crashes()
        app.steps["consumer"].add(PickUpOnConnecting)
        # Threads: jobs mostly wait for a database, and they share one copy of a local model.
        worker = app.Worker(
            pool="threads", concurrency=concurrency, quiet=True, without_gossip=True, without_mingle=True
        )
        worker.start()
        sys.exit(worker.exitcode)  # `app.start` drops it, and a supervisor would take a crash for a clean stop
