"""What a database keeps of deleted rows, and how to be rid of it."""

import logging
import sqlite3
import time
from contextlib import closing
from typing import Any

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction

from records.db.dialect import is_postgresql

logger = logging.getLogger(__name__)

# A checkpoint that waits for a reader keeps writers waiting too, so it tries briefly and lets them in between tries.
CHECKPOINT_WAIT_SECONDS = 0.2
CHECKPOINT_TRIES = 5
VACUUM_WAIT_SECONDS = 5

TEXT_TYPES = {"CharField", "TextField", "SlugField", "FileField", "JSONField", "BinaryField"}
# An embedding model's id. Without statistics, each look for entries that lack a vector would read the whole index.
IMPERSONAL_TEXT = {"vector_model"}


def is_purged_at_erasure() -> bool:
    return not is_postgresql()


def can_purge_now() -> bool:
    return is_purged_at_erasure() and not connection.in_atomic_block


def purge_deleted_bytes() -> bool:
    """Makes all that was deleted so far leave SQLite's files. False means that it has not, so try again later.

    `secure_delete` misses the copies that rows leave when they move between pages; only a VACUUM drops those. Call it
    outside any transaction, once for a batch of deletions.
    """
    if not is_purged_at_erasure():
        return True
    if connection.in_atomic_block:
        raise RuntimeError("Deleted bytes can leave the files only after the commit.")
    try:
        with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as database:
            database.execute("PRAGMA secure_delete=ON")
            # The first checkpoint finds a long reader before the whole database is rewritten for nothing.
            if not _empty_the_log(database):
                return False
            database.execute(f"PRAGMA busy_timeout={VACUUM_WAIT_SECONDS * 1000}")
            database.execute("VACUUM")
            return _empty_the_log(database)
    except sqlite3.OperationalError as error:
        logger.warning("SQLite could not be compacted (%s).", error.sqlite_errorname)
        return False


def _empty_the_log(database: sqlite3.Connection) -> bool:
    database.execute(f"PRAGMA busy_timeout={CHECKPOINT_WAIT_SECONDS * 1000:.0f}")
    database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()  # does the copying while writers go on
    for _ in range(CHECKPOINT_TRIES):
        blocked, _, _ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not blocked:
            return True
        time.sleep(CHECKPOINT_WAIT_SECONDS)
    return False


def what_remains() -> list[dict[str, str]]:
    """What this database may still hold after a deletion, for a receipt."""
    if not is_postgresql():
        return []
    return [
        {
            "code": "postgresql_dead_rows",
            "detail": "No query returns the deleted rows, but their bytes stay in PostgreSQL's data files until the "
            "space is reused or `memory-admin compact` is run.",
        },
        {
            "code": "postgresql_log",
            "detail": "PostgreSQL's write-ahead log, and any archive or replica made from it, holds the deleted rows "
            "until those files are recycled.",
        },
    ]


def private_columns() -> dict[str, list[str]]:
    """By table, each column that can hold content or an identifier: all text and bytes but for fixed choices."""
    return {
        model._meta.db_table: [str(field.column) for field in model._meta.concrete_fields if _is_private(field)]
        for label in ("records", "retention")
        for model in apps.get_app_config(label).get_models()
    }


def _is_private(field: models.Field) -> bool:
    return field.get_internal_type() in TEXT_TYPES and not field.choices and field.name not in IMPERSONAL_TEXT


def switch_statistics_off(using: str = DEFAULT_DB_ALIAS, **_: Any) -> None:
    """ANALYZE copies sample values into `pg_stats`, where they outlive their rows. Runs after each migration.

    Without statistics the planner takes an equality to match 0.5% of a table, and so still picks the column's index.
    """
    database = connections[using]
    if database.vendor != "postgresql":
        return
    quote = database.ops.quote_name
    with transaction.atomic(using), database.cursor() as cursor:
        for table, columns in private_columns().items():
            cursor.execute(
                """SELECT attname, format_type(atttypid, atttypmod), EXISTS (
                       SELECT FROM pg_stats WHERE (schemaname, tablename, attname) = (current_schema(), %s, a.attname)
                   ) FROM pg_attribute a
                   WHERE attrelid = to_regclass(%s) AND attname = ANY(%s) AND attstattarget IS DISTINCT FROM 0""",
                [table, quote(table), columns],
            )
            for column, type_, was_sampled in cursor.fetchall():
                alter = f"ALTER TABLE {quote(table)} ALTER COLUMN {quote(column)}"
                cursor.execute(f"{alter} SET STATISTICS 0")
                if was_sampled:  # setting the same type drops the samples, with no rewrite and no superuser
                    cursor.execute(f"{alter} TYPE {type_}")
