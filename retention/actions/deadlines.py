"""The clock of a privacy request, of either kind."""

from datetime import datetime, timedelta
from typing import Any

from records.actions.change import Change
from records.errors import Conflict, Invalid
from records.rules.inputs import check_choice, check_time
from retention.models.erasure import AccessRequest, ErasureRequest
from retention.rules.deadlines import MAX_DAYS, Regime, due_date

CLOCK_SKEW = timedelta(days=1)


def start_clock(tx: Change, regime: str, days: int | None, received_at: datetime | None) -> dict[str, Any]:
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
    received_on = request.received_at.astimezone(tx.workspace.zone).date()
    request.due_on = due_date(request.regime, received_on, request.days, extended=True)
    request.extended_at = tx.now
    request.save(update_fields=["due_on", "extended_at"])
    tx.audit(f"{request.KIND}.extended", request=request.id, due_on=request.due_on.isoformat())
