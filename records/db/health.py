"""Whether the database can take writes, found out without writing. Even a recall writes, to the access log."""

import errno
import shutil
import sqlite3
import time
from pathlib import Path

from django.db import connection

from records.db.dialect import is_postgresql

LEAST_FREE_BYTES = 1_000_000
REMEMBERED_SECONDS = 15
_SQLITE_CANNOT_WRITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)
_DISK_FULL, _IO_ERROR = "53100", "58030"
_POSTGRESQL_CANNOT_WRITE = (_DISK_FULL, _IO_ERROR)

_doubtful_until = 0.0


def note_failure(error: BaseException | None) -> None:
    """PostgreSQL does not tell how full its disk is, and free space does not show a quota. A failed write does."""
    global _doubtful_until
    cause = error and error.__cause__
    primary_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
    if primary_code in _SQLITE_CANNOT_WRITE or getattr(cause, "sqlstate", None) in _POSTGRESQL_CANNOT_WRITE:
        _doubtful_until = time.monotonic() + REMEMBERED_SECONDS


def note_commit() -> None:
    global _doubtful_until
    _doubtful_until = 0.0


def is_out_of_room(error: BaseException | None) -> bool:
    """The database's driver and the ledger give the system's error as the cause of their own."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL or getattr(error, "sqlstate", "") == _DISK_FULL:
        return True
    return error is not None and is_out_of_room(error.__cause__)


def has_room(folder: Path) -> bool:
    return shutil.disk_usage(folder).free >= LEAST_FREE_BYTES


def takes_writes() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM records_workspace LIMIT 1")
        if is_postgresql():
            cursor.execute("SHOW transaction_read_only")  # a replica, or what hosts do when the disk is nearly full
            can_write = cursor.fetchone() == ("off",)
        else:
            can_write = has_room(Path(connection.settings_dict["NAME"]).parent)
    return can_write and time.monotonic() >= _doubtful_until
