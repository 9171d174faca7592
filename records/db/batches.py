"""Long work goes in batches, so that it never holds a lock for long."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TypeVar

from django.db import Error, connection

from records.db.dialect import is_postgresql

T = TypeVar("T")
CHUNK = 5000
# SQLite keeps no queue of waiting writers: each sleeps and tries again.
# Its sleeps grow, but reach only 50 ms within the `MOMENT_SECONDS` after which our backend starts anew.
SQLITE_PAUSE_SECONDS = 0.07
# Its usual cache, and its usual log between two checkpoints, are smaller than what one large batch changes.
_SQLITE_FOR_BATCHES = {"cache_size": -24_000, "wal_autocheckpoint": 10_000}  # in KiB, and in pages


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def let_writers_in(paused_seconds: float = 0) -> None:
    """Call between two batches, so that a long job does not take the lock again before anyone else wakes."""
    if not is_postgresql() and not connection.in_atomic_block and paused_seconds < SQLITE_PAUSE_SECONDS:
        time.sleep(SQLITE_PAUSE_SECONDS - paused_seconds)


@contextmanager
def room_for_large_batches() -> Iterator[None]:
    """So that SQLite does not write each page many times."""
    if is_postgresql():
        yield
        return
    with connection.cursor() as cursor:
        usual = {name: cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in _SQLITE_FOR_BATCHES}
        for name, value in _SQLITE_FOR_BATCHES.items():
            cursor.execute(f"PRAGMA {name} = {value}")
        try:
            yield
        finally:
            with suppress(Error):  # the connection may be gone
                for name, value in usual.items():
                    cursor.execute(f"PRAGMA {name} = {value}")


class Turns:
    """For a job that works outside the lock between its batches. That work counts as the pause."""

    def __init__(self) -> None:
        self._ended: float | None = None

    @contextmanager
    def next(self) -> Iterator[None]:
        if self._ended is not None:
            let_writers_in(time.monotonic() - self._ended)
        try:
            yield
        finally:
            self._ended = time.monotonic()
