from typing import Any

from memory_admin.celery import app
from memory_admin.management.base import ProductCommand, require_redis
from memory_admin.monitoring.logs import log_crashes
from memory_admin.startup import check_installation


class Command(ProductCommand):
    help = "Runs Celery beat on Redis, which starts the sweeps. Run one."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        require_redis()
        check_installation()
        log_crashes()
        app.start(["--quiet", "beat"])
