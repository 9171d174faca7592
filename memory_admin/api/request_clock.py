"""What erasure requests and access requests share: a regime, its dates, and a rejection."""

from datetime import date, datetime
from typing import Annotated, Any
from uuid import UUID

from memory_admin.api.base import Done
from memory_admin.api.inputs import Body, Boolean, Integer, Name, Text, Time
from memory_admin.api.shapes import Read, Reply, TextOrNull, optional
from records.permissions import Permission
from retention.requests.regimes import MAX_DAYS, Regime

HANDLE, PROCESS = Permission.HANDLE_REQUESTS, Permission.PROCESS_REQUESTS


class RequestClock(Body):
    regime: Regime
    days: Integer = optional("For the regime `custom`.", ge=1, le=MAX_DAYS)
    received_at: Time = optional("When the person asked; now by default.")
    identity_verified: Boolean = optional("From an operator or a privacy key only.")
    contact: Name = optional("An e-mail address or a phone number that is on file, instead of `customer`.")
    reference: Name = optional("Your own name for this request. Webhooks carry it.")


class RequestRejection(Body):
    reason: Text


class ClockReply(Reply):
    id: UUID
    reference: Annotated[TextOrNull, Read("external_reference")]
    regime: Regime
    received_at: datetime
    due_on: date
    extended_at: datetime | None
    verified_at: datetime | None
    closed_at: datetime | None


def done(status: int, request: Any) -> Done:
    return Done(status, {"id": request.id}, live=request)
