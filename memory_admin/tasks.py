"""The queue is only a hint, so every job looks for its unfinished work when a worker starts, and every minute."""

import logging
from typing import Any
from uuid import UUID

from celery import bootsteps, shared_task
from celery.worker.consumer import Consumer

from records.importing.jobs import RUN_TASK, run_job
from records.jobs import RESUMERS, enqueue
from retention.expiry.forecast import count_due

logger = logging.getLogger(__name__)


@shared_task(name="memory_admin.pick_up")
def pick_up() -> None:
    for task in RESUMERS:
        enqueue(task)


class PatientConsumer(Consumer):
    task_consumer: Any

    def on_connection_error_after_connected(self, exc: Exception) -> None:
        if self.task_consumer:
            # Kombu 5.7 would hand the delayed jobs back through the connection that it has lost, and crash.
            self.task_consumer.channel.do_restore = False
        super().on_connection_error_after_connected(exc)


class PickUpOnConnecting(bootsteps.StartStopStep):
    """At a worker's start, and whenever Redis is back: the hints that were sent meanwhile are lost."""

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def start(self, parent: Any) -> None:
        logger.info("The worker is taking jobs.")
        enqueue("memory_admin.pick_up")


@shared_task(name=RUN_TASK)
def run_import(job_id: str) -> None:
    """Here, because a dry run asks what the next sweep would delete, and `records` knows nothing of sweeps."""
    run_job(UUID(job_id), count_due)
