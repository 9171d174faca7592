"""A queue for SQLite's write lock, among the threads of one process.

Left to SQLite, each that finds the lock taken sleeps ever longer between tries, so it lies idle and newcomers win.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock

from records.db.waiting import MOMENT_SECONDS, Wait, patience

_queues: dict[str, deque[Event]] = defaultdict(deque)  # in each, it is the turn of the first
_changing = Lock()


@contextmanager
def turn_at(database: str, wait: Wait) -> Iterator[None]:
    turn = Event()
    with _changing:
        queue = _queues[database]
        queue.append(turn)
        (first := queue[0]).set()
    try:
        while not turn.wait(MOMENT_SECONDS):
            # Who has no patience for a long change still waits in a queue that moves.
            if patience.get() or queue[0] is first:
                wait.go_on()
            first = queue[0]
        yield
    finally:
        with _changing:
            queue.remove(turn)
            if queue:
                queue[0].set()
