"""What waits for a reviewer. Quarantined records are decided with their quarantine instead."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils import timezone

from records.models import Derivation, Record, RecordQuerySet, Workspace
from records.visibility import recallable_among
from records.vocabulary import AUTHORITY_RANK, Replacement, State, Status
from records.writing.equals import comparable, equals_of, weighed
from records.writing.placement import place_all

MAX_VERSIONS_FOLLOWED = 50


def candidates(workspace: Workspace) -> RecordQuerySet:
    """Riskiest first, then oldest first."""
    return _in_status(workspace, Status.CANDIDATE).order_by("-priority", "created_at", "id")


def stale(workspace: Workspace) -> RecordQuerySet:
    """Longest out of recall first."""
    return _in_status(workspace, Status.STALE).order_by("stale_at", "id")


def waiting(workspace: Workspace) -> RecordQuerySet:
    return (candidates(workspace) | stale(workspace)).order_by("-priority", "created_at", "id")


def held_because(records: RecordQuerySet, reason: str) -> RecordQuerySet:
    return records.alias(codes=Cast("reasons", TextField())).filter(codes__contains=f'"{reason}"')


def _in_status(workspace: Workspace, status: Status) -> RecordQuerySet:
    return Record.objects.filter(workspace=workspace, quarantine=None).with_status(status).select_related("customer")


@dataclass(frozen=True)
class Effect:
    """What approving a candidate would do now."""

    displaced: list[Record]  # that agents would no longer get
    is_history: bool = False  # agents would get it only when they ask about the past
    leaves_a_gap: bool = False
    successor: Record | None = None  # that would end it
    equal: Record | None = None  # in use with the same words, so that only one of the two would stay

    @property
    def mark(self) -> str:
        """Differs whenever a reviewer has been told something else."""
        return ",".join([*(str(old.id) for old in self.displaced), *["history"] * self.is_history])


def effects(waiting: Sequence[Record]) -> dict[UUID, Effect]:
    now = timezone.now()
    corrections = [each for each in waiting if each.replacement == Replacement.CORRECTION]
    correctable = Record.objects.filter(state=State.ACCEPTED, hidden_at=None)
    wrong = correctable.in_bulk([each.replaces_id for each in corrections])
    found = {each.id: Effect([*filter(None, [wrong.get(each.replaces_id)])]) for each in corrections}
    changes = {each: [*filter(None, [each.replaces_id])] for each in waiting if each.id not in found}
    for record_id, where in place_all(changes).items():
        successor = where.successor if where.successor and where.successor.valid_from == where.until else None
        found[record_id] = Effect(where.displaced(now), where.is_history(now), where.leaves_a_gap(now), successor)
    in_use = equals_of(waiting, now)
    for each in comparable(waiting) if in_use else ():
        found[each.id] = _with_its_equal(each, found[each.id], in_use, now)
    return found


def _with_its_equal(candidate: Record, effect: Effect, in_use: list[Record], now: datetime) -> Effect:
    if effect.is_history:
        return effect
    approved = copy(candidate)
    approved.verified, approved.replaces = True, next(iter(effect.displaced), None)
    better, restated = weighed(approved, (each for each in in_use if each not in effect.displaced), now)
    return replace(effect, equal=better or next(iter(restated), None))


def is_outranked(candidate: Record, current: Record) -> bool:
    return AUTHORITY_RANK[candidate.authority] < AUTHORITY_RANK[current.authority]


@dataclass(frozen=True)
class Input:
    """What a record was made from, and what stands in its place today."""

    original: Record
    current: Record | None

    @property
    def changed(self) -> bool:
        return self.current is None or self.current.id != self.original.id


def inputs_of(derived: Sequence[Record]) -> dict[UUID, list[Input]]:
    now = timezone.now()
    links = Derivation.objects.filter(derived__in=derived).select_related("input").order_by("input__created_at", "id")
    known = {link.input.id: link.input for link in links}
    for _ in range(MAX_VERSIONS_FOLLOWED):
        successors = {each.replaced_by_id for each in known.values()} - {None, *known}
        if not (found := Record.objects.in_bulk(successors)):
            break
        known |= found
    in_force = recallable_among(known.values(), now)
    inputs = defaultdict(list)
    seen = set()
    for link in links:
        versions = _versions_from(link.input, known)
        # A rolling summary is made from its own earlier version, and a confirmed one from several versions of an input.
        if any(each.id == link.derived_id for each in versions) or (link.derived_id, versions[-1].id) in seen:
            continue
        seen.add((link.derived_id, versions[-1].id))
        current = next((each for each in versions if each.id in in_force), None)
        inputs[link.derived_id].append(Input(link.input, current))
    return inputs


def draft_summary(inputs: Sequence[Input]) -> str:
    """The current inputs word for word, so that no negation, date or limit is lost."""
    return "\n".join(f"- {each.current.text}" for each in inputs if each.current)


def _versions_from(original: Record, known: dict[UUID, Record]) -> list[Record]:
    versions = [original]
    while versions[-1].replaced_by_id in known and len(versions) <= len(known):
        versions.append(known[versions[-1].replaced_by_id])
    return versions
