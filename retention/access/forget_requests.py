"""A customer asks to forget what they may not forget themselves. An operator grants that by forgetting the record."""

from datetime import date
from uuid import UUID

from django.db.models import QuerySet

from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict
from records.ledger.entry import Step
from records.ledger.replay import records_among, replays
from records.lookup import get_record_to_change, records_in_reach
from records.permissions import Permission
from records.vocabulary import HiddenReason
from records.writing.notes import checked_note
from retention.models.requester import ForgetRequest
from retention.requests.regimes import due_date


def ask_to_forget(record_id: UUID, regime: str, *, actor: Actor) -> ForgetRequest:
    """The record stays in use. Asking again changes nothing."""
    actor.require(Permission.HIDE)
    with change(actor) as tx:
        record = get_record_to_change(actor, record_id)
        due_on = due_date(regime, tx.now.astimezone(tx.workspace.zone).date())
        request, is_new = ForgetRequest.objects.get_or_create(
            record=record, defaults={"workspace": tx.workspace, "asked_at": tx.now, "due_on": due_on}
        )
        if is_new:
            tx.ledger("forgetting_asked", record=record.id, due_on=due_on.isoformat())
            tx.audit("record.forgetting_asked", record=record.id, customer=record.customer_id)
    return request


def undecided(actor: Actor) -> QuerySet[ForgetRequest]:
    """One whose record was forgotten under a hold is granted, though the record is still there."""
    actor.require(Permission.INSPECT)
    records = records_in_reach(actor).exclude(hidden_reason=HiddenReason.HOLD)
    asked = ForgetRequest.objects.filter(workspace=actor.workspace, declined_at=None)
    return asked.filter(record__in=records.filter(id__in=asked.values("record")))


def decline(record_id: UUID, reason: str, *, actor: Actor) -> None:
    actor.require(Permission.FORGET)
    reason = checked_note(reason, actor, required=True)
    with change(actor) as tx:
        record = get_record_to_change(actor, record_id)
        if not undecided(actor).filter(record=record).update(declined_at=tx.now, declined_by=actor.id, reason=reason):
            raise Conflict("No request to forget this record waits for a decision.", code="wrong_status")
        tx.audit("record.forgetting_declined", record=record.id, customer=record.customer_id)


@replays("forgetting_asked")
def _ask_again(tx: Change, step: Step) -> None:
    if record := records_among(tx, [step.data["record"]]).first():
        clock = {"asked_at": step.at, "due_on": date.fromisoformat(step.data["due_on"])}
        ForgetRequest.objects.get_or_create(record=record, defaults={"workspace": tx.workspace, **clock})
