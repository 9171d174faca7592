"""An erasure's progress and counts, in the form in which pages show them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from records.db.deleted_bytes import is_purged_at_erasure
from retention.erasure.shredders import SHREDDERS
from retention.models.erasure import ErasureRequest, ErasureStatus, Step


class Approval(NamedTuple):
    kind: str
    id: UUID | None
    at: datetime


class JobStep(NamedTuple):
    name: str
    label: str
    state: str  # done, running, waiting or ahead


@dataclass(frozen=True)
class StoreRow:
    name: str
    label: str
    description: str
    count: int
    held: int


def approvals_in(stored: list[dict[str, Any]]) -> list[Approval]:
    return [
        Approval(each["kind"], each["id"] and UUID(each["id"]), datetime.fromisoformat(each["at"])) for each in stored
    ]


def job_steps(request: ErasureRequest) -> list[JobStep]:
    applies = {Step.PURGE: is_purged_at_erasure(), Step.DECISION: request.awaits_decision}
    steps = [each for each in Step if applies.get(each, True)]
    if not request.approved_at:
        return [JobStep(each.value, each.label, "ahead") for each in steps]
    current = request.step if request.step in steps else Step.RECEIPT
    position = steps.index(Step(current)) if request.step else len(steps)
    active = "waiting" if request.status == ErasureStatus.WAITING or request.error else "running"
    return [
        JobStep(each.value, each.label, "done" if number < position else active if number == position else "ahead")
        for number, each in enumerate(steps)
    ]


def store_rows(counts: dict[str, int], held: dict[str, int]) -> list[StoreRow]:
    return [
        StoreRow(each.name, each.label, each.description, counts[each.name], held.get(each.name, 0))
        for each in SHREDDERS
        if each.name in counts
    ]
