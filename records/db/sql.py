"""Helpers for SQL that is written out.

That is only for where it was measured to pay: mostly in a write or a recall, whose queries the ORM takes several times
longer to build than the database takes to run. Each use gives its reason.
"""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import cache, lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import BooleanField, CharField, DateTimeField, Field, IntegerField, Model, TextField, UUIDField
from django.db.models.base import ModelState

from records.db.batches import chunks
from records.db.dialect import is_postgresql

M = TypeVar("M", bound=Model)
Statement = tuple[str, Sequence[Any]]  # with a `%s` for each of its values

_FEW = 20
_ROWS_AT_ONCE = 15  # an older SQLite takes 999 parameters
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


def one_of(kind: str, values: Collection[Any], name: str) -> tuple[str, dict[str, Any]]:
    """What follows a column of this SQL type, and its parameters. Binding many costs more than looking them up."""
    if len(values) <= _FEW:
        markers, parameters = listed(values, name)
        return f"IN ({markers})", parameters
    test = f"IN (SELECT value FROM json_each(%({name})s))"
    if is_postgresql():
        test = f"= ANY(ARRAY(SELECT json_array_elements_text(%({name})s::json)::{kind}))"
    return test, {name: json.dumps(list(map(adapted, values)))}


def cursor() -> CursorWrapper:
    database: Any = connections[DEFAULT_DB_ALIAS]
    return database.preparing_cursor() if is_postgresql() else database.cursor()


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
        statements = (_as_one(statements),)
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
def columns(model: type[Model], table: str = "r", only: tuple[str, ...] = ()) -> str:
    """Not `*`: a prepared statement fails once a migration changes what it returns."""
    zone = "" if is_postgresql() else f" || '{_IN_UTC}'"
    return ", ".join(f'{table}."{f.column}"' + zone * isinstance(f, DateTimeField) for f in _fields(model, only))


def _fields(model: type[Model], only: tuple[str, ...]) -> "list[Field[Any, Any]]":
    return [field for field in model._meta.concrete_fields if not only or field.name in only]


def instances(model: type[M], found: Iterable[Sequence[Any]], only: tuple[str, ...] = ()) -> list[M]:
    """From rows that start with `columns(model)`. As with the ORM's `only`, another field is read when it is used."""
    names, converters = _reading(model, only)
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


def unsaved(model: type[M], **values: Any) -> M:
    """What `model(**values)` gives, for a batch: that takes five times as long for a model as wide as a record."""
    constants, makers, links = _defaults(model)
    instance, state = model.__new__(model), ModelState()
    for name in links.keys() & values.keys():
        other = state.fields_cache[name] = values.pop(name)
        values[links[name]] = other and other.pk
    instance.__dict__ = constants | values | {name: make() for name, make in makers if name not in values}
    instance._state = state
    return instance


def insert(*batches: Sequence[Model], later: list[Statement] | None = None) -> None:
    """`bulk_create` for instances that bring their own primary keys. Each batch is of one model.

    Single rows are only added to `later`, if it is given, for the caller to run with its own.
    """
    if all(len(batch) <= 1 for batch in batches):
        run = run_together if later is None else later.extend
        run([insertion(each) for batch in batches for each in batch])
    else:
        for batch in filter(None, batches):
            _insert_many(type(batch[0]), _stored(batch))
    for batch in batches:
        for each in batch:
            each._state.adding, each._state.db = False, DEFAULT_DB_ALIAS


def insertion(new: Model) -> Statement:
    stored = _stored([new])
    return _insert_statement(type(new), tuple(stored)), [value for (value,) in stored.values()]


def run_together(statements: Sequence[Statement]) -> None:
    """As `together`, inside a transaction, for statements that each have parameters of their own."""
    if not statements:
        return
    if is_postgresql():
        statements = [(_as_one([sql for sql, _ in statements]), [each for _, values in statements for each in values])]
    with cursor() as opened:
        for sql, values in statements:
            opened.execute(sql, values)


