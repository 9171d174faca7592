"""Keeping customers' data from those who can see the database's files or its log, but may not query it."""

from contextlib import suppress
from pathlib import Path

from django.db import connection

from records.db.dialect import is_postgresql


def keep_files_private() -> None:
    """For SQLite files that were copied into place, or made under a wider umask. New ones get the same mode."""
    if not is_postgresql():
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError, PermissionError):
                Path(f"{connection.settings_dict['NAME']}{suffix}").chmod(0o600)
