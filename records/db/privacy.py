"""Keeping customers' data from those who can see the database's files or its log, but may not query it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper

from records.db.dialect import is_postgresql
from records.db.sqlite_files import SUFFIXES

QUIET_LOG = (
    "log_parameter_max_length_on_error = 0",
    "log_parameter_max_length = 0",
    "log_error_verbosity = terse",  # no DETAIL, which quotes the row that broke a constraint
    "log_min_error_statement = panic",
)


def keep_files_private() -> None:
    """For SQLite files that were copied into place, or made under a wider umask. New ones get the same mode."""
    if not is_postgresql():
        for suffix in SUFFIXES:
            with suppress(FileNotFoundError, PermissionError):
                Path(f"{connection.settings_dict['NAME']}{suffix}").chmod(0o600)


def keep_log_private(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """On connecting. PostgreSQL lets every role set the first of these, and the others only by a grant."""
    if connection.vendor == "postgresql":
        attempts = "".join(
            f"BEGIN SET {setting}; EXCEPTION WHEN insufficient_privilege THEN NULL; END; " for setting in QUIET_LOG
        )
        with connection.cursor() as cursor:
            cursor.execute(f"DO $$ BEGIN {attempts} END $$")
