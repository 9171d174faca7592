"""The queue is only a hint, so every job looks for its unfinished work when a worker starts, and every minute."""

import logging
from typing import Any

from celery import bootsteps, shared_task

from records.jobs import RESUMERS, enqueue

logger = logging.getLogger(__name__)


@shared_task(name="memory_admin.pick_up")
def pick_up() -> None:
    for task in RESUMERS:
        enqueue(task)


class PickUpOnConnecting(bootsteps.StartStopStep):
    """At a worker's start, and whenever Redis is back: the hints that were sent meanwhile are lost."""

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def start(self, parent: Any) -> None:
        logger.info("The worker is taking jobs.")
        enqueue("memory_admin.pick_up")
