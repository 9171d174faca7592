"""What a run got and wrote, in order."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest
from uuid import UUID

from django.db.models import QuerySet

from records.actor import Actor
from records.db.dialect import id_list
from records.lookup import records_in_reach
from records.models import Record, Run, RunLink, RunStep
from records.permissions import Permission
from records.runs.lookup import of_own_purposes


@dataclass(frozen=True)
class Entry:
    record_id: UUID
    record: Record | None  # as it is now, or None if it has been deleted
    outcome: str  # of a change
    is_reported: bool


@dataclass(frozen=True)
class Step:
    at: datetime
    way: str
    actor_kind: str
    actor_id: UUID | None
    entries: list[Entry]

    @property
    def is_read(self) -> bool:
        return self.way in RunStep.READS


def steps_in_reach(actor: Actor) -> QuerySet[RunStep]:
    """In order, of any run."""
    return RunStep.objects.filter(of_own_purposes(actor)).order_by("at", "id")


def steps_of(run: Run, actor: Actor) -> list[RunStep]:
    return list(steps_in_reach(actor).filter(run=run))


def ids_in(steps: Iterable[RunStep]) -> tuple[list[UUID], list[UUID]]:
    """What was got and what was written, each once, in the order of the first time."""
    got: dict[UUID, None] = {}
    wrote: dict[UUID, None] = {}
    for step in steps:
        if step.way in (*RunStep.READS, *RunStep.WRITES):
            (got if step.way in RunStep.READS else wrote).update(dict.fromkeys(step.records))
    return list(got), list(wrote)


def trace_of(run: Run, actor: Actor) -> list[Step]:
    actor.require(Permission.INSPECT)
    steps = steps_of(run, actor)
    ids = {each for step in steps for each in step.records}
    found = records_in_reach(actor).filter(pk__in=id_list(ids)).select_related("customer")
    records = {record.id: record for record in found}
    reported = set(run.links.filter(kind=RunLink.Kind.WRONG).values_list("record_id", flat=True))

    def entries(step: RunStep) -> list[Entry]:
        pairs = zip_longest(step.records, step.outcomes.split())
        return [Entry(each, records.get(each), outcome or "", each in reported) for each, outcome in pairs]

    return [Step(step.at, step.way, step.actor_kind, step.actor_id, entries(step)) for step in steps]
