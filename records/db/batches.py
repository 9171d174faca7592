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
# SQLite keeps no queue of waiting writers: each sleeps, for up to 100 ms, and tries again.
SQLITE_PAUSE_SECONDS = 0.12
SQLITE_BATCH_CACHE_KIB = 24_000


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def let_writers_in(paused_seconds: float = 0) -> None:
    """Call between two batches, so that a long job does not take the lock again before anyone else wakes."""
    if not is_postgresql() and not connection.in_atomic_block and paused_seconds < SQLITE_PAUSE_SECONDS:
        time.sleep(SQLITE_PAUSE_SECONDS - paused_seconds)


@contextmanager
def large_page_cache() -> Iterator[None]:
    """SQLite's usual cache is smaller than what a large batch changes, so it would write each page many times."""
    if is_postgresql():
        yield
        return
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA cache_size").fetchone()
        cursor.execute(f"PRAGMA cache_size = -{SQLITE_BATCH_CACHE_KIB}")
        try:
            yield
        finally:
            with suppress(Error):  # the connection may be gone
                cursor.execute(f"PRAGMA cache_size = {usual}")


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
