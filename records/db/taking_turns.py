"""On SQLite, a process's threads take turns at reading and ranking, which waits for nothing but the processor.

SQLite and NumPy let go of the interpreter's lock for each row and each array. Two threads that both do so hand it back
and forth hundreds of times in one recall, and waking each other takes longer than the work.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from records.db.dialect import is_postgresql

PATIENCE_SECONDS = 0.1  # a customer of many thousands holds up the others for no longer

_turn = Lock()


@contextmanager
def in_turn() -> Iterator[None]:
    has_turn = not is_postgresql() and _turn.acquire(timeout=PATIENCE_SECONDS)
    try:
        yield
    finally:
        if has_turn:
            _turn.release()
