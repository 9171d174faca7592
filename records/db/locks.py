"""One sweep of a workspace at a time. The lock dies with its process, so a killed sweep leaves no lease to wait out."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.db import DatabaseError, InterfaceError, connection
from filelock import FileLock, Timeout

from records.db.dialect import is_postgresql
from records.models import Workspace


@contextmanager
def sweep_lock(workspace: Workspace, *, wait: bool) -> Iterator[bool]:
    """Yields whether the lock was got."""
    hold = _advisory_lock if is_postgresql() else _file_lock
    yield from hold(workspace, wait)


def _advisory_lock(workspace: Workspace, wait: bool) -> Iterator[bool]:
    key = int.from_bytes(workspace.id.bytes[8:], signed=True)  # the random half of the id
    with connection.cursor() as cursor:
        cursor.execute("SELECT true FROM pg_advisory_lock(%s)" if wait else "SELECT pg_try_advisory_lock(%s)", [key])
        (got,) = cursor.fetchone()
    try:
        yield got
    finally:
        if got:
            # A lost connection has released it already.
            with suppress(DatabaseError, InterfaceError), connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


def _file_lock(workspace: Workspace, wait: bool) -> Iterator[bool]:
    lock = FileLock(Path(connection.settings_dict["NAME"]).with_name(f"sweep-{workspace.id}.lock"))
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
