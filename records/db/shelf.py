"""A small file beside SQLite's database, for what must be on disk at once while a long change holds the one lock."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from django.db import OperationalError, connection, transaction

from records.db.batches import chunks
from records.db.dialect import is_postgresql

SUFFIX = "-shelf"
_AT_A_TIME = 100

Writer = Callable[[Any], None]
_writers: dict[str, Writer] = {}


def unshelves(kind: str) -> Callable[[Writer], Writer]:
    """Marks what puts an item of this kind where it belongs. After a crash it may get the same item twice."""
    return lambda write: _writers.setdefault(kind, write)


def shelve(kind: str, item: Any) -> Callable[[], None]:
    """Returns what is left to do. No erasure searches this file, so each first empties it."""
    with _opened() as shelf:
        shelf.execute("INSERT INTO items (item) VALUES (?)", [json.dumps([kind, item], default=str)])
    return empty_shelf


def empty_shelf() -> None:
    if is_postgresql() or not _path().exists():
        return
    with _opened() as shelf:
        found = dict(shelf.execute("SELECT id, item FROM items ORDER BY id"))
        for some in chunks(found.values(), _AT_A_TIME):
            with transaction.atomic():
                for kind, item in map(json.loads, some):
                    _writers[kind](item)
        if found:
            shelf.execute("DELETE FROM items WHERE id <= ?", [max(found)])


def _path() -> Path:
    return Path(f"{connection.settings_dict['NAME']}{SUFFIX}")


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(_path(), timeout=30, isolation_level=None)) as shelf:
            shelf.executescript("""
                PRAGMA synchronous=EXTRA; PRAGMA secure_delete=ON;
                CREATE TABLE IF NOT EXISTS items (id INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT)
            """)
            yield shelf
    except sqlite3.OperationalError as error:
        raise OperationalError(*error.args) from error
