"""A record's versions, and the records that it is linked to, as its page shows them."""

from dataclasses import dataclass
from uuid import UUID

from django.db import connection
from django.db.models.expressions import RawSQL

from records.models import Derivation, Record

VERSIONS_EACH_WAY = 20
LEVELS_EACH_WAY = 2
RECORDS_PER_LEVEL = 6

# Written out: the ORM has no recursive query, and one query for each version takes nine times as long.
_VERSIONS = """
WITH RECURSIVE
  earlier(id, steps) AS (
    SELECT id, 0 FROM records_record WHERE id = %s
    UNION SELECT r.id, steps + 1 FROM earlier JOIN records_record r ON r.replaced_by_id = earlier.id WHERE steps < %s
  ),
  later(id, next_id, steps) AS (
    SELECT id, replaced_by_id, 0 FROM records_record WHERE id = %s
    UNION SELECT r.id, r.replaced_by_id, steps + 1 FROM later JOIN records_record r ON r.id = next_id WHERE steps < %s
  )
SELECT id FROM earlier UNION SELECT id FROM later
"""


def versions_of(record: Record) -> list[Record]:
    """The record, what it replaced and what replaced it, newest first."""
    start = [Record._meta.pk.get_db_prep_value(record.id, connection), VERSIONS_EACH_WAY]
    versions = {each.id: each for each in Record.objects.filter(id__in=RawSQL(_VERSIONS, start * 2))}

    def steps_from_newest(version: Record) -> int:
        # Neither date gives the order: a correction keeps `valid_from`, and a change may arrive late.
        steps = 0
        while version.replaced_by_id in versions and steps < len(versions):
            version, steps = versions[version.replaced_by_id], steps + 1
        return steps

    return sorted(versions.values(), key=lambda each: (steps_from_newest(each), -each.created_at.timestamp()))


@dataclass(frozen=True)
class Level:
    records: list[Record]
    has_more: bool = False


@dataclass(frozen=True)
class Lineage:
    inputs: list[Level]  # nearest first
    derived: list[Level]  # nearest first
    links: list[tuple[UUID, UUID]]  # from an input to what was made from it


def lineage_of(record: Record) -> Lineage:
    seen = {record.id}
    inputs = _levels(record, "derived_links__derived__in", seen)
    derived = _levels(record, "input_links__input__in", seen)
    links = Derivation.objects.filter(input__in=seen, derived__in=seen).values_list("input", "derived")
    return Lineage(inputs, derived, list(links))


def _levels(record: Record, linked_to: str, seen: set[UUID]) -> list[Level]:
    levels, edge = [], [record]
    for _ in range(LEVELS_EACH_WAY):
        linked = Record.objects.filter(**{linked_to: edge}).exclude(id__in=seen).distinct().order_by("id")
        found = list(linked[: RECORDS_PER_LEVEL + 1])
        if not found:
            break
        edge = found[:RECORDS_PER_LEVEL]
        seen.update(each.id for each in edge)
        levels.append(Level(edge, has_more=len(found) > len(edge)))
    return levels
