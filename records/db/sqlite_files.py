"""SQLite databases as files."""

import sqlite3
from contextlib import closing
from pathlib import Path
from uuid import UUID

from django.db import connection

from records.db import shelf
from records.db.dialect import is_postgresql

SUFFIXES = (shelf.SUFFIX, "-wal", "-shm", "")  # the database last, so that an interrupted deletion is found again


def file_identity() -> int | None:
    """Changes when another file takes the database's place. Open connections would go on with the old one."""
    path = Path(connection.settings_dict["NAME"])
    return None if is_postgresql() or not path.exists() else path.stat().st_ino


def is_in_use(path: Path) -> bool:
    return not is_postgresql() and path.samefile(connection.settings_dict["NAME"])


def audit_heads_in(path: Path) -> dict[UUID, tuple[str, str]]:
    """Each workspace's slug and newest digest, in a database that is not this process's own."""
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'records_workspace'").fetchone():
            return {}
        rows = database.execute("SELECT id, slug, audit_digest FROM records_workspace")
        return {UUID(id_): (slug, digest) for id_, slug, digest in rows}


def delete_database(path: Path) -> None:
    for suffix in SUFFIXES:
        path.with_name(path.name + suffix).unlink(missing_ok=True)
