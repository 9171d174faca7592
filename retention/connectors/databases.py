"""Somebody else's PostgreSQL or SQLite database, behind the few calls that connectors need."""

import json
import math
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Annotated, Any

import psycopg
from psycopg import errors
from pydantic import AfterValidator

from retention.connectors.base import ConnectorError, Text
from retention.models.connector import Fault

POSTGRESQL_CAVEAT = "PostgreSQL keeps deleted rows in its data files and its log until that space is reused."
SQLITE_CAVEAT = "SQLite may keep fragments of deleted rows in its files until its owner runs VACUUM."


def _postgresql_url(url: str) -> str:
    if not url.startswith(("postgres://", "postgresql://")):
        raise ValueError("must start with postgresql://")
    return url


def _absolute(path: str) -> str:
    if not Path(path).is_absolute():
        raise ValueError("must be an absolute path")
    return path


PostgresUrl = Annotated[Text, AfterValidator(_postgresql_url)]
AbsolutePath = Annotated[Text, AfterValidator(_absolute)]


class Rows:
    """The rows of one table that meet every condition added. Values are always parameters."""

    def __init__(self, cursor: Any, table: str) -> None:
        self.cursor = cursor
        self.is_sqlite = isinstance(cursor, sqlite3.Cursor)
        self._table = ".".join(self.quote(part) for part in table.split("."))
        self._conditions: list[str] = []
        self._values: list[Any] = []

    def quote(self, name: str) -> str:
        # SQLite takes an unknown name in double quotes for a string, which would count no rows and raise nothing.
        mark = "`" if self.is_sqlite else '"'
        return mark + name.replace(mark, mark * 2) + mark

    def column(self, name: str) -> str:
        return f"{self._table}.{self.quote(name)}"

    def type_of(self, column: str) -> str:
        """In PostgreSQL: without its length, and for a domain the type beneath it."""
        (described,) = self.cursor.execute(f"SELECT {self.quote(column)} FROM {self._table} LIMIT 0").description
        return self.cursor.execute("SELECT format_type($1::oid, -1)", [described.type_code]).fetchone()[0]

    def parameter(self, value: Any) -> str:
        self._values.append(value)
        return f"{'?' if self.is_sqlite else '$'}{len(self._values)}"

    def is_among(self, expression: str, texts: Sequence[str]) -> str:
        """Compares as text, and exactly, whatever the collation."""
        if self.is_sqlite:
            listed = f"SELECT value FROM json_each({self.parameter(json.dumps(list(texts)))})"
            return f"CAST({expression} AS TEXT) COLLATE BINARY IN ({listed})"
        listed = f"ANY({self.parameter(list(texts))}::text[])"
        return f'{expression}::text = {listed} AND {expression}::text COLLATE "C" = {listed}'  # the first for an index

    def meeting(self, condition: str) -> "Rows":
        self._conditions.append(f"({condition})")
        return self

    def where(self, expression: str, one_of: Sequence[str]) -> "Rows":
        return self.meeting(self.is_among(expression, one_of))

    def exists(self) -> bool:
        """Whether the table does."""
        if self.is_sqlite:
            return bool(self.cursor.execute(f"PRAGMA table_info({self._table})").fetchall())
        return self.cursor.execute("SELECT to_regclass($1) IS NOT NULL", [self._table]).fetchone()[0]

    def select(self, *expressions: str) -> list[tuple[Any, ...]]:
        return self._run(f"SELECT {', '.join(expressions)}").fetchall()

    def count(self) -> int:
        return self.select("count(*)")[0][0]

    def any(self) -> bool:
        return bool(self._run("SELECT 1", "LIMIT 1").fetchall())

    def update(self, assignments: str) -> None:
        conditions = " AND ".join(self._conditions)
        self.cursor.execute(f"UPDATE {self._table} SET {assignments} WHERE {conditions}", self._values)

    def delete(self) -> None:
        if not self._conditions:
            raise RuntimeError("This would empty the table.")
        self._run("DELETE")

    def _run(self, verb: str, ending: str = "") -> Any:
        conditions = " AND ".join(self._conditions) or "true"
        return self.cursor.execute(f"{verb} FROM {self._table} WHERE {conditions} {ending}", self._values)


def connect(url: str | None, path: str | None, timeout: float) -> AbstractContextManager[Any]:
    """A cursor, whose work is committed by the end of the block."""
    return postgresql(url, timeout) if url else sqlite(str(path), timeout)


@contextmanager
def postgresql(url: str, timeout: float) -> Iterator[Any]:
    """One transaction that leaves nothing in its session, which a pooler may hand to the store's own application."""
    try:
        with psycopg.connect(url, prepare_threshold=None, connect_timeout=math.ceil(timeout)) as database:
            cursor = psycopg.RawCursor(database)
            cursor.execute(f"SET LOCAL statement_timeout = {math.ceil(timeout * 1000)}")
            cursor.execute("SET LOCAL row_security = off")  # an error, where a policy would hide rows from the count
            yield cursor
    except (errors.QueryCanceled, errors.ConnectionTimeout) as error:
        raise ConnectorError(Fault.TIMEOUT) from error
    except (errors.UndefinedTable, errors.UndefinedColumn, errors.InvalidSchemaName) as error:
        raise ConnectorError(Fault.NOT_FOUND) from error
    except errors.InsufficientPrivilege as error:
        raise ConnectorError(Fault.DENIED) from error
    except psycopg.OperationalError as error:
        raise ConnectorError(Fault.UNREACHABLE) from error


@contextmanager
def sqlite(path: str, timeout: float) -> Iterator[sqlite3.Cursor]:
    try:
        # `rw`, so that a wrong path is an error rather than a new, empty database.
        opened = sqlite3.connect(f"{Path(path).as_uri()}?mode=rw", timeout, uri=True, isolation_level=None)
        with closing(opened) as database:
            database.executescript("PRAGMA secure_delete=ON; PRAGMA foreign_keys=ON")
            yield database.cursor()
            if database.total_changes:
                database.executescript("PRAGMA busy_timeout=200; PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname == "SQLITE_CANTOPEN" or str(error).startswith("no such"):
            raise ConnectorError(Fault.NOT_FOUND) from error
        faults = {"SQLITE_BUSY": Fault.TIMEOUT, "SQLITE_READONLY": Fault.DENIED}
        raise ConnectorError(faults.get(error.sqlite_errorname, Fault.REJECTED)) from error
