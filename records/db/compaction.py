"""Rewriting PostgreSQL's tables and indexes, so that deleted rows leave its data files."""

import time
from collections.abc import Callable
from functools import partial

from django.db import connection

from records.db.deleted_bytes import private_columns
from records.errors import Conflict

PATIENCE_SECONDS = 30.0

# A rewrite copies every deleted row that a transaction or a replica may still want to read.
_IS_STILL_WANTED = """
    SELECT age(xid(pg_snapshot_xmin(pg_current_snapshot()))) >= age(%(now)s::xid)
    OR EXISTS (
        SELECT FROM pg_stat_activity WHERE age(backend_xmin) >= age(%(now)s::xid)
        AND usesysid IS NOT NULL AND (datname IS NULL OR datname = current_database())
    )
    OR EXISTS (SELECT FROM pg_replication_slots WHERE age(xmin) >= age(%(now)s::xid))
"""


def rewrite_tables() -> None:
    """Each table that can hold content, one at a time. Raises Conflict if deleted rows would stay."""
    now = str(_ask("SELECT xid(pg_current_xact_id())::text"))
    if not _patiently(lambda: not _ask(_IS_STILL_WANTED, now=now)):
        raise Conflict("An older transaction, such as a backup, or a replica still needs deleted rows. Try later.")
    for table in (table for table, columns in private_columns().items() if columns):
        if not _patiently(partial(_rewrite, table)):
            raise Conflict(f"{table} was not rewritten: it stayed in use, or this database user does not own it.")


def _rewrite(table: str) -> bool:
    """It does not wait for its lock, since every other query would then wait behind it."""
    file = partial(_ask, "SELECT pg_relation_filenode(%(table)s)", table=table)
    before = file()
    with connection.cursor() as cursor:
        cursor.execute(f"VACUUM (FULL, SKIP_LOCKED) {connection.ops.quote_name(table)}")
    return file() != before


def _patiently(succeeds: Callable[[], bool]) -> bool:
    ends = time.monotonic() + PATIENCE_SECONDS
    while not succeeds():
        if time.monotonic() > ends:
            return False
        time.sleep(0.05)
    return True


def _ask(sql: str, **parameters: str) -> object:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchone()[0]
