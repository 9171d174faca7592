"""`select_related`, with its SQL built once for each process: the ORM takes five times as long as the query."""

from functools import cache
from typing import Any, TypeVar

from django.db.models import Model

from records.db.sql import columns, instances, rows

M = TypeVar("M", bound=Model)


def fetch_joined(model: type[M], links: tuple[str, ...], where: str, **parameters: Any) -> M | None:
    """The one row of the table `r` that meets the condition. In `links`, `key` comes before `key__workspace`."""
    return next(iter(fetch_all_joined(model, links, where, **parameters)), None)


def fetch_all_joined(model: type[M], links: tuple[str, ...], where: str, **parameters: Any) -> list[M]:
    select, joins = _joins(model, links)
    return [_linked(model, joins, row) for row in rows(f"{select} WHERE {where}", **parameters)]


def _linked(model: type[M], joins: list[tuple[int, Any]], row: tuple[Any, ...]) -> M:
    made: list[Any] = instances(model, [row])
    rest = row[len(model._meta.concrete_fields) :]
    for owner, link in joins:
        is_linked = made[owner] is not None and getattr(made[owner], link.attname) is not None
        made.append(instances(link.related_model, [rest])[0] if is_linked else None)
        if is_linked:
            link.set_cached_value(made[owner], made[-1])
        rest = rest[len(link.related_model._meta.concrete_fields) :]
    return made[0]


@cache
def _joins(model: type[Model], links: tuple[str, ...]) -> tuple[str, list[tuple[int, Any]]]:
    """The statement, and each foreign key with the place of the table that has it."""
    models, aliases, tables, joins = [model], ["r"], f"{model._meta.db_table} r", []
    for path in links:
        before, _, name = path.rpartition("__")
        owner = ("", *links).index(before)
        link: Any = models[owner]._meta.get_field(name)
        models.append(link.related_model)
        aliases.append(alias := f"r_{path}")
        tables += f' LEFT JOIN {models[-1]._meta.db_table} {alias} ON {alias}.id = {aliases[owner]}."{link.column}"'
        joins.append((owner, link))
    return f"SELECT {', '.join(map(columns, models, aliases))} FROM {tables}", joins
