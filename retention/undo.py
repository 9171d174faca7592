"""Undoing one change or correction: the new record is deleted, and what it replaced holds again."""

from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from records.actor import Actor
from records.change import Change, change
from records.customers.details import check_open
from records.db.dialect import id_list
from records.errors import Conflict
from records.fingerprints import leave_tombstones
from records.lookup import get_record_to_change
from records.models import Announcement, Record
from records.outbox import announce
from records.permissions import Permission
from records.review.decisions import take_back
from records.visibility import is_recallable, recallable_among
from records.vocabulary import Ruling, State
from records.writing.give_back import replaced_by
from records.writing.lasting import rule_out
from retention.destroy import destroy_records
from retention.reach import reach_of


@dataclass(frozen=True)
class Undoing:
    restored: list[Record]  # as they are afterwards, the latest first
    deleted: frozenset[UUID]
    held: frozenset[UUID]  # hidden, and deleted when their hold ends
    leaves_a_gap: bool  # agents got the record until now, and get none of `restored` now


def undo_change(record_id: UUID, *, actor: Actor) -> Undoing:
    with change(actor) as tx:
        return _undo(tx, record_id)


def preview_undoing(record_id: UUID, *, actor: Actor) -> Undoing:
    """Does it, and rolls it back."""
    with change(actor) as tx, transaction.atomic():
        undoing = _undo(Change(actor, tx.workspace, tx.now), record_id)  # its events and steps go nowhere
        transaction.set_rollback(True)
    return undoing


def can_be_undone(record: Record) -> bool:
    return not record.hidden_at and replaced_by(record).exists()


def _undo(tx: Change, record_id: UUID) -> Undoing:
    tx.actor.require(Permission.REVIEW)
    tx.actor.require(Permission.FORGET)
    record = get_record_to_change(tx.actor, record_id)
    _check_undoable(tx, record)
    was_recalled = is_recallable(record, tx.now)
    earlier = list(replaced_by(record))
    # With it goes the candidate that it was edited from.
    own = [record, *record.predecessors.filter(state=State.CORRECTED).exclude(pk__in=[old.pk for old in earlier])]
    still_said = {(old.content_digest, old.source_system, old.source_ref) for old in earlier}
    unsaid = [each for each in own if (each.content_digest, each.source_system, each.source_ref) not in still_said]
    rule_out(tx, own, Ruling.FORGOTTEN, sparing=earlier)
    take_back(tx, record, leave_tombstones(tx.workspace, unsaid))

    doomed = reach_of(tx.workspace, [each.id for each in own], with_versions=False).everything
    owners = Record.objects.filter(pk__in=id_list(doomed)).values_list("id", "customer_id")
    announce(tx, Announcement.Kind.FORGOTTEN, owners)
    tx.ledger("forget", record_ids=sorted(doomed))
    gone = destroy_records(tx, doomed, cause="forget")
    restored = list(Record.objects.filter(pk__in={old.pk for old in earlier} - doomed).order_by("-valid_from", "-id"))
    tx.audit(
        "record.undone",
        record=record.id,
        customer=record.customer_id,
        restored=[old.id for old in restored],
        **gone.for_audit,
    )
    return Undoing(restored, gone.deleted, gone.held, was_recalled and not recallable_among(restored, tx.now))


def _check_undoable(tx: Change, record: Record) -> None:
    check_open(record.customer)
    if record.state != State.ACCEPTED or record.hidden_at:
        status = record.status_at(tx.now)
        advice = " Undo its correction first." if record.state == State.CORRECTED and not record.hidden_at else ""
        raise Conflict(
            f"This record is {status}, so it cannot be undone.{advice}", code="not_current", record_status=status
        )
    if not can_be_undone(record):
        raise Conflict(
            "This record replaced none that is still stored, so nothing would hold again. Forget it instead.",
            code="nothing_to_undo",
        )
