"""SQL written out, for writing and recall: the ORM takes several times longer to build their queries than they run."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import Any, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model

M = TypeVar("M", bound=Model)


def adapted(value: Any) -> Any:
    if isinstance(value, UUID):
        return value.hex
    return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


def listed(values: Iterable[Any], name: str = "item") -> tuple[str, dict[str, Any]]:
    """The markers and the parameters of an `IN` list. An empty one matches nothing."""
    parameters = {f"{name}{number}": value for number, value in enumerate(values)}
    return ", ".join(f"%({each})s" for each in parameters) or "NULL", parameters


def rows(sql: str, **parameters: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, {name: adapted(value) for name, value in parameters.items()})
        return cursor.fetchall() if cursor.description else []


def fetch(model: type[M], where: str, **parameters: Any) -> list[M]:
    sql = f"SELECT * FROM {model._meta.db_table} WHERE {where}"
    return list(model._default_manager.raw(sql, {name: adapted(value) for name, value in parameters.items()}))


def insert(instances: Sequence[Model]) -> None:
    """`bulk_create` for instances of one model that bring their own primary keys."""
    if not instances:
        return
    database, fields = connections[DEFAULT_DB_ALIAS], instances[0]._meta.concrete_fields
    values = [[f.get_db_prep_save(getattr(each, f.attname), database) for f in fields] for each in instances]
    with database.cursor() as cursor:
        if len(values) == 1:  # psycopg's executemany costs another round trip
            cursor.execute(_insert_statement(type(instances[0])), values[0])
        else:
            cursor.executemany(_insert_statement(type(instances[0])), values)
    for each in instances:
        each._state.adding, each._state.db = False, DEFAULT_DB_ALIAS


@cache
def _insert_statement(model: type[Model]) -> str:
    columns = [f'"{field.column}"' for field in model._meta.concrete_fields]
    return f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
