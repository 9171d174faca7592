"""A reviewer's decisions on stale records: confirm, correct, or let go."""

from collections.abc import Callable, Iterable
from datetime import datetime
from uuid import UUID

from records.actor import Actor
from records.change import Change, change
from records.customers.details import check_open
from records.db.batches import chunks
from records.errors import Conflict, Problem
from records.ledger.entry import Step
from records.ledger.replay import as_decided, replays
from records.lineage import current_inputs
from records.lookup import get_record_to_change
from records.models import Derivation, Record
from records.permissions import Permission
from records.review.decisions import DECISIONS_A_CHUNK, BulkDecision
from records.visibility import recallable_among
from records.vocabulary import EndedBy, Status
from records.writing.correct import Correction, correct
from records.writing.retire import note_retired
from records.writing.staleness import mark_derived_stale, start_freshness


def confirm(record_id: UUID, *, actor: Actor) -> Record:
    """A reviewer's word that a stale record still holds."""
    actor.require(Permission.REVIEW)
    with change(actor) as tx:
        record = _confirm(tx, record_id)
        tx.ledger("confirmed", record=record.id, by=actor.id)
        tx.audit("record.confirmed", record=record.id, customer=record.customer_id)
    return record


def _confirm(tx: Change, record_id: UUID) -> Record:
    record = _get_stale(tx.actor, record_id, tx.now)
    check_open(record.customer)
    inputs = current_inputs(record)
    if len(recallable_among(inputs, tx.now)) < len(inputs):
        raise Conflict(
            "One of its inputs is not in force. Settle that one first, or let this record go.",
            code="input_not_recallable",
        )
    Derivation.objects.bulk_create([Derivation(derived=record, input=i) for i in inputs], ignore_conflicts=True)
    start_freshness(record, tx.workspace.fields.filter(key=record.key).first(), inputs, tx.now)
    record.verified, record.decided_at, record.decided_by = True, tx.now, tx.actor.id
    record.save()
    return record


@replays("confirmed")
def _confirm_again(tx: Change, step: Step) -> None:
    with as_decided(tx, step) as then:
        _confirm(then, UUID(step.data["record"]))


def let_go(record_id: UUID, *, actor: Actor) -> Record:
    """Ends a stale record's validity. Retention decides when it is deleted."""
    actor.require(Permission.REVIEW)
    with change(actor) as tx:
        record = _get_stale(actor, record_id, tx.now)
        record.valid_until, record.ended_by = max(tx.now, record.valid_from), EndedBy.REVIEWER
        record.decided_at, record.decided_by = tx.now, actor.id
        record.save()
        mark_derived_stale(tx, [record.id])
        note_retired(tx, record)
        tx.audit("record.let_go", record=record.id, customer=record.customer_id)
    return record


def _get_stale(actor: Actor, record_id: UUID, now: datetime) -> Record:
    record = get_record_to_change(actor, record_id)
    status = record.status_at(now)
    if status != Status.STALE:
        raise Conflict(f"This record is {status}, not stale.", code="already_decided", record_status=status)
    return record


def correct_stale(record_id: UUID, correction: Correction, *, actor: Actor) -> Record:
    """Unlike a plain correction, it never overrides a colleague who confirmed the record or let it go meanwhile."""
    actor.require(Permission.REVIEW)
    with change(actor) as tx:
        status = get_record_to_change(actor, record_id).status_at(tx.now)
        if status != Status.STALE:
            raise Conflict(f"This record is {status}, not stale.", code="already_decided", record_status=status)
        return correct(record_id, correction, actor=actor).record


def settle_many(ids: Iterable[UUID], decide: Callable[..., Record], *, actor: Actor) -> BulkDecision:
    """`decide` is `stale.confirm` or `stale.let_go`."""
    actor.require(Permission.REVIEW)
    result = BulkDecision()
    for chunk in chunks(dict.fromkeys(ids), DECISIONS_A_CHUNK):
        with change(actor):
            for record_id in chunk:
                try:
                    result.decided.append(decide(record_id, actor=actor).id)
                except Problem as problem:
                    result.skipped[record_id] = problem
    return result
