"""Waiting for the lock that changes take: the workspace's on PostgreSQL, the whole database's on SQLite.

The two database backends call `Wait.go_on` for as long as a statement is kept waiting.
"""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from threading import Lock, local

from django.db import OperationalError, connection

logger = logging.getLogger(__name__)

MOMENT_SECONDS = 0.25  # a shorter wait is the ordinary taking of turns
JOB_SECONDS = 600.0
MAX_PUT_OFF = 10_000

Note = Callable[[], object]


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


class _NoteTaker:
    """What a read notes down, such as its line in the access log, must not make it wait for SQLite's one writer."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "notes")  # Python lets it finish before the process exits
        self._put_off, self._counting = 0, Lock()
        self._is_held_long = False

    def write(self, note: Note, instead: Callable[[], Note] | None = None) -> None:
        """Now, or as soon as the lock is free. If not now, `instead` runs at once, and gives the note for later."""
        if connection.in_atomic_block or self._put_off >= MAX_PUT_OFF:
            note()
        elif self._is_held_long or not self._write_now(note):
            later = instead() if instead else note
            self._count(1)
            self._is_held_long = True
            self._thread.submit(self._write_later, later)

    def _write_now(self, note: Note) -> bool:
        try:
            with waiting_at_most(0):
                note()
        except Busy:
            return False
        return True

    def _write_later(self, note: Note) -> None:
        try:
            note()
        except Exception as error:
            logger.error("A read could not be noted (%s).", type(error).__name__)
        self._is_held_long = False
        if not self._count(-1):
            connection.close()

    def _count(self, more: int) -> int:
        with self._counting:
            self._put_off += more
            return self._put_off


write_when_free = _NoteTaker().write
