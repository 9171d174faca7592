"""Correcting a record that was never true."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum
from typing import Any, Literal
from uuid import UUID

from records.actor import Actor
from records.change import Change, change
from records.content import comparable_value, text_from_value
from records.errors import Conflict, Forbidden, Invalid, Refused
from records.lineage import current_inputs, inputs_of
from records.lookup import get_record_to_replace
from records.models import ActorKind, Derivation, Field, Record, RunLink, RunStep
from records.permissions import Permission
from records.tracing import note_step
from records.visibility import kept_from_baseline
from records.vocabulary import AUTHORITY_RANK, Authority, Outcome, Replacement, StaleReason, State
from records.writing import labels, policy
from records.writing.draft import Draft
from records.writing.equals import equals_of, keep_one
from records.writing.graph_items import shape_kept_from
from records.writing.lasting import rule_in
from records.writing.notes import checked_note
from records.writing.prefetch import Prefetched
from records.writing.propose import propose, usable_inputs
from records.writing.replace import apply_correction, check_correctable_dates, is_verified_note, slot_from
from records.writing.staleness import start_freshness
from records.writing.store import insert_records
from records.writing.write import Written, check_not_forgotten, hold_for_review


class Keep(Enum):
    KEEP = "keep"


KEEP = Keep.KEEP


@dataclass(frozen=True, kw_only=True)
class Correction:
    """What is left out stays as it was, unless new content outdates it: see `draft_from`."""

    text: str | None = None
    value: Any = None
    valid_from: datetime | None = None
    valid_until: datetime | Literal[Keep.KEEP] | None = KEEP  # None removes the end
    reason: str = ""
    authority: str = ""  # by default the lowest that the credential has


def correct(record_id: UUID, correction: Correction, *, actor: Actor) -> Written:
    actor.require(Permission.CORRECT)
    note = checked_note(correction.reason, actor)
    if replace(correction, reason="", authority="") == Correction():
        raise Invalid.at("text", "a correction needs something to change, such as `text`, `value` or `valid_until`.")
    with change(actor) as tx:
        old = get_record_to_replace(actor, record_id)
        authority = _authority(actor, correction)
        by_operator = authority == Authority.STAFF
        _check_correctable(tx, old, authority)
        _check_not_owned_by_a_system(old, authority)

        draft = draft_from(tx, old, correction, authority)
        grid = policy.grid(tx.workspace.write_policy)
        known = Prefetched(tx.workspace, [draft], tx.now)
        # New words alone are what the caller wants said, so they must not be set aside as a typed value's excerpt.
        words_alone = correction.text is not None and correction.value is None
        proposal = propose(tx, draft, known, grid, by_operator=by_operator, keep_text=by_operator or words_alone)
        record = proposal.record
        record.note, record.replaces = note, old
        keep_labels(record, old)
        record.sensitive = labels.with_note(record.sensitive, note)
        check_correctable_dates(record, old)
        inputs = _inputs(tx, record, old, by_operator)
        if not by_operator:
            known.look_for([record])
            check_not_forgotten(record, known)
            if waiting := _same_proposal(record, old):
                return _noted(tx, Written(waiting, Outcome.DUPLICATE, draft), old)

        start_freshness(record, proposal.field, inputs, tx.now)
        if known.is_outdated(record) and not by_operator:
            record.stale_at, record.stale_reason = tx.now, StaleReason.SOURCE
        holder, _ = slot_from(record)
        displaces = tuple(each.authority for each in {old, holder or old})
        ruling = known.rulings.get(record.id, "")
        claim = replace(proposal.claim, displaces=displaces, ends_verified=is_verified_note(old), ruling=ruling)
        if actor.is_in_baseline:
            may_end = [old, holder or old, *equals_of([record], tx.now)]
            claim = replace(claim, not_shown=bool(kept_from_baseline(actor.run, may_end)))
        decision = policy.decide(claim, grid)
        if decision.outcome == Outcome.ACCEPTED:
            record.state, record.verified = State.ACCEPTED, by_operator
            apply_correction(tx, record, old)
            if by_operator:
                rule_in(tx, [record])
        else:
            hold_for_review(record, decision, old, Replacement.CORRECTION)
        # It keeps the old inputs too: its words may still come from them, and must go when they go.
        input_ids = {*draft.derived_from, *(each.id for each in inputs)}
        insert_records([record], [Derivation(derived=record, input_id=each) for each in input_ids])
        tx.writes.append((record.category, authority, decision.outcome))
        tx.audit(
            "record.corrected" if record.state == State.ACCEPTED else "record.correction_proposed",
            record=old.id,
            customer=old.customer_id,
            correction=record.id,
        )
        keep_one(tx, [record])
        return _noted(tx, Written(record, decision.outcome, draft), old)


def _noted(tx: Change, written: Written, old: Record) -> Written:
    """A correction copies from the old record, so a baseline run that does not get that one gets neither."""
    ids, outcomes = [written.record.id], [written.outcome]
    links = None if kept_from_baseline(tx.actor.run, [old]) else (RunLink.Kind.WROTE, ids)
    note_step(RunStep.Way.CORRECT, ids, old.purpose, tx.now, actor=tx.actor, outcomes=outcomes, links=links)
    return written


def draft_from(tx: Change, old: Record, correction: Correction, authority: str) -> Draft:
    """Text, value and excerpt say one thing, so a new text or value outdates whichever was not given with it."""
    has_new_text = correction.text not in (None, old.text)
    has_new_value = correction.value is not None and comparable_value(correction.value) != comparable_value(old.value)
    keeps_text = not has_new_value and old.text != text_from_value(old.key, old.value)
    value = old.value if correction.value is None and not has_new_text else correction.value
    # A customer has only words to give, and a reviewer reads them.
    if value is None and tx.actor.kind != ActorKind.CUSTOMER and needs_a_value(old):
        raise Invalid.at("value", "this key is a declared field, so give the value that goes with the new words.")
    return Draft(
        customer=old.customer.external_id if old.customer else None,
        case=old.case,
        purpose=old.purpose,
        category=old.category,
        authority=authority,
        key=old.key,
        text=correction.text if correction.text is not None else old.text if keeps_text else "",
        value=value,
        metadata=old.metadata | shape_kept_from(old.key, old.value, old.metadata),
        source_system=old.source_system,
        source_ref=old.source_ref,
        source_version=old.source_version,
        source_excerpt="" if has_new_text or has_new_value else old.source_excerpt,
        valid_from=correction.valid_from or old.valid_from,
        valid_until=old.stated_until if correction.valid_until is KEEP else correction.valid_until,
        derived_from=tuple(each.id for each in inputs_of(old)),
    ).cleaned()


def keep_labels(record: Record, old: Record) -> None:
    """For the record that was proposed from `draft_from`."""
    if old.labelled and labels.prose_of(record) == labels.prose_of(old):
        record.sensitive = old.sensitive  # a reviewer may have removed a wrong guess
    else:
        record.sensitive = labels.in_order(record.sensitive, labels.kept_by_a_successor(old.sensitive, old))


def needs_a_value(old: Record) -> bool:
    """Whether programs read this record's value, so that its next version has to have one."""
    return old.value is not None and Field.objects.filter(workspace=old.workspace_id, key=old.key).exists()


