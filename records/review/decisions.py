"""A reviewer's decisions on candidates."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q

from records.actor import Actor
from records.change import Change, change
from records.customers.details import check_open
from records.db.batches import chunks
from records.errors import Conflict, Forbidden, Problem, Refused
from records.fingerprints import leave_tombstones, leave_tombstones_again
from records.ledger.entry import Step
from records.ledger.replay import as_decided, records_among, replays
from records.lineage import inputs_of
from records.lookup import get_record_to_change
from records.models import Derivation, Record
from records.permissions import Permission
from records.recall.index import refold
from records.review.verdicts import count_decision
from records.vocabulary import Consequence, EndedBy, Replacement, Ruling, StaleReason, State
from records.writing import field_schemas, labels, policy
from records.writing.correct import Correction, correct, draft_from, keep_labels
from records.writing.duplicates import says_the_same
from records.writing.equals import keep_one
from records.writing.give_back import give_back, replaced_by
from records.writing.labelling import passed_on
from records.writing.lasting import rule_in, rule_out
from records.writing.notes import checked_note
from records.writing.outdate import apply_outdating, check_outdates
from records.writing.placement import place
from records.writing.prefetch import Prefetched, active_at_most
from records.writing.propose import propose, refusal_of
from records.writing.reasons import explain
from records.writing.replace import (
    apply_change,
    apply_correction,
    check_correctable_dates,
    note_overruled,
)
from records.writing.retire import note_retired
from records.writing.staleness import mark_derived_stale, start_freshness
from records.writing.statements import inherit_statements
from records.writing.store import insert_records
from records.writing.write import check_replaceable, check_room

DECISIONS_A_CHUNK = 100


@dataclass
class BulkDecision:
    decided: list[UUID] = field(default_factory=list)
    skipped: dict[UUID, Problem] = field(default_factory=dict)


def approve(
    record_id: UUID, *, actor: Actor, text: str | None = None, value: Any = None, replaces: UUID | None = None
) -> Record:
    """Returns the accepted record. With an edit that is a new one, since content never changes in place."""
    actor.require(Permission.REVIEW)
    with change(actor) as tx:
        record = _approve(tx, record_id, verify=True, edit=Correction(text=text, value=value), replaces=replaces)
        tx.audit(
            "record.approved",
            record=record_id,
            customer=record.customer_id,
            edited_as=record.id if record.id != record_id else None,
            replaces=record.replaces_id,
        )
    return record


def reject(record_id: UUID, reason: str = "", *, actor: Actor) -> Record:
    """Turns down a candidate or a quarantined record."""
    actor.require(Permission.REVIEW)
    note = checked_note(reason, actor)
    with change(actor) as tx:
        record = _reject(tx, record_id, note, was_read=True)
        tx.audit("record.rejected", record=record.id, customer=record.customer_id)
    return record


def approve_many(ids: Iterable[UUID], *, actor: Actor, verify: bool = True) -> BulkDecision:
    """Pass `verify=False` for candidates that the reviewer has not read."""
    return _decide_many(actor, ids, lambda tx, each: _approve(tx, each, verify=verify), "approved", verified=verify)


def reject_many(ids: Iterable[UUID], reason: str = "", *, actor: Actor, was_read: bool = False) -> BulkDecision:
    note = checked_note(reason, actor)
    return _decide_many(actor, ids, lambda tx, each: _reject(tx, each, note, was_read=was_read), "rejected")


def _decide_many(
    actor: Actor, ids: Iterable[UUID], decide: Callable[[Change, UUID], object], verb: str, **details: Any
) -> BulkDecision:
    actor.require(Permission.REVIEW)
    result = BulkDecision()
    for chunk in chunks(dict.fromkeys(ids), DECISIONS_A_CHUNK):
        with change(actor) as tx:
            decided = []
            for record_id in chunk:
                try:
                    with change(actor) as step:
                        decide(step, record_id)
                    decided.append(record_id)
                except Problem as problem:
                    result.skipped[record_id] = problem
            if decided:
                tx.audit(f"records.{verb}", count=len(decided), records=decided, **details)
        result.decided += decided
    return result


def _approve(
    tx: Change, record_id: UUID, *, verify: bool, edit: Correction | None = None, replaces: UUID | None = None
) -> Record:
    candidate = get_record_to_change(tx.actor, record_id)
    _check_approvable(tx, candidate)
    is_edited = edit is not None and (edit.text not in (None, candidate.text) or edit.value is not None)
    if verify:
        count_decision(tx, candidate, wrong=is_edited)
    if not is_edited:
        tx.ledger("approved", record=record_id, verify=verify, replaces=replaces, by=tx.actor.id)
    if candidate.proposes_outdating:
        later = _approve_outdating(tx, candidate, replaces)
        return correct(later.id, edit, actor=tx.actor).record if edit and is_edited else later
    record = _edited(tx, candidate, edit) if edit and is_edited else candidate

    declared = tx.workspace.fields.filter(key=record.key).first() if record.key else None
    if declared and declared.consequence == Consequence.OWNED:
        raise Refused(explain("owned_field"), code="owned_field")
    if refused := labels.with_action(labels.KindAction.REFUSE, record.sensitive, tx.workspace.sensitive_actions):
        raise refusal_of(refused)
    if declared and record.value is not None:
        field_schemas.check_value(declared.schema, record.value)
    inputs = inputs_of(candidate)
    start_freshness(record, declared, [each for each in inputs if not each.has_ended(tx.now)], tx.now)
    record.state, record.verified = State.ACCEPTED, verify
    record.decided_at, record.decided_by = tx.now, tx.actor.id
    _put_in_force(tx, record, replaces)
    rule_in(tx, [record])

    if record is candidate:
        record.save()
    else:
        insert_records([record], [Derivation(derived=record, input=each) for each in inputs])
        _give_way(tx, candidate, record)
        rule_out(tx, [candidate], Ruling.CORRECTED, sparing=[record])
    keep_one(tx, [record])
    return record


def _approve_outdating(tx: Change, proposal: Record, chosen_id: UUID | None) -> Record:
    """Returns the later record."""
    (later,) = inputs_of(proposal)
    named = dict.fromkeys(filter(None, [chosen_id, proposal.replaces_id]))
    outdated = [get_record_to_change(tx.actor, each) for each in named if each != later.id]
    if not outdated:
        raise Conflict("The record that this would end has been deleted. Reject it.", code="not_current")
    for old in outdated:
        check_outdates(tx, later, old)
    apply_outdating(tx, later, outdated)
    _give_way(tx, proposal, later)
    return later


def _give_way(tx: Change, candidate: Record, record: Record) -> None:
    """For a candidate that was approved, and in whose place another record is in force."""
    candidate.state, candidate.corrected_at, candidate.replaced_by = State.CORRECTED, tx.now, record
    candidate.decided_at, candidate.decided_by = tx.now, tx.actor.id
    candidate.replaces, candidate.replacement = None, ""
    candidate.save()
    note_retired(tx, candidate, record)


@replays("approved")
def _approve_again(tx: Change, step: Step) -> None:
    chosen = records_among(tx, [step.data["replaces"]]).values_list("id", flat=True).first()
    with as_decided(tx, step) as then:
        _approve(then, UUID(step.data["record"]), verify=step.data["verify"], replaces=chosen)


def _check_approvable(tx: Change, candidate: Record) -> None:
    if candidate.state != State.CANDIDATE or candidate.hidden_at:
        raise _already_decided(tx, candidate)
    if candidate.author_id is not None and candidate.author_id == tx.actor.id and not tx.actor.is_only_reviewer:
        raise Forbidden("You wrote this record, so another reviewer has to approve it.", code="own_write")
    if candidate.quarantine_id:
        raise Conflict("This candidate is in quarantine. Release it first.", code="quarantined")
    if candidate.is_stale_at(tx.now) and candidate.stale_reason != StaleReason.UNCONFIRMED:
        raise Conflict("Its source or one of its inputs has changed since it was written. Reject it.", code="outdated")
    check_open(candidate.customer)


def _edited(tx: Change, candidate: Record, edit: Correction) -> Record:
    draft = draft_from(tx, candidate, edit, candidate.authority)
    known = Prefetched(tx.workspace, [draft], tx.now)
    record = propose(tx, draft, known, policy.DEFAULT_GRID, by_operator=True, keep_text=True).record
    keep_labels(record, candidate)
    for name in (
        *("author_kind", "author_id", "import_id", "confidence", "reasons", "note", "stored_at"),
        *("valid_until", "ended_by", "replaces_id", "replacement"),
    ):
        setattr(record, name, getattr(candidate, name))
    return record


def _put_in_force(tx: Change, record: Record, chosen_id: UUID | None) -> None:
    proposed = record.replaces
    if record.replacement == Replacement.CORRECTION:
        if proposed is None or proposed.state != State.ACCEPTED or proposed.hidden_at:
            raise Conflict("The record that this corrects has been corrected since. Reject it.", code="not_current")
        check_correctable_dates(record, proposed)
        apply_correction(tx, record, proposed)
        return

    chosen = get_record_to_change(tx.actor, chosen_id) if chosen_id else None
    if chosen:
        check_replaceable(tx, record, chosen)
    where = place(record, chosen_id, record.replaces_id)
    replaced = list(dict.fromkeys(filter(None, [chosen, *where.replaced])))
    if not replaced:
        check_room(active_at_most(tx.workspace, {record.customer_id}, 1, tx.now)[record.customer_id])
    # It has had the labels of the proposed one, and a reviewer may have removed them since.
    record.sensitive = labels.in_order(record.sensitive, passed_on(old for old in replaced if old != proposed))
    if restated := [old for old in replaced if says_the_same(record, old)]:
        inherit_statements(tx, record, restated)
    apply_change(tx, record, replaced, where.successor)
    note_overruled(tx, record, replaced)


def _reject(tx: Change, record_id: UUID, note: str, *, was_read: bool) -> Record:
    record = get_record_to_change(tx.actor, record_id)
    was_in_force = record.state in (State.ACCEPTED, State.CORRECTED)
    if record.hidden_at or record.state == State.REJECTED or (was_in_force and not record.quarantine_id):
        raise _already_decided(tx, record)
    if was_read and record.state == State.CANDIDATE:
        count_decision(tx, record, wrong=True)
        tx.ledger("found_wrong", record=record.id)
    rule_out(tx, [record], Ruling.REJECTED, sparing=[record.replaces])
    take_back(tx, record, leave_tombstones(tx.workspace, [record]), note)
    return record


@replays("found_wrong")
def _count_again(tx: Change, step: Step) -> None:
    """Otherwise a restore would bring back the approvals alone, and flatter the figures."""
    for candidate in records_among(tx, [step.data["record"]]).filter(state=State.CANDIDATE):
        count_decision(tx, candidate, wrong=True)


def take_back(tx: Change, record: Record, tombstones: list[list[str]], note: str = "") -> None:
    """Rejects a record, and puts what it replaced in force again."""
    replaced = list(replaced_by(record))
    rule_in(tx, [old for old in replaced if old.state == State.CORRECTED])
    tx.ledger(
        "rejected",
        record=record.id,
        by=tx.actor.id,
        replaced=[old.id for old in replaced],
        tombstones=tombstones,
        span={name: getattr(record, name) for name in ("replaces_id", "valid_until", "ended_by")},
    )
    _turn_down(tx, record, replaced, note)


def _turn_down(tx: Change, record: Record, replaced: Iterable[Record], note: str = "") -> None:
    was_in_force = record.state in (State.ACCEPTED, State.CORRECTED)
    record.state, record.verified, record.quarantine = State.REJECTED, False, None
    record.decided_at, record.decided_by, record.note = tx.now, tx.actor.id, note or record.note
    record.sensitive = labels.with_note(record.sensitive, note)
    record.save()
    give_back(tx, record, replaced)
    if was_in_force:
        mark_derived_stale(tx, [record.id])
    if note:
        refold([record])


@replays("rejected")
def _reject_again(tx: Change, step: Step) -> None:
    leave_tombstones_again(tx.workspace, step.data["tombstones"])
    record = records_among(tx, [step.data["record"]]).first()
    # What an earlier step withdrew in favour of a record that the backup lacks.
    withdrawn = Q(state=State.CORRECTED) | Q(state=State.ACCEPTED, ended_by=EndedBy.CHANGE)
    not_since = Q(replaced_by=None) | Q(replaced_by__created_at__lt=step.at, state=State.ACCEPTED)
    orphans = records_among(tx, step.data["replaced"]).filter(withdrawn, not_since)
    if record is None:
        span = step.data["span"]
        lost = Record(replaces_id=span["replaces_id"] and UUID(span["replaces_id"]), ended_by=span["ended_by"])
        lost.valid_until = span["valid_until"] and datetime.fromisoformat(span["valid_until"])
        give_back(tx, lost, orphans)
    elif record.state != State.REJECTED:
        with as_decided(tx, step) as then:
            _turn_down(then, record, {*replaced_by(record), *orphans})


def _already_decided(tx: Change, record: Record) -> Conflict:
    if record.hidden_at:
        happened = "was forgotten"
    elif record.decided_at is None:
        happened = "was accepted without review"
    else:
        verb = "rejected" if record.state == State.REJECTED else "approved"
        happened = f"was already {verb} at {record.decided_at:%Y-%m-%d %H:%M} UTC"
    return Conflict(
        f"This record {happened}. Nothing was changed.",
        code="already_decided",
        record_status=record.status_at(tx.now),
        decided_by=record.decided_by and str(record.decided_by),
    )
