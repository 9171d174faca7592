"""The review queue's other decisions on stale records."""

from collections.abc import Callable, Iterable
from uuid import UUID

from records.actions.change import change
from records.actions.correct import Correction, correct
from records.actions.review import DECISIONS_A_CHUNK, BulkDecision
from records.actor import Actor
from records.errors import Conflict, Problem
from records.models import Record
from records.queries.access import get_record_to_change
from records.queries.closure import chunks
from records.rules.permissions import Permission
from records.rules.vocabulary import Status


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
