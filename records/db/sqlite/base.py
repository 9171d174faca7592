"""Django's SQLite backend, which waits for the write lock as `records.db.waiting` says."""

import sqlite3
import time
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from records.db.waiting import MOMENT_SECONDS, Wait

_WORTH_REPEATING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(_in_turn)

    def init_connection_state(self) -> None:
        super().init_connection_state()
        self.connection.execute(f"PRAGMA busy_timeout={MOMENT_SECONDS * 1000:.0f}")


def _in_turn(execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: Any) -> Any:
    with Wait() as wait:
        while True:
            try:
                return execute(sql, parameters, many, context)
            except OperationalError as error:
                # Outside a transaction, some of many rows may be in already.
                if many or getattr(error.__cause__, "sqlite_errorcode", None) not in _WORTH_REPEATING:
                    raise
            wait.go_on()
            time.sleep(0.001)  # SQLite itself does not wait while this connection has a read open