def _authority(actor: Actor, correction: Correction) -> str:
    if actor.can(Permission.REVIEW) and not correction.authority:
        authority: str = Authority.STAFF
    else:
        authority = correction.authority or min(actor.authorities, key=AUTHORITY_RANK.__getitem__)
    if authority not in actor.authorities:
        raise Forbidden(
            "This credential may not claim that authority.", code="authority_not_allowed", field="authority"
        )
    return authority


def _check_not_owned_by_a_system(old: Record, authority: str) -> None:
    if old.authority == Authority.SYSTEM and authority != Authority.SYSTEM:
        raise Refused(
            f"This record comes from a system of record. "
            f"Correct it at its source: {old.source_system}, {old.source_ref}.",
            code="correct_at_source",
        )


def _check_correctable(tx: Change, old: Record, authority: str) -> None:
    status = old.status_at(tx.now)
    # The correction copies the old record, so an agent corrects only what it may recall.
    out_of_sight = old.has_ended(tx.now) or old.is_stale_at(tx.now)
    trusted = authority in (Authority.STAFF, Authority.SYSTEM)
    if old.state != State.ACCEPTED or old.hidden_at or (out_of_sight and not trusted):
        raise Conflict(
            f"This record is {status}, so it cannot be corrected. Read the current one.",
            code="not_current",
            record_status=status,
        )
    if old.quarantine_id:
        raise Conflict("This record is in quarantine. A reviewer releases or rejects it first.", code="quarantined")


def _inputs(tx: Change, record: Record, old: Record, by_operator: bool) -> list[Record]:
    inputs = current_inputs(old)
    if by_operator and old.has_ended(tx.now) and not old.is_stale_at(tx.now):
        return inputs
    return usable_inputs(tx.actor, record, [each.id for each in inputs], tx.now) if inputs else []


def _same_proposal(record: Record, old: Record) -> Record | None:
    same = {name: getattr(record, name) for name in ("authority", "text", "value", "valid_from", "stated_until")}
    waiting = Record.objects.filter(replaces=old, state=State.CANDIDATE, replacement=Replacement.CORRECTION)
    return waiting.filter(hidden_at=None, **same).first()
