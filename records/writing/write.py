"""The one way that a record gets in."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

from django.conf import settings

from records.actor import Actor
from records.change import Change, change, going_on_with, is_in_a_change
from records.errors import Conflict, Invalid, NotFound, Problem, Refused, TooLarge
from records.lookup import get_record_to_replace
from records.models import Record
from records.permissions import Permission
from records.remembering import Results
from records.vocabulary import TRUSTED_AUTHORITIES, Outcome, Replacement, StaleReason, State
from records.writing import labels, policy
from records.writing.ahead import worked_ahead
from records.writing.draft import Draft, amended
from records.writing.duplicates import Neighbours
from records.writing.graph_items import shape_kept_from
from records.writing.in_runs import InRuns
from records.writing.labelling import add_labels, inherit_labels, passed_on
from records.writing.meanwhile import Meanwhile
from records.writing.placement import Placement, place
from records.writing.prefetch import Prefetched
from records.writing.propose import (
    Proposal,
    authorise,
    check_case_is_open,
    check_dates,
    not_recallable,
    propose,
    usable_inputs,
)
from records.writing.reasons import priority
from records.writing.replace import apply_change, is_verified_note, note_overruled
from records.writing.staleness import start_freshness
from records.writing.statements import inherit_statements, note_repeat
from records.writing.store import Store


@dataclass(frozen=True)
class Written:
    record: Record  # for a duplicate, the one that was there
    outcome: Outcome
    draft: Draft  # what was sent, in canonical form
    repeat: Record | None = None  # for a duplicate, the record that was not stored


def write_record(draft: Draft, *, actor: Actor) -> Written:
    (result,) = write_records([draft], actor=actor)
    if isinstance(result, Problem):
        raise result
    return result


def write_records(
    drafts: Sequence[Draft], *, actor: Actor, handed_in: datetime | None = None
) -> list[Written | Problem]:
    """Writes in order, in one transaction. A draft with a problem stores nothing and does not stop the others.

    A job gives `handed_in`, so that the withdrawals and quarantines since then apply to what it writes.
    """
    with ready_to_write(drafts, actor=actor, handed_in=handed_in) as write:
        return write()


@contextmanager
def ready_to_write(
    drafts: Sequence[Draft | Problem], *, actor: Actor, handed_in: datetime | None = None, known: Results | None = None
) -> Iterator[Callable[..., list[Written | Problem]]]:
    """`write_records` in two steps, for a caller that opens the change in between. A `Problem` is its own result.

    Given that change, the second step spares itself a savepoint, so an error there rolls all of it back.
    `is_last` says that the change reads no record afterwards, so a single one is inserted with the audit events.
    """
    actor.require(Permission.WRITE)
    if len(drafts) > settings.MAX_BATCH_RECORDS:
        raise TooLarge(f"A batch holds at most {settings.MAX_BATCH_RECORDS:,} records. Split it.", field="records")
    results: dict[int, Written | Problem] = {}
    allowed: dict[int, Draft] = {}
    for position, draft in enumerate(drafts):
        if isinstance(draft, Problem):
            results[position] = draft
            continue
        try:
            allowed[position] = authorise(draft, actor)
        except Problem as problem:
            results[position] = problem

    def write(opened: Change | None = None, *, is_last: bool = False) -> list[Written | Problem]:
        is_last = is_last or not is_in_a_change()
        if allowed:
            with going_on_with(opened) if opened else change(actor) as tx:
                meanwhile = Meanwhile(tx.workspace, handed_in, tx.now) if handed_in else None
                results.update(_write_all(tx, allowed, meanwhile, is_last))
        return [results[position] for position in range(len(drafts))]

    with worked_ahead(allowed.values(), actor.workspace, known):
        yield write


def _write_all(
    tx: Change, drafts: dict[int, Draft], meanwhile: Meanwhile | None, is_last: bool
) -> dict[int, Written | Problem]:
    grid = policy.grid(tx.workspace.write_policy)
    known = Prefetched(tx.workspace, list(drafts.values()), tx.now)
    store, runs = Store(known), InRuns(tx)
    results: dict[int, Written | Problem] = {}
    proposals: dict[int, Proposal] = {}
    for position, draft in drafts.items():
        try:
            proposal = propose(tx, draft, known, grid)
            proposals[position] = meanwhile.applied_to(proposal) if meanwhile else proposal
        except Problem as problem:
            results[position] = problem
    known.look_for([proposal.record for proposal in proposals.values()])
    for position, proposal in proposals.items():
        try:
            results[position] = written = _write(tx, proposal, known, store, grid, runs)
            runs.add(written.draft, written.record, written.outcome, written.repeat)
        except Problem as problem:
            results[position] = problem
    store.flush(later=tx.last if is_last else None)
    runs.note()

    outcomes = {at: result.outcome for at, result in results.items() if isinstance(result, Written)}
    outcomes |= {at: Outcome.REFUSED for at, result in results.items() if isinstance(result, Refused)}
    tx.writes.extend([(drafts[at].category, drafts[at].authority, outcome) for at, outcome in outcomes.items()])
    _audit(tx, store.records)
    if store.repeated:
        tx.audit("records.repeated", count=len(store.repeated), records=sorted(store.repeated))
    return results


def _write(tx: Change, proposal: Proposal, known: Prefetched, store: Store, grid: policy.Grid, runs: InRuns) -> Written:
    """Raises before it changes anything."""
    draft, record = proposal.draft, proposal.record
    check_not_forgotten(record, known)
    if ruling := known.rulings.get(record.id):
        proposal = replace(proposal, claim=replace(proposal.claim, ruling=ruling))
    near = Neighbours()
    if draft.replaces or draft.derived_from or known.is_used(record):
        store.flush()
        near = Neighbours.of(record, draft)
    target = _expected_record(tx, draft, record, near, runs)
    inputs = usable_inputs(tx.actor, record, draft.derived_from, tx.now) if draft.derived_from else []
    if inputs and (not_shown := runs.not_shown(draft, inputs)):
        raise not_recallable(not_shown)

    duplicate = near.duplicate(record, draft, tx.now)
    if duplicate and _waits_only_for_its_arm(duplicate) and not runs.is_baseline(draft):
        duplicate = None
    if duplicate and (target in (None, duplicate) or duplicate.state == State.CANDIDATE):
        counts = not (inputs or duplicate.quarantine_id or duplicate.has_ended(tx.now) or known.is_outdated(record))
        if counts and note_repeat(tx, duplicate, record, policy.decide(proposal.claim, grid).reasons):
            store.repeated.add(duplicate.id)
        _label_repeated(tx, duplicate, draft)
        return Written(duplicate, Outcome.DUPLICATE, draft, record)
    if target and record.slot is None:
        waiting = near.duplicate(record, replace(draft, replaces=None), tx.now)
        if waiting and waiting.author_id == record.author_id and propose_to_replace(tx, waiting, target):
            return Written(waiting, Outcome.DUPLICATE, draft, record)
    if near.was_corrected_away(record):
        raise Refused("This was corrected since that source said it, so it is not stored again.", code="corrected")
    if record.id in known.swept_before:
        raise Refused(
            "A retention rule deleted this after an earlier import, so it is not stored again.", code="forgotten"
        )
    if draft.import_id and known.is_used(record):
        near.look_for_earlier_imports(record, draft)
    check_dates(record)
    check_case_is_open(record, known)

    outdated = known.is_outdated(record)
    where = place(record, target.id) if target else Placement(record, [*filter(None, [near.holder])], near.successor)
    # A named record that ended before a change dated ahead begins is still its earlier version.
    replaced = list(dict.fromkeys(filter(None, [target, *where.replaced, *near.restated(record, draft, tx.now)])))
    if outdated and (replaced or where.successor):
        raise Conflict("A newer version of this source is published. Write from that one.", code="source_outdated")
    if not replaced:
        check_room(known.active_at_most[record.customer_id])
    claim = amended(
        proposal.claim,
        displaces=tuple(old.authority for old in replaced if not old.hidden_at),
        ends_verified=any(is_verified_note(old) and old not in near.same_content for old in replaced),
        not_shown=bool(replaced and runs.not_shown(draft, [old for old in replaced if not old.hidden_at])),
        quarantined=proposal.claim.quarantined or any(old.quarantine_id for old in near.same_content),
    )
    decision = policy.decide(claim, grid)

    if replaced and record.authority in TRUSTED_AUTHORITIES and not draft.import_id:
        record.metadata = shape_kept_from(record.key, replaced[0].value, replaced[0].metadata) | record.metadata
    record.sensitive = labels.in_order(record.sensitive, passed_on(replaced), *(each.sensitive for each in inputs))
    start_freshness(record, proposal.field, inputs, record.stored_at)
    record.stated_until = record.valid_until
    if outdated:
        record.stale_at, record.stale_reason = tx.now, StaleReason.SOURCE
    if decision.outcome == Outcome.ACCEPTED:
        record.state = State.ACCEPTED
        if restated := [old for old in replaced if old in near.same_content]:
            inherit_statements(tx, record, restated)
        apply_change(tx, record, replaced, where.successor)
        if tx.actor.can(Permission.REVIEW):
            note_overruled(tx, record, replaced)
        known.active_at_most[record.customer_id] += not (replaced or record.has_ended(tx.now))
    else:
        hold_for_review(record, decision, replaced[0] if replaced else None, Replacement.CHANGE)
    store.add(record, draft.derived_from)
    return Written(record, decision.outcome, draft)


def _waits_only_for_its_arm(record: Record) -> bool:
    """Then it must not hold up the same words from a run with memory."""
    return record.state == State.CANDIDATE and record.reasons == ["not_shown", "change_pending"]


def _label_repeated(tx: Change, record: Record, draft: Draft) -> None:
    """A label can decide how long a record is kept, so only a writer who could replace the record adds one."""
    is_new = not set(draft.sensitive) <= set(record.sensitive)
    if is_new and policy.may_replace(record.category, draft.authority, record.authority):
        gained = add_labels([record.id], draft.sensitive)
        record.sensitive = labels.in_order(record.sensitive, draft.sensitive)
        tx.audit("records.labelled", count=len(gained), records=sorted(gained))


def hold_for_review(record: Record, decision: policy.Decision, replaces: Record | None, replacement: str) -> None:
    record.state, record.reasons, record.priority = State.CANDIDATE, list(decision.reasons), priority(decision.reasons)
    record.replaces, record.replacement = replaces, replacement if replaces else ""


def propose_to_replace(tx: Change, candidate: Record, old: Record) -> bool:
    """For a writer who learns too late what its candidate outdates. False unless that waits, and names nothing yet."""
    if candidate.state != State.CANDIDATE or candidate.replaces_id or candidate.quarantine_id:
        return False
    outranked = not policy.may_replace(candidate.category, candidate.authority, old.authority)
    reasons = dict.fromkeys([*candidate.reasons, *["conflict"] * outranked, "change_pending"])
    hold_for_review(candidate, policy.Decision(Outcome.REVIEW, tuple(reasons)), old, Replacement.CHANGE)
    candidate.save(update_fields=["reasons", "priority", "replaces", "replacement"])
    inherit_labels(candidate, [old])
    tx.audit("record.outdating_proposed", record=old.id, customer=old.customer_id, proposal=candidate.id)
    return True


def check_not_forgotten(record: Record, known: Prefetched) -> None:
    if record.id in known.forgotten_before:
        raise Refused(
            "This was rejected or forgotten, so it is not stored again from the same source ref.", code="forgotten"
        )


def check_room(active: int) -> None:
    if active >= settings.MAX_ACTIVE_RECORDS:
        raise TooLarge(
            f"One customer, or the shared scope, holds at most {settings.MAX_ACTIVE_RECORDS:,} active records. "
            "Forget some, or add a retention policy.",
            code="too_many_records",
        )


def _expected_record(tx: Change, draft: Draft, record: Record, near: Neighbours, runs: InRuns) -> Record | None:
    """The record that the draft says it replaces, if that is still current."""
    if draft.if_absent and not draft.key:
        raise Invalid.at("if_absent", "needs a `key`.")
    if draft.if_absent and near.holder and not (near.holder.hidden_at or runs.not_shown(draft, [near.holder])):
        raise Conflict("This key already has a record. Read it, and name it in `replaces`.", code="already_exists")
    if draft.replaces is None:
        return None
    try:
        target = get_record_to_replace(tx.actor, draft.replaces)
    except NotFound:
        raise NotFound("replaces: there is no such record. It may have been deleted.", field="replaces") from None
    check_replaceable(tx, record, target)
    return target


def check_replaceable(tx: Change, record: Record, target: Record) -> None:
    if (target.customer_id, target.case, target.purpose) != (record.customer_id, record.case, record.purpose):
        raise Invalid.at("replaces", "that record has another customer, case or purpose, and scope never changes.")
    check_can_follow(record, target, tx.now)


def check_can_follow(record: Record, target: Record, now: datetime) -> None:
    if target.state != State.ACCEPTED or target.hidden_at or target.replaced_by_id or target.has_ended(now):
        raise Conflict(
            "replaces: that record is no longer current. Read the current one, and write again.",
            code="not_current",
            field="replaces",
        )
    if record.valid_until and record.valid_until <= target.valid_from:
        raise Invalid.at("valid_until", "is before the record that this replaces begins, so it cannot take its place.")


def _audit(tx: Change, records: list[Record]) -> None:
    imported = {"import_id": records[0].import_id} if records and records[0].import_id else {}
    if len(records) == 1:
        (record,) = records
        tx.audit(
            "record.written",
            record=record.id,
            customer=record.customer_id,
            state=record.state,
            reasons=record.reasons,
            replaces=record.replaces_id,
            **imported,
        )
    elif records:
        tx.audit(
            "records.written",
            count=len(records),
            candidates=sum(record.state == State.CANDIDATE for record in records),
            records=[record.id for record in records],
            customers=sorted({record.customer_id for record in records if record.customer_id}),
            **imported,
        )
