"""The queue is only a hint, so every job looks for its unfinished work when a worker starts, and every minute."""

from typing import Any

from celery import shared_task
from celery.signals import worker_ready

from records.jobs import RESUMERS, enqueue


@shared_task(name="memory_admin.pick_up")
def pick_up() -> None:
    for task in RESUMERS:
        enqueue(task)


@worker_ready.connect
def pick_up_at_start(**_: Any) -> None:
    pick_up.delay()
