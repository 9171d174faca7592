"""Saying that a later record outdates an earlier one. It is a change, made after both were written.

Where it needs review, the later record stays in use. What waits in the queue is a copy of it, made from it, that names
the earlier one. The copy is never put in force: approving it ends the earlier record, and rejecting it lets both stand.
"""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict, Forbidden, Invalid, NotFound
from records.lookup import get_record_to_replace
from records.models import Derivation, Pair, Record, RunStep
from records.permissions import Permission
from records.tracing import note_step
from records.visibility import kept_from_baseline, recallable_among
from records.vocabulary import AUTHORITY_RANK, Category, Keep, Outcome, Replacement, State
from records.writing import policy
from records.writing.labelling import inherit_labels
from records.writing.replace import close, note_overruled
from records.writing.store import insert_records
from records.writing.write import hold_for_review

_COPIED = (
    *("customer", "case", "purpose", "category", "authority", "text", "content_digest", "valid_from"),
    *("source_system", "source_ref", "source_version", "source_excerpt", "sensitive", "labelled"),
)


def outdate(record_id: UUID, by: UUID, *, actor: Actor, authority: str = "") -> Outcome:
    """`authority` is that of whoever says so: by default the credential's highest."""
    actor.require(Permission.WRITE)
    actor.require(Permission.RECALL)
    authority = authority or max(actor.authorities, key=AUTHORITY_RANK.__getitem__)
    if authority not in actor.authorities:
        raise Forbidden(
            "This credential may not claim that authority.", code="authority_not_allowed", field="authority"
        )
    with change(actor) as tx:
        old = get_record_to_replace(actor, record_id)
        try:
            new = get_record_to_replace(actor, by)
        except NotFound:
            raise NotFound("by: there is no such record. It may have been deleted.", field="by") from None
        check_outdates(tx, new, old)
        decision = _decide(tx, new, old, authority)
        if decision.outcome == Outcome.ACCEPTED:
            _check_not_ruled_out(tx, new, old)
            apply_outdating(tx, new, [old])
            tx.audit("record.outdated", record=old.id, customer=old.customer_id, by=new.id)
        else:
            _propose(tx, new, old, decision)
        note_step(RunStep.Way.OUTDATE, [old.id], old.purpose, tx.now, actor=actor, outcomes=[decision.outcome])
    return decision.outcome


def scope_key(record: Record) -> tuple[UUID | None, str, str]:
    return record.customer_id, record.case, record.purpose


def age_order(record: Record) -> tuple[datetime, datetime, UUID]:
    return record.valid_from, record.created_at, record.id


def check_outdates(tx: Change, new: Record, old: Record) -> None:
    if scope_key(old) != scope_key(new):
        raise Invalid.at("by", "that record has another customer, case or purpose.", "other_scope")
    if Category.TASK_STATE in (old.category, new.category):
        raise Invalid("Task state changes only by a write under its key.", code="task_state")
    if recallable_among([old, new], tx.now) != {old.id, new.id} or old.replaced_by_id:
        raise Conflict("One of the two records is not in use now, so neither outdates the other.", code="not_current")
    if age_order(new) <= age_order(old):
        raise Invalid.at("by", "must be a later record than the one that it outdates.", "not_later")


def apply_outdating(tx: Change, new: Record, outdated: Sequence[Record]) -> None:
    for old in outdated:
        close(tx, old, new)
    if new.replaces_id is None:
        new.replaces, new.replacement = outdated[0], Replacement.CHANGE
        new.save(update_fields=["replaces", "replacement"])
    if tx.actor.can(Permission.REVIEW):
        note_overruled(tx, new, outdated)
        inherit_labels(new, outdated)
    else:  # a label can decide how long a record is kept, so a weaker record gives none to a stronger
        inherit_labels(new, [old for old in outdated if policy.may_replace(new.category, old.authority, new.authority)])


def _decide(tx: Change, new: Record, old: Record, authority: str) -> policy.Decision:
    by_operator = tx.actor.can(Permission.REVIEW)
    # An operator adds their own word to the later record's. Anyone else's claim is as weak as its weaker part.
    stronger_or_weaker = max if by_operator else min
    fields = tx.workspace.fields.filter(key=old.key).values_list("consequence", flat=True)
    claim = policy.Claim(
        category=new.category,
        authority=stronger_or_weaker([authority, new.authority], key=AUTHORITY_RANK.__getitem__),
        shared=old.customer_id is None,
        consequence=fields.first() if old.key else None,
        displaces=(old.authority,),
        not_shown=bool(kept_from_baseline(tx.actor.run, [old, new])),
        operator_correction=by_operator,
    )
    return policy.decide_outdating(claim, is_verified=old.verified)


def _proposals(new: Record, old: Record) -> list[Record]:
    found = Record.objects.filter(replaces=old, input_links__input=new, hidden_at=None)
    return [each for each in found if each.proposes_outdating]


def _check_not_ruled_out(tx: Change, new: Record, old: Record) -> None:
    if tx.actor.can(Permission.REVIEW):
        return
    was_rejected = any(each.state == State.REJECTED for each in _proposals(new, old))
    if was_rejected or Pair.objects.filter(older=old, newer=new, kept=Keep.BOTH).exists():
        raise Conflict("A reviewer decided that both records stand.", code="both_stand")


def _propose(tx: Change, new: Record, old: Record, decision: policy.Decision) -> None:
    _check_not_ruled_out(tx, new, old)
    if any(each.state == State.CANDIDATE for each in _proposals(new, old)):
        return
    proposal = Record(
        **{name: getattr(new, name) for name in _COPIED},
        workspace=tx.workspace,
        author_kind=tx.actor.kind,
        author_id=tx.actor.id,
        created_at=tx.now,
        stored_at=tx.now,
    )
    hold_for_review(proposal, decision, old, Replacement.CHANGE)
    insert_records([proposal], [Derivation(derived=proposal, input=new)])
    tx.audit("record.outdating_proposed", record=old.id, customer=old.customer_id, by=new.id, proposal=proposal.id)
