import time

from django.db import connection

# SQLite keeps no queue of waiting writers: each sleeps, for up to 100 ms, and tries again.
SQLITE_PAUSE_SECONDS = 0.12


def let_writers_in() -> None:
    """Call between two batches, so that a long job does not take the lock again before anyone else wakes."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(SQLITE_PAUSE_SECONDS)
