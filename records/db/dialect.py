"""Where SQLite and PostgreSQL need different SQL for the same thing."""

import json
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from uuid import UUID

from django.db import connection, transaction
from django.db.models import BooleanField, F, Func, Q
from django.db.models.expressions import RawSQL


@cache
def is_postgresql() -> bool:
    return connection.vendor == "postgresql"


def has_trigram_index() -> bool:
    return is_postgresql()


def weighs_indexes_by_value() -> bool:
    """Whether the planner tells a common value from a rare one. SQLite would sort all of a kind, however many."""
    return is_postgresql()


def row_lock(*, skip_locked: bool = False) -> str:
    """Ends a SELECT. NO KEY, so that rows which only refer to these need not wait. SQLite locks at BEGIN IMMEDIATE."""
    return "FOR NO KEY UPDATE" + " SKIP LOCKED" * skip_locked if is_postgresql() else ""


def waiting_for_lock() -> AbstractContextManager[None]:
    """Around a SELECT with a `row_lock`: gives its wait the deadline that SQLite's has in every statement."""
    return connection.waiting_for_lock() if is_postgresql() else nullcontext()  # type: ignore[attr-defined]


def as_hex(id_column: str) -> str:
    """Making a UUID of each row would cost more than reading the row."""
    return f"encode(uuid_send({id_column}), 'hex')" if is_postgresql() else id_column


def as_sortable(time_column: str) -> str:
    """SQLite's times sort as text, and parsing each would cost more than reading its row."""
    return time_column if is_postgresql() else f"{time_column} || ''"


def primary_index(table: str) -> str:
    """For `using_index`."""
    return f"sqlite_autoindex_{table}_1"


def index_entries_cascade() -> bool:
    """Whether a record's deletion takes its index entry along. The database then looks for it even if it is gone."""
    return is_postgresql()


def using_index(name: str) -> str:
    """Follows a table's name. Without statistics, SQLite may prefer an index of the whole workspace."""
    return "" if is_postgresql() else f"INDEXED BY {name}"


@dataclass(frozen=True)
class IdArray:
    """PostgreSQL's `uuid[]`."""

    packed: tuple[bytes, ...]


def id_array(ids: Iterable[UUID]) -> IdArray | str:
    """Many ids as one parameter: binding thousands one by one costs more than the query."""
    packed = [each.int.to_bytes(16) for each in ids]
    if is_postgresql():
        return IdArray(tuple(packed))
    return hex_array(b"".join(packed).hex(" ", 16).split())  # twice as fast as each one's `hex`


def hex_array(ids: Iterable[str]) -> str:
    return "{" + ",".join(ids) + "}" if is_postgresql() else json.dumps(list(ids))


def id_list(ids: Iterable[UUID]) -> RawSQL:
    """For an `__in` filter."""
    rows = "SELECT unnest(%s::uuid[])" if is_postgresql() else "SELECT value FROM json_each(%s)"
    return RawSQL(rows, [id_array(ids)])


def has_id_among(ids: Iterable[UUID]) -> Q:
    """For a query that filters by workspace too. `id_list` is a join, which PostgreSQL may run for each of its rows."""
    if is_postgresql():
        return Q(
            Func(
                F("id"),
                RawSQL("%s::uuid[]", [id_array(ids)]),
                template="%(expressions)s)",
                arg_joiner=" = ANY(",
                output_field=BooleanField(),
            )
        )
    return Q(id__in=id_list(ids))


def is_among(parameter: str) -> str:
    """Follows a column's name. The parameter is an `id_array`."""
    if is_postgresql():
        # The subquery hides the ids from the planner, which would weigh each and then pick the index anyway.
        return f"= ANY((SELECT %({parameter})s::uuid[])::uuid[])"
    return f"IN (SELECT value FROM json_each(%({parameter})s))"


@contextmanager
def snapshot() -> Iterator[None]:
    """Inside, reads see the database as it stood at one instant, and writers go on."""
    if connection.in_atomic_block:
        yield
    elif is_postgresql():
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # atomic() would take the write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
