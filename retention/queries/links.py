"""Which record takes which along when it is deleted: `records.queries.closure.dependants`, one pair at a time."""

from collections.abc import Iterable, Iterator
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from records.models import Derivation
from records.queries.closure import chunks, id_list, unaccepted_corrections

Link = tuple[UUID, UUID]  # the source, and its dependant


def links_from(sources: Iterable[UUID]) -> Iterator[Link]:
    for chunk in chunks(sources):
        yield from Derivation.objects.filter(input__in=id_list(chunk)).values_list("input", "derived")
        yield from unaccepted_corrections().filter(replaces__in=id_list(chunk)).values_list("replaces", "id")


def links_to(dependants: Iterable[UUID]) -> Iterator[Link]:
    for chunk in chunks(dependants):
        yield from Derivation.objects.filter(derived__in=id_list(chunk)).values_list("input", "derived")
        yield from unaccepted_corrections().filter(id__in=id_list(chunk)).values_list("replaces", "id")


def link_ends() -> list[QuerySet[Any]]:
    """Subqueries that between them give the id of each source and each dependant."""
    return [
        *(Derivation.objects.values(end) for end in ("input", "derived")),
        *(unaccepted_corrections().values(end) for end in ("replaces", "id")),
    ]
