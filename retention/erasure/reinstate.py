"""Letting an erased customer return. They start empty, and what predates the erasure stays out."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict
from records.models import ErasedCustomer
from records.permissions import Permission
from retention.models.erasure import ErasureRequest, ErasureStatus
from retention.requests.lookup import get_erasure, marks_of, require_status


def reinstate(request_id: UUID, *, actor: Actor) -> ErasureRequest:
    """Accepts writes again for the ids that the request erased."""
    actor.require(Permission.HANDLE_REQUESTS)
    with change(actor) as tx:
        request = get_erasure(actor, request_id)
        require_status(request, ErasureStatus.COMPLETED)
        fingerprints = list(marks_of(request).filter(reinstated_at=None).values_list("fingerprint", flat=True))
        if not fingerprints:
            raise Conflict("This customer has been reinstated already.", code="already_reinstated")
        others = ErasureRequest.objects.filter(workspace=tx.workspace, subjects__fingerprint__in=fingerprints)
        if others.filter(closed_at=None).exists():
            raise Conflict("Another erasure request for this customer is open.", code="request_open")
        tx.ledger("reinstatement", request=request.id, fingerprints=fingerprints)
        lift_marks(tx, request.id, fingerprints, tx.now)
        return request


def lift_marks(tx: Change, request_id: UUID, fingerprints: Collection[str], at: datetime) -> None:
    marks = ErasedCustomer.objects.filter(workspace=tx.workspace, fingerprint__in=fingerprints, erased_at__lte=at)
    tx.audit("erasure.reinstated", request=request_id, ids=marks.filter(reinstated_at=None).update(reinstated_at=at))
