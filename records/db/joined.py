"""`select_related`, with its SQL built once for each process: the ORM takes five times as long as the query."""

from functools import cache
from typing import Any, TypeVar

from django.db.models import Model

from records.db.sql import columns, instances, rows

M = TypeVar("M", bound=Model)


def fetch_joined(model: type[M], links: tuple[str, ...], where: str, **parameters: Any) -> M | None:
    """The one row of the table `r` that meets the condition. In `links`, `key` comes before `key__workspace`."""
    select, joins = _joins(model, links)
    found = rows(f"{select} WHERE {where}", **parameters)
    if not found:
        return None
    made: list[Any] = instances(model, found)
    rest = found[0][len(model._meta.concrete_fields) :]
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
