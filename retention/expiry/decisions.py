"""Records whose time is up under a policy that asks an operator, who deletes them or keeps them longer.

The reason is one of a fixed list. It has to outlive the record, in the audit log, where free text may not go.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import F, QuerySet, TextChoices
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.db.batches import chunks, let_writers_in
from records.errors import Invalid
from records.ledger.entry import Step
from records.ledger.replay import records_among, replays
from records.models import Record, Workspace
from records.permissions import Permission
from records.validation import check_choice
from retention.connectors.announcements import announce_expiry
from retention.destroy import destroy_records
from retention.expiry.rulebook import Rulebook
from retention.holds import Holds
from retention.models.policy import Disposition, PolicyAction
from retention.reach import reach_of

MAX_EXTENSION_DAYS = 3650
BATCH_SIZE = 1000


def needing_a_decision(book: Rulebook, now: datetime) -> QuerySet[Record]:
    """A held or forgotten record leaves nothing to decide."""
    records = Record.objects.filter(workspace=book.workspace, hidden_at=None)
    return records.filter(book.due_by(now, PolicyAction.REVIEW)).exclude(
        Holds.against_sweeps(book.workspace).keep_records()
    )


def awaiting_decision(workspace: Workspace, book: Rulebook | None = None) -> QuerySet[Record]:
    """The queue: what a sweep put there and is still due, so a recall, a hold or a new policy takes it out."""
    still_due = needing_a_decision(book or Rulebook.of(workspace), timezone.now())
    return still_due.filter(disposition__workspace=workspace).annotate(due_at=F("disposition__due_at"))


class DeleteReason(TextChoices):
    NOT_NEEDED = "no_longer_needed", "No longer needed"
    OUT_OF_DATE = "out_of_date", "Out of date"
    KEPT_ELSEWHERE = "kept_elsewhere", "Kept in a system of record"
    REQUIRED = "deletion_required", "A law or contract requires deletion"


class ExtendReason(TextChoices):
    IN_USE = "still_in_use", "Still needed to serve the customer"
    OPEN_MATTER = "open_matter", "An order, case or dispute is open"
    REQUIRED = "keeping_required", "A law or contract requires keeping it"
    CHECKING = "being_checked", "Waiting for someone to check it"


@dataclass(frozen=True)
class Disposal:
    decided: int
    derived: int  # deleted with them
    skipped: int  # no longer waiting: decided by someone else, recalled, held or gone


def delete_awaiting(ids: Iterable[UUID], reason: str, *, actor: Actor) -> Disposal:
    actor.require(Permission.FORGET)
    check_choice("reason", reason, DeleteReason.values)

    def delete(tx: Change, waiting: list[UUID]) -> set[UUID]:
        everything = reach_of(tx.workspace, waiting, by_policy=True).everything
        announce_expiry(tx, waiting)
        done = destroy_records(tx, waiting, cause="retention")
        tx.ledger("forget", record_ids=sorted(everything), tombstones=done.sweep_marks)
        _audit(tx, "disposition.deleted", waiting, reason=reason, **done.for_audit)
        return set(done.deleted)

    return _decide(set(ids), delete, actor)


def extend_awaiting(ids: Iterable[UUID], days: int, reason: str, *, actor: Actor) -> Disposal:
    """Puts off every one of the records' own deadlines until that many days from now."""
    actor.require(Permission.FORGET)
    check_choice("reason", reason, ExtendReason.values)
    if not 1 <= days <= MAX_EXTENSION_DAYS:
        raise Invalid.at("days", f"must be from 1 to {MAX_EXTENSION_DAYS:,}.")

    def extend(tx: Change, waiting: list[UUID]) -> set[UUID]:
        _audit(tx, "disposition.extended", waiting, reason=reason, days=days)
        Record.objects.filter(id__in=waiting).update(keep_until=tx.now + timedelta(days=days))
        tx.ledger("kept_longer", records=waiting, days=days)
        return set(waiting)

    return _decide(set(ids), extend, actor)


@replays("kept_longer")
def _extend_again(tx: Change, step: Step) -> None:
    records_among(tx, step.data["records"]).update(keep_until=step.at + timedelta(days=step.data["days"]))


def _decide(chosen: set[UUID], act: Callable[[Change, list[UUID]], set[UUID]], actor: Actor) -> Disposal:
    affected: set[UUID] = set()
    for number, chunk in enumerate(chunks(sorted(chosen), BATCH_SIZE)):
        if number:
            let_writers_in()
        with change(actor) as tx:
            if waiting := list(awaiting_decision(tx.workspace).filter(id__in=chunk).values_list("id", flat=True)):
                affected |= act(tx, waiting)
                Disposition.objects.filter(record__in=waiting).delete()
    return Disposal(decided=len(affected & chosen), derived=len(affected - chosen), skipped=len(chosen - affected))


def _audit(tx: Change, action: str, ids: list[UUID], **details: Any) -> None:
    details.setdefault("records", ids)
    tx.audit(action, record=ids[0] if len(ids) == 1 else None, **details)
