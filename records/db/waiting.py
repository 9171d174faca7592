"""Waiting for the lock that changes take: the workspace's on PostgreSQL, the whole database's on SQLite.

The two database backends call `Wait.go_on` for as long as a statement is kept waiting.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from threading import local

from django.db import OperationalError

MOMENT_SECONDS = 0.25  # a shorter wait is the ordinary taking of turns
JOB_SECONDS = 600.0


class Busy(OperationalError):
    """An outage rather than a `Problem`, so that a job tries again, and records no refusal."""


patience: ContextVar[float] = ContextVar("patience", default=JOB_SECONDS)


class _ThisThread(local):
    # How a server's thread leaves its place to another while it waits. It raises Busy if too many wait already.
    stepping_aside: Callable[[], AbstractContextManager[object]] = nullcontext


this_thread = _ThisThread()


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    reset = patience.set(seconds)
    try:
        yield
    finally:
        patience.reset(reset)


class Wait(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._started, self._is_aside = time.monotonic(), False

    def go_on(self) -> None:
        """Raises Busy if the wait has to end."""
        waited = time.monotonic() - self._started
        if waited >= patience.get():
            raise Busy("Another change held the lock for too long.")
        if waited >= MOMENT_SECONDS and not self._is_aside:
            self.enter_context(this_thread.stepping_aside())
            self._is_aside = True
