"""Walks over lineage, by set."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar
from uuid import UUID

from django.db import connection
from django.db.models.expressions import RawSQL

from records.models import Derivation, Record, RecordQuerySet
from records.rules.vocabulary import Replacement, State

T = TypeVar("T")
CHUNK = 5000


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def id_list(ids: Iterable[UUID]) -> RawSQL:
    """For an `__in` filter, as one parameter: binding thousands one by one costs more than the query."""
    listed = [each.hex for each in ids]
    if connection.vendor == "postgresql":
        return RawSQL("SELECT unnest(%s::uuid[])", ["{" + ",".join(listed) + "}"])
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(listed)])


def descendants(ids: Iterable[UUID]) -> set[UUID]:
    """What derives from these records, through every level; not the records themselves."""
    return _walk(ids, _derived)


def dependants(ids: Iterable[UUID]) -> set[UUID]:
    """What cannot outlive these records: their descendants, and unaccepted corrections, which copy their content."""
    return _walk(ids, lambda level: [*_derived(level), *_proposed_corrections(level)])


def unaccepted_corrections() -> RecordQuerySet:
    return Record.objects.filter(
        replaces__isnull=False, replacement=Replacement.CORRECTION, state__in=[State.CANDIDATE, State.REJECTED]
    )


def earlier_versions(ids: Iterable[UUID]) -> set[UUID]:
    return _walk(ids, lambda level: Record.objects.filter(replaced_by__in=level).values_list("id", flat=True))


def latest_version(record: Record) -> Record:
    while record.replaced_by is not None:
        record = record.replaced_by
    return record


def _derived(ids: list[UUID]) -> Iterable[UUID]:
    return Derivation.objects.filter(input__in=id_list(ids)).values_list("derived_id", flat=True)


def _proposed_corrections(ids: list[UUID]) -> Iterable[UUID]:
    return unaccepted_corrections().filter(replaces__in=id_list(ids)).values_list("id", flat=True)


def _walk(start: Iterable[UUID], step: Callable[[list[UUID]], Iterable[UUID]]) -> set[UUID]:
    roots = set(start)
    found: set[UUID] = set()
    level = roots
    while level:
        level = {each for chunk in chunks(level) for each in step(chunk)} - found - roots
        found |= level
    return found
