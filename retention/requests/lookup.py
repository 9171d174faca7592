"""Privacy requests, as far as an actor may see them."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from records.actor import Actor
from records.errors import Conflict, NotFound
from records.models import ActorKind, ErasedCustomer, Workspace
from records.permissions import Permission
from retention.models.erasure import UNAPPROVED, AccessRequest, ErasureRequest, RequestSubject
from retention.requests.identifiers import fingerprint_of, kind_of
from retention.requests.regimes import REMINDER_DAYS, Regime, latest_reminder

LOST_REASON = "Rejected again from the ledger after a restore. The reason was lost."


def erasures_for(actor: Actor) -> QuerySet[ErasureRequest]:
    """Operators and privacy keys see all. Another key sees those that it opened; a token or a customer, theirs."""
    requests = ErasureRequest.objects.filter(workspace=actor.workspace).select_related("workspace", "answered_by")
    if actor.can(Permission.INSPECT) or actor.can(Permission.PROCESS_REQUESTS):
        return requests
    actor.require(Permission.OPEN_ERASURE)
    if actor.customer:
        return requests.filter(id__in=RequestSubject.objects.filter(customer=actor.customer).values("request"))
    return requests.filter(opened_by=actor.id)


def get_erasure(actor: Actor, request_id: UUID) -> ErasureRequest:
    if request := erasures_for(actor).filter(id=request_id).first():
        return request
    raise NotFound("There is no such erasure request.")


def access_requests_for(actor: Actor) -> QuerySet[AccessRequest]:
    if not actor.can(Permission.INSPECT):
        actor.require(Permission.PROCESS_REQUESTS)
    return AccessRequest.objects.filter(workspace=actor.workspace).select_related("workspace", "customer")


def get_access_request(actor: Actor, request_id: UUID) -> AccessRequest:
    if request := access_requests_for(actor).filter(id=request_id).first():
        return request
    raise NotFound("There is no such access request.")


def naming(workspace: Workspace, term: str) -> Q:
    """The erasure requests for an id, e-mail address or phone number, also once erased; or with that reference."""
    term = term.strip()
    fingerprints = {term.lower(), *(fingerprint_of(workspace, kind, term) for kind in ("id", kind_of(term)))}
    return Q(id__in=RequestSubject.objects.filter(fingerprint__in=fingerprints).values("request")) | referenced(term)


def referenced(term: str) -> Q:
    """By the short name that pages show, or by the opener's own."""
    is_reference = re.fullmatch(r"[0-9a-fA-F]{8}|[0-9a-fA-F-]{36}", term)
    ours = Q(id__iendswith=term[-8:].lower()) if is_reference else Q(id=None)
    return ours | Q(external_reference=term) if term else ours


def search_requests(workspace: Workspace, term: str) -> QuerySet[ErasureRequest]:
    return ErasureRequest.objects.filter(naming(workspace, term), workspace=workspace).order_by("-received_at")


def for_ids(workspace: Workspace, external_ids: Iterable[str]) -> QuerySet[ErasureRequest]:
    """The open erasure requests that name any of these customer ids."""
    subjects = RequestSubject.objects.filter(fingerprint__in=map(workspace.customer_fingerprint, external_ids))
    return ErasureRequest.objects.filter(workspace=workspace, closed_at=None, id__in=subjects.values("request"))


def restricting(workspace: Workspace, external_ids: Iterable[str]) -> QuerySet[ErasureRequest]:
    """The requests because of which any of these customers is restricted."""
    return for_ids(workspace, external_ids).exclude(verified_at=None)


def restricted_fingerprints(workspace: Workspace) -> QuerySet[Any]:
    """Of all who are restricted because of a request."""
    standing = workspace.erasure_requests.filter(closed_at=None).exclude(verified_at=None)
    return RequestSubject.objects.filter(request__in=standing).values("fingerprint")


def other_requests_for(request: ErasureRequest, external_ids: Iterable[str]) -> list[ErasureRequest]:
    """Other requests for any of the same ids that nobody has approved."""
    return list(for_ids(request.workspace, external_ids).filter(status__in=UNAPPROVED).exclude(id=request.id))


def open_by_due_date(workspace: Workspace, limit: int = 5) -> list[ErasureRequest | AccessRequest]:
    """The open requests of both kinds that are due first."""
    found: list[ErasureRequest | AccessRequest] = []
    for model in (ErasureRequest, AccessRequest):
        requests = model.objects.filter(workspace=workspace, closed_at=None).select_related("workspace")
        found += requests.prefetch_related(model.PERSON).order_by("due_on", "id")[:limit]
    return sorted(found, key=lambda request: request.due_on)[:limit]


def awaiting_reminder(workspace: Workspace, today: date) -> list[ErasureRequest | AccessRequest]:
    near = Q(workspace=workspace, closed_at=None, due_on__lte=today + timedelta(days=max(REMINDER_DAYS)))
    requests: list[ErasureRequest | AccessRequest] = [
        *ErasureRequest.objects.filter(near),
        *AccessRequest.objects.filter(near),
    ]
    due = (each for each in requests if each.reminded_for != latest_reminder(each.due_on, today))
    return sorted(due, key=lambda request: request.due_on)


def next_to_approve(request: ErasureRequest) -> ErasureRequest | None:
    waiting = ErasureRequest.objects.filter(workspace=request.workspace, closed_at=None, status__in=UNAPPROVED)
    return waiting.exclude(id=request.id).order_by("due_on", "id").first()


def usual_regime(workspace: Workspace) -> str:
    """The law of the latest request that a member opened, which is likely to be that of the next."""
    requests = ErasureRequest.objects.filter(workspace=workspace, days=None, opened_by_kind=ActorKind.USER).order_by(
        "-id"
    )
    return requests.values_list("regime", flat=True).first() or Regime.GDPR


def count_open(workspace: Workspace, due_before: date = date.max) -> int:
    return sum(
        model.objects.filter(workspace=workspace, closed_at=None, due_on__lt=due_before).count()
        for model in (ErasureRequest, AccessRequest)
    )


def marks_of(request: ErasureRequest) -> QuerySet[ErasedCustomer]:
    """The marks that refuse writes for the request's ids."""
    ids = request.subjects.filter(kind=RequestSubject.Kind.ID).values("fingerprint")
    return ErasedCustomer.objects.filter(workspace=request.workspace, fingerprint__in=ids)


def require_status(request: ErasureRequest | AccessRequest, *statuses: str) -> None:
    if request.status not in statuses:
        needed = " or ".join(statuses)
        raise Conflict(f"This request is {request.status}; that needs it to be {needed}.", code="wrong_status")
