"""Celery's worker and beat as threads of the web process, for an installation without Redis."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from celery.beat import EmbeddedService
from celery.concurrency.thread import TaskPool
from celery.worker import WorkController

from memory_admin.celery import app
from memory_admin.stack import with_room
from memory_admin.tasks import pick_up

# More than one, so that a long import does not keep an erasure waiting.
JOB_THREADS = 4


class JobThreads(TaskPool):
    def on_apply(self, target: Any, *arguments: Any, **options: Any) -> Any:
        return super().on_apply(partial(with_room, target), *arguments, **options)


@contextmanager
def running_jobs() -> Iterator[None]:
    app.loader.import_default_modules()
    worker = WorkController(
        app=app,
        pool_cls=JobThreads,
        concurrency=JOB_THREADS,
        prefetch_multiplier=0,  # with a limit, the in-memory broker idles for seconds between tasks
        without_heartbeat=True,
        without_gossip=True,
        without_mingle=True,
    )
    # Unlike the `beat` command, the embedded one ignores the setting, and would keep its schedule in a file.
    beat: Any = EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler)
    threading.Thread(target=worker.start, name="worker", daemon=True).start()
    beat.start()
    pick_up.delay()
    try:
        yield
    finally:
        beat.stop()
        worker.stop()
