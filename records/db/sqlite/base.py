"""Django's SQLite backend, which waits for the write lock as `records.db.waiting` says."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from records.db.sqlite.turns import turn_at
from records.db.waiting import MOMENT_SECONDS, Wait

_WORTH_REPEATING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)
_BEGIN = "BEGIN IMMEDIATE"
_TAKE_THE_LOCK = (_BEGIN, "INSERT", "UPDATE", "DELETE")


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(_in_turn)
        self.turn = ExitStack()  # that of the open transaction

    def init_connection_state(self) -> None:
        super().init_connection_state()
        self.connection.execute(f"PRAGMA busy_timeout={MOMENT_SECONDS * 1000:.0f}")

    def _set_autocommit(self, autocommit: bool) -> None:
        """Django calls it when a transaction has ended."""
        self.turn.close()
        super()._set_autocommit(autocommit)  # type: ignore[misc]

    def _close(self) -> None:
        with self.turn:
            super()._close()  # type: ignore[misc]


def _in_turn(execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: Any) -> Any:
    database, run = context["connection"], partial(execute, sql, parameters, many, context)
    with Wait() as wait:
        if database.connection.in_transaction or not sql.lstrip().startswith(_TAKE_THE_LOCK):
            return _when_free(run, many, wait)
        with ExitStack() as turn:
            turn.enter_context(turn_at(str(database.settings_dict["NAME"]), wait))
            result = _when_free(run, many, wait)
            if sql == _BEGIN:
                database.turn = turn.pop_all()
            return result


def _when_free(run: Callable[[], Any], many: bool, wait: Wait) -> Any:
    while True:
        try:
            return run()
        except OperationalError as error:
            # Outside a transaction, some of many rows may be in already.
            if many or getattr(error.__cause__, "sqlite_errorcode", None) not in _WORTH_REPEATING:
                raise
        wait.go_on()
        time.sleep(0.001)  # SQLite itself does not wait while this connection has a read open
