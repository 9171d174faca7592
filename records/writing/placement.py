"""Where a change goes in time: what it ends, and what ends it. Writes, approvals and their previews all ask here.

A change holds from its own date. It reaches at least as far as the record that it names, so it takes that record's
place even if it is dated earlier. Its rivals are the records of its slot, and the named record's other versions.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import reduce
from operator import or_
from uuid import UUID

from django.db.models import Q, Subquery

from records.models import Record
from records.models.record import not_ended
from records.vocabulary import State
from records.writing.reimport import other_versions_of
from records.writing.replace import timeline


@dataclass(frozen=True)
class Placement:
    record: Record
    replaced: list[Record] = field(default_factory=list)  # the named one first, and then the latest
    successor: Record | None = None

    @property
    def until(self) -> datetime | None:
        ends = [self.record.valid_until, self.successor.valid_from if self.successor else None]
        return min(filter(None, ends), default=None)

    def is_history(self, now: datetime) -> bool:
        """Whether it is over before agents can get it."""
        return self.until is not None and self.until <= max(now, self.record.valid_from)

    def displaced(self, now: datetime) -> list[Record]:
        """What it takes from agents. The rest of `replaced` has ended anyway."""
        return [old for old in self.replaced if not (old.hidden_at or old.has_ended(now))]

    def leaves_a_gap(self, now: datetime) -> bool:
        """Whether it ends what holds now, and does not hold now itself."""
        return (
            self.record.valid_from <= now
            and self.is_history(now)
            and any(old.is_valid_at(now) for old in self.displaced(now))
        )


def place(record: Record, *named: UUID | None) -> Placement:
    return place_all({record: [each for each in named if each]})[record.id]


def place_all(named: Mapping[Record, Sequence[UUID]]) -> dict[UUID, Placement]:
    """Each by itself, as if the others were not there. `named` has the records that each says it replaces."""
    known = _versions(named)
    lines = {record: [_line(record, each, known) for each in ids] for record, ids in named.items()}
    reaches = {record: _reach(record, lines[record]) for record in named}
    slots = [_rivals_in_slot(record, reach) for record, reach in reaches.items() if record.slot is not None]
    in_slots = list(Record.objects.filter(reduce(or_, slots))) if slots else []
    imported = other_versions_of(named)

    placements = {}
    for record, reach in reaches.items():
        in_lines = [each for line in lines[record] for each in (*line, *_reached_back(record, line))]
        in_lines += imported[record]
        in_slot = [each for each in in_slots if each.slot == record.slot]
        rivals = sorted(
            {each for each in (*in_lines, *in_slot) if _is_rival(each, record)}, key=lambda e: (e.valid_from, e.id)
        )
        replaced = [each for each in reversed(rivals) if each.valid_from <= reach]
        replaced.sort(key=lambda each: each.id not in named[record])
        successor = next((each for each in rivals if each.valid_from > reach), None)
        placements[record.id] = Placement(record, replaced, successor)
    return placements


def _is_rival(other: Record, record: Record) -> bool:
    is_empty = record.valid_until == record.valid_from
    return other.state == State.ACCEPTED and other != record and not (is_empty or other.has_ended(record.valid_from))


def _reach(record: Record, lines: list[list[Record]]) -> datetime:
    starts = [line[0].valid_from for line in lines if line and line[0].state == State.ACCEPTED]
    return max([record.valid_from, *filter(record.is_valid_at, starts)])


def _rivals_in_slot(record: Record, reach: datetime) -> Q:
    rivals = timeline(record).filter(not_ended(record.valid_from))
    following = rivals.filter(valid_from__gt=reach).order_by("valid_from").values("pk")[:1]
    return Q(pk__in=rivals.filter(valid_from__lte=reach).values("pk")) | Q(pk=Subquery(following))


def _versions(named: Mapping[Record, Sequence[UUID]]) -> dict[UUID, Record]:
    """The named records and their later versions, each as far as a record's own slot, which knows the rest."""
    known: dict[UUID, Record] = {}
    edge = {(record.slot, each) for record, ids in named.items() for each in ids}
    seen = set(edge)
    while edge:
        known |= Record.objects.in_bulk({each for _, each in edge} - known.keys())
        found = [(slot, known[each]) for slot, each in edge if each in known]
        edge = {(slot, r.replaced_by_id) for slot, r in found if r.replaced_by_id and not _holds(r, slot)} - seen
        seen |= edge
    return known


def _holds(version: Record, slot: int | None) -> bool:
    return slot is not None and (version.slot, version.state) == (slot, State.ACCEPTED)


def _line(record: Record, named: UUID, known: dict[UUID, Record]) -> list[Record]:
    """The named record and what followed it. A correction stands for the record that it corrected."""
    line: dict[UUID, Record] = {}
    version = known.get(named)
    while version and version.id not in line:
        line[version.id] = version
        onward = None if _holds(version, record.slot) else version.replaced_by_id
        version = known.get(onward) if onward else None
    return [each for each in line.values() if each.state != State.CORRECTED]


def _reached_back(record: Record, line: list[Record]) -> set[Record]:
    """The earlier versions that still held at the record's date, where its slot does not know of them."""
    found: set[Record] = set()
    level = {each for each in line if record.valid_from < each.valid_from and not _holds(each, record.slot)}
    while level:
        earlier = set(Record.objects.filter(replaced_by__in=level)) - found
        found |= earlier
        level = {each for each in earlier if record.valid_from < each.valid_from or not _had_time(each)}
    return found


def _had_time(version: Record) -> bool:
    return version.state == State.ACCEPTED and version.valid_until != version.valid_from
