"""Hints to the queue. The database is the truth: every job can find its own unfinished work."""

import logging
import math
import time
from collections.abc import Callable
from functools import partial

from celery import current_app, shared_task
from django.core.cache import cache
from django.db import transaction
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)

TURN_SECONDS = 5
GATHERING_SECONDS = 0.5
_CLOCKS_DIFFER_SECONDS = 0.1  # the worker goes by its own
RESUMERS: list[str] = []
_last_due: dict[str, float] = {}  # by task: when the last message that this process sent is due


def resuming_task(name: str) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Declares a task that finds its own unfinished work. It runs when a worker starts, and every minute."""
    RESUMERS.append(name)
    return shared_task(name=name)


def work_in_turns(task: str, batch: Callable[[], int]) -> None:
    """Runs batches until one is empty. After a few seconds it makes way, so that a backlog holds up no erasure."""
    if not cache.add(f"turn:{task}", True, 60):
        return
    ends = time.monotonic() + TURN_SECONDS
    try:
        while batch():
            if time.monotonic() >= ends:
                enqueue(task, countdown=1)
                break
    finally:
        cache.delete(f"turn:{task}")


def enqueue(task: str, *ids: object, countdown: float | None = None) -> None:
    """Sends a task by name once the transaction commits. Its arguments are internal ids."""
    transaction.on_commit(partial(_send, task, [str(each) for each in ids], countdown))


def enqueue_for_many(task: str) -> None:
    """For a task that finds its own work, after a change that may come many times a second.

    The first in a while is sent at once. After that, one delayed message stands for all those until it is due.
    """
    transaction.on_commit(partial(_send_for_many, task))


def _send_for_many(task: str) -> None:
    now, due = time.monotonic(), _last_due.get(task, -math.inf)
    if now >= due:
        delay = GATHERING_SECONDS if now < due + GATHERING_SECONDS else 0
        _last_due[task] = now + delay
        _send(task, [], delay + _CLOCKS_DIFFER_SECONDS if delay else None)


def _send(task: str, arguments: list[str], countdown: float | None) -> None:
    try:
        current_app.send_task(task, arguments, countdown=countdown, retry=False)
    except OperationalError:
        logger.warning("The broker is down; %s waits for the next pick-up.", task)
