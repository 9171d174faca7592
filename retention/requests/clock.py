"""The clock of a privacy request, of either kind."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Any

from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict, Invalid
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import Workspace
from records.validation import check_choice, check_time, clean_name
from retention.models.erasure import AccessRequest, ErasureRequest
from retention.requests.regimes import MAX_DAYS, Regime, due_date, latest_reminder

CLOCK_SKEW = timedelta(days=1)


def start_clock(
    tx: Change, regime: str, days: int | None, received_at: datetime | None, reference: str = ""
) -> dict[str, Any]:
    """The columns that a new request starts with."""
    check_choice("regime", regime, Regime.values)
    check_time("received_at", received_at)
    if (regime == Regime.CUSTOM) != (days is not None):
        raise Invalid.at("days", "goes with the regime `custom`, which needs it.")
    if days is not None and not 1 <= days <= MAX_DAYS:
        raise Invalid.at("days", f"must lie between 1 and {MAX_DAYS}.")
    received_at = received_at or tx.now
    if received_at > tx.now + CLOCK_SKEW:
        raise Invalid.at("received_at", "lies in the future.")
    return {
        "workspace": tx.workspace,
        "regime": regime,
        "days": days,
        "received_at": received_at,
        "due_on": due_date(regime, received_at.astimezone(tx.workspace.zone).date(), days),
        "external_reference": clean_name("reference", reference, required=False),
        "opened_by_kind": tx.actor.kind,
        "opened_by": tx.actor.id,
    }


def extend_clock(tx: Change, request: ErasureRequest | AccessRequest) -> None:
    if request.closed_at:
        raise Conflict(f"This request is {request.status}, so it has no due date to extend.", code="request_closed")
    if request.extended_at:
        raise Conflict("This request has had its one extension.", code="already_extended")
    if request.days_left() < 0:
        raise Conflict("The due date has passed. Notice of an extension has to be given before it.", code="overdue")
    request.due_on, request.extended_at = request.extended_due_on, tx.now
    request.save(update_fields=["due_on", "extended_at"])
    tx.ledger("request_extended", request=request.id, due_on=request.due_on.isoformat())
    tx.audit(f"{request.KIND}.extended", request=request.id, due_on=request.due_on.isoformat())


@replays("request_extended")
def _extend_again(tx: Change, step: Step) -> None:
    for requests in (tx.workspace.erasure_requests, tx.workspace.access_requests):
        requests.filter(id=step.data["request"]).update(due_on=step.data["due_on"], extended_at=step.at)


def note_reminded(workspace: Workspace, requests: Iterable[ErasureRequest | AccessRequest], today: date) -> None:
    with change(Actor.system(workspace)) as tx:
        for request in requests:
            request.reminded_for = latest_reminder(request.due_on, today)
            request.save(update_fields=["reminded_for"])
            tx.audit(f"{request.KIND}.reminded", request=request.id, days_left=request.days_left(today))
