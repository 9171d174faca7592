"""A small file beside SQLite's database, for what must be on disk at once while a long change holds the one lock."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from django.db import OperationalError, connection

from records.db.dialect import is_postgresql

SUFFIX = "-shelf"


def shelve(item: Any) -> None:
    """No erasure searches this file, so each first has its items put where they belong."""
    with _opened() as shelf:
        shelf.execute("INSERT INTO items (item) VALUES (?)", [json.dumps(item)])


@contextmanager
def taken_from_shelf() -> Iterator[list[Any]]:
    """They go once the block has ended well, so an item may be handed out twice."""
    if is_postgresql() or not _path().exists():
        yield []
        return
    with _opened() as shelf:
        found = dict(shelf.execute("SELECT id, item FROM items"))
        yield [json.loads(item) for item in found.values()]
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
