"""Helpers for SQL that is written out.

That is only for where it was measured to pay: mostly in a write or a recall, whose queries the ORM takes several times
longer to build than the database takes to run. Each use gives its reason.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import BooleanField, DateTimeField, Field, Model, UUIDField
from django.db.models.base import ModelState

from records.db.dialect import is_postgresql

M = TypeVar("M", bound=Model)

_IN_UTC = "+00:00"  # SQLite's times are stored without it
_uuid = lru_cache(maxsize=16)(UUID)  # the rows of one query mostly share their workspace, customer and author


def adapted(value: Any) -> Any:
    if isinstance(value, UUID):
        return value.hex
    if isinstance(value, datetime) and not is_postgresql():
        return _as_stored(value.astimezone(UTC))
    return value


@lru_cache(maxsize=16)  # a request's statements name the same instant many times
def _as_stored(time: datetime) -> str:
    return str(time).removesuffix(_IN_UTC)


def listed(values: Iterable[Any], name: str = "item") -> tuple[str, dict[str, Any]]:
    """The markers and the parameters of an `IN` list. An empty one matches nothing."""
    parameters = {f"{name}{number}": value for number, value in enumerate(values)}
    return ", ".join(f"%({each})s" for each in parameters) or "NULL", parameters


def cursor() -> CursorWrapper:
    """On PostgreSQL it prepares a statement that recurs, since planning these takes longer than running them.

    Django's own cursors there paste the parameters into the text, so no two statements are alike.
    """
    database = connections[DEFAULT_DB_ALIAS]
    opened = database.cursor()
    if is_postgresql():
        from psycopg import Cursor, pq

        opened.cursor.close()
        opened.cursor = Cursor(database.connection)
        opened.cursor.format = pq.Format.BINARY  # as text, a vector is twice the size and has to be decoded
    return opened


def rows(sql: str, **parameters: Any) -> list[tuple[Any, ...]]:
    with cursor() as opened:
        opened.execute(sql, {name: adapted(value) for name, value in parameters.items()})
        return opened.fetchall()


def together(*statements: str, **parameters: Any) -> list[tuple[Any, ...]]:
    """Runs statements that do not depend on each other, all or none, and returns the last one's rows.

    PostgreSQL gets them as one statement: one round trip, one commit, and each parameter sent once.
    """
    values = {name: adapted(value) for name, value in parameters.items()}
    if is_postgresql():
        *first, last = statements
        steps = ", ".join(f"step{number} AS ({sql})" for number, sql in enumerate(first))
        statements = (f"WITH {steps} {last}",)
    with transaction.atomic(savepoint=False) if len(statements) > 1 else nullcontext(), cursor() as opened:
        for sql in statements:
            opened.execute(sql, values)
        return opened.fetchall() if opened.description else []


def execute(sql: str, **parameters: Any) -> None:
    with cursor() as opened:
        opened.execute(sql, {name: adapted(value) for name, value in parameters.items()})


def fetch(model: type[M], where: str, **parameters: Any) -> list[M]:
    return instances(model, rows(f"SELECT {columns(model)} FROM {model._meta.db_table} r WHERE {where}", **parameters))


@cache
def columns(model: type[Model]) -> str:
    """Of the table called `r`. Not `*`: a prepared statement fails once a migration changes what it returns."""
    zone = "" if is_postgresql() else f" || '{_IN_UTC}'"
    return ", ".join(
        f'r."{each.column}"' + zone * isinstance(each, DateTimeField) for each in model._meta.concrete_fields
    )


def instances(model: type[M], found: Iterable[Sequence[Any]]) -> list[M]:
    """From rows that start with `columns(model)`."""
    names, converters = _reading(model)
    made = []
    for row in found:
        values = dict(zip(names, row, strict=False))
        for name, convert in converters:
            if values[name] is not None:
                values[name] = convert(values[name])
        # What `from_db` does, without a pass through each field's descriptor, which costs more than the query.
        instance, state = model.__new__(model), ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        values["_state"], instance.__dict__ = state, values
        made.append(instance)
    return made


def insert(new: Sequence[Model]) -> None:
    """`bulk_create` for instances of one model that bring their own primary keys."""
    if not new:
        return
    database, fields = connections[DEFAULT_DB_ALIAS], new[0]._meta.concrete_fields
    values = [[f.get_db_prep_save(getattr(each, f.attname), database) for f in fields] for each in new]
    with cursor() as opened:
        if len(values) == 1:  # psycopg's executemany costs another round trip
            opened.execute(_insert_statement(type(new[0])), values[0])
        else:
            opened.executemany(_insert_statement(type(new[0])), values)
    for each in new:
        each._state.adding, each._state.db = False, DEFAULT_DB_ALIAS


def update(changed: Sequence[Model], names: Sequence[str]) -> None:
    """`bulk_update`, which takes several times as long, for instances of one model."""
    if not changed:
        return
    database, meta = connections[DEFAULT_DB_ALIAS], changed[0]._meta
    by_name = {field.attname: field for field in meta.concrete_fields}
    fields = [by_name[name] for name in (*names, "id")]
    values = [[f.get_db_prep_save(getattr(each, f.attname), database) for f in fields] for each in changed]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields[:-1])
    with cursor() as opened:
        opened.executemany(f"UPDATE {meta.db_table} SET {assignments} WHERE id = %s", values)


@cache
def _reading(model: type[Model]) -> tuple[list[str], list[tuple[str, Callable[[Any], Any]]]]:
    """The attributes' names, and what to apply to each."""
    fields = model._meta.concrete_fields
    return [field.attname for field in fields], [
        (field.attname, each) for field in fields for each in _converters(field)
    ]


def _converters(field: "Field[Any, Any]") -> list[Callable[[Any], Any]]:
    """The ORM's, except where those take longer than the query."""
    column = field.get_col(field.model._meta.db_table)
    if isinstance(column.output_field, UUIDField):
        return [] if is_postgresql() else [_uuid]
    if isinstance(field, DateTimeField):
        return [] if is_postgresql() else [datetime.fromisoformat]
    if isinstance(field, BooleanField):  # both drivers give a bool
        return []
    converters = connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    return [lambda value, each=each: each(value, column, connection) for each in converters]  # type: ignore[misc]


@cache
def _insert_statement(model: type[Model]) -> str:
    names = [f'"{field.column}"' for field in model._meta.concrete_fields]
    return f"INSERT INTO {model._meta.db_table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