def _as_one(statements: Sequence[str]) -> str:
    *first, last = statements
    steps = ", ".join(f"step{number} AS ({sql})" for number, sql in enumerate(first))
    return f"WITH {steps} {last}" if first else last


def _stored(new: Sequence[Model]) -> dict[str, Sequence[Any]]:
    """By column, as the driver takes them. A column that is null throughout is left out."""
    names, preparers = _writing(type(new[0]))
    by_column = zip(*(names(each.__dict__) for each in new), strict=True)
    return {
        column: [None if value is None else prepare(value) for value in values] if prepare else values
        for (column, prepare), values in zip(preparers, by_column, strict=True)
        if values[0] is not None or values.count(None) < len(values)
    }


def _insert_many(model: type[Model], stored: dict[str, Sequence[Any]]) -> None:
    values = zip(*stored.values(), strict=True)
    with cursor() as opened:
        if not is_postgresql():
            # Starting a statement costs as much as storing a row. Only two sizes, since SQLite keeps each in memory.
            groups = list(chunks(values, _ROWS_AT_ONCE))
            rest = groups.pop() if len(groups[-1]) < _ROWS_AT_ONCE else []
            for count, parameters in ((_ROWS_AT_ONCE, [tuple(chain(*each)) for each in groups]), (1, rest)):
                if parameters:
                    opened.executemany(_insert_statement(model, tuple(stored), count), parameters)
            return
        # In binary: otherwise the server quotes the row in its log if the statement fails.
        sql = f"COPY {_target(model, stored)} FROM STDIN (FORMAT BINARY)"
        types = {
            field.column: str(field.db_type(connection)).partition("(")[0] for field in model._meta.concrete_fields
        }
        with connection.wrap_database_errors, opened.copy(sql) as copy:
            copy.set_types([types[column] for column in stored])
            for row in values:
                copy.write_row(row)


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
def _reading(model: type[Model], only: tuple[str, ...]) -> tuple[list[str], list[tuple[str, Callable[[Any], Any]]]]:
    """The attributes' names, and what to apply to each."""
    fields = _fields(model, only)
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
def _defaults(model: type[Model]) -> tuple[dict[str, Any], list[tuple[str, Callable[[], Any]]], dict[str, str]]:
    """Those that are constant, the functions that make the others, and the attribute that has each link's id."""
    fields = model._meta.concrete_fields
    return (
        {field.attname: field.get_default() for field in fields},
        [(field.attname, field.default) for field in fields if field.has_default() and callable(field.default)],
        {field.name: field.attname for field in fields if field.is_relation},
    )


@cache
def _writing(model: type[Model]) -> tuple[Callable[[Any], Any], list[tuple[str, Callable[[Any], Any] | None]]]:
    """What takes an instance's values from its attributes, and each column with what to apply to it."""
    fields = model._meta.concrete_fields
    return itemgetter(*(field.attname for field in fields)), [(str(field.column), _preparer(field)) for field in fields]


def _preparer(field: "Field[Any, Any]") -> Callable[[Any], Any] | None:
    """The ORM's take longer than the insert, and do nothing to a plain value."""
    kind = field.get_col(field.model._meta.db_table).output_field
    if isinstance(kind, UUIDField | DateTimeField):
        return None if is_postgresql() else adapted
    is_plain = isinstance(kind, CharField | TextField | BooleanField | IntegerField)
    return None if is_plain else field.get_prep_value


@lru_cache(maxsize=256)
def _insert_statement(model: type[Model], names: tuple[str, ...], count: int = 1) -> str:
    row = f"({', '.join(['%s'] * len(names))})"
    return f"INSERT INTO {_target(model, names)} VALUES {', '.join([row] * count)}"


def _target(model: type[Model], names: Iterable[str]) -> str:
    quoted = ", ".join(f'"{name}"' for name in names)
    return f"{model._meta.db_table} ({quoted})"
