"""A customer's request to see all that is held about them."""

from datetime import datetime
from typing import Any
from uuid import UUID

from records.actor import Actor
from records.change import Change, change
from records.customers.details import find_customer
from records.errors import Conflict, Invalid, Refused
from records.ledger.entry import Step
from records.ledger.replay import as_decided, replays
from records.models import ActorKind, Customer
from records.permissions import Permission
from records.reads import log_read
from records.validation import clean_name
from records.vocabulary import Way
from records.writing.notes import checked_note
from retention.access.report import access_report_of
from retention.connectors.announcements import announce_outcome
from retention.erasure.people import near_matches, who_wrote_from
from retention.models.erasure import AccessRequest, AccessStatus
from retention.requests.clock import extend_clock, start_clock
from retention.requests.lookup import LOST_REASON, get_access_request, require_status


def open_access_request(
    customer: str | None,
    regime: str,
    *,
    days: int | None = None,
    received_at: datetime | None = None,
    reference: str = "",
    contact: str | None = None,
    identity_verified: bool = False,
    actor: Actor,
) -> AccessRequest:
    """A system that sends its open request again, with the same `reference`, has the same one."""
    actor.require(Permission.PROCESS_REQUESTS)
    with change(actor) as tx:
        clock = start_clock(tx, regime, days, received_at, reference)
        known = _requester(actor, customer, contact)
        same = {name: clock[name] for name in ("opened_by", "regime", "external_reference")}
        request = AccessRequest.objects.filter(customer=known, closed_at=None, **same).first() if reference else None
        if request is None:
            request = AccessRequest.objects.create(customer=known, **clock)
            _audit(tx, "opened", request, regime=regime, due_on=request.due_on.isoformat())
        is_due = identity_verified and not request.verified_at
        return verify_access_request(request.id, actor=actor) if is_due else request


def verify_access_request(request_id: UUID, *, actor: Actor) -> AccessRequest:
    actor.require(Permission.PROCESS_REQUESTS)
    with change(actor) as tx:
        request = get_access_request(actor, request_id)
        require_status(request, AccessStatus.RECEIVED)
        request.status, request.verified_at, request.verified_by = AccessStatus.VERIFIED, tx.now, actor.id
        request.save()
        _audit(tx, "verified", request)
        return request


def extend_access_request(request_id: UUID, *, actor: Actor) -> AccessRequest:
    actor.require(Permission.HANDLE_REQUESTS)
    with change(actor) as tx:
        request = get_access_request(actor, request_id)
        extend_clock(tx, request)
        return request


def complete_access_request(request_id: UUID, *, actor: Actor) -> AccessRequest:
    """An operator's word that the customer has their copy."""
    actor.require(Permission.HANDLE_REQUESTS)
    with change(actor) as tx:
        request = get_access_request(actor, request_id)
        require_status(request, AccessStatus.VERIFIED)
        return _close(tx, request, AccessStatus.COMPLETED)


def reject_access_request(request_id: UUID, reason: str, *, actor: Actor) -> AccessRequest:
    actor.require(Permission.HANDLE_REQUESTS)
    reason = checked_note(reason, actor, required=True)
    with change(actor) as tx:
        request = get_access_request(actor, request_id)
        require_status(request, AccessStatus.RECEIVED, AccessStatus.VERIFIED)
        request.rejection_reason = reason
        return _close(tx, request, AccessStatus.REJECTED)


def answer_access_request(request_id: UUID, *, actor: Actor) -> dict[str, Any]:
    """The customer's copy. It is made anew each time and never stored, so it is not one more copy to erase."""
    actor.require(Permission.HANDLE_REQUESTS)
    request = get_access_request(actor, request_id)
    if request.status == AccessStatus.RECEIVED:
        raise Conflict("Verify the requester's identity first.", code="not_verified")
    require_status(request, AccessStatus.VERIFIED, AccessStatus.COMPLETED)
    if request.customer is None:
        raise Conflict("This customer has been deleted, so nothing is held about them.", code="customer_deleted")
    return disclose(request.customer, actor=actor, request_id=request.id)


def disclose(customer: Customer, *, actor: Actor, request_id: UUID | None = None) -> dict[str, Any]:
    if (actor.kind, actor.customer) != (ActorKind.CUSTOMER, customer):
        actor.require(Permission.HANDLE_REQUESTS)
        actor.require_every_purpose()
    report = access_report_of(customer, request_id)
    with change(actor) as tx:
        tx.audit("access.disclosed", customer=customer.id, request=request_id, records=len(report["records"]))
        if actor.kind != ActorKind.CUSTOMER:
            log_read(
                Way.REPORT, {UUID(each["id"]): customer.id for each in report["records"]}, [customer.id], actor=actor
            )
    return report


def _requester(actor: Actor, customer: str | None, contact: str | None) -> Customer:
    if contact is not None:
        if customer is not None:
            raise Invalid.at("contact", "goes instead of `customer`, not with it.")
        found = who_wrote_from(actor.workspace, clean_name("contact", contact))
        if len(found) > 1:  # a guess could give one person another's data
            raise Conflict(
                "Several customers have that address or number. Open a request for each id that is the requester's.",
                code="several_customers",
                field="contact",
                customers=[each.external_id for each in found],
            )
        return found[0]
    customer = actor.customer_named(customer)
    if known := find_customer(actor.workspace, customer):
        return known
    near = near_matches(actor.workspace, customer) if actor.can(Permission.HANDLE_REQUESTS) else []
    detail = f"No customer has the id “{customer}”, so nothing is held under it."
    raise Refused(detail, code="unknown_customer", field="customer", near_matches=near)


def _close(tx: Change, request: AccessRequest, status: AccessStatus) -> AccessRequest:
    request.status, request.closed_at, request.closed_by = status, tx.now, tx.actor.id
    request.save()
    verified = {"verified_at": request.verified_at, "verified_by": request.verified_by}
    tx.ledger("access_closed", request=request.id, status=status.value, by=tx.actor.id, **verified)
    _audit(tx, status, request)
    announce_outcome(tx, request)
    return request


@replays("access_closed")
def _close_again(tx: Change, step: Step) -> None:
    for request in tx.workspace.access_requests.filter(id=step.data["request"], closed_at=None):
        status = AccessStatus(step.data["status"])
        request.rejection_reason = LOST_REASON if status == AccessStatus.REJECTED else ""
        request.verified_at, request.verified_by = step.data["verified_at"], step.data["verified_by"]
        with as_decided(tx, step) as then:
            _close(then, request, status)


def _audit(tx: Change, what: str, request: AccessRequest, **details: Any) -> None:
    tx.audit(f"access.{what}", customer=request.customer_id, request=request.id, **details)
