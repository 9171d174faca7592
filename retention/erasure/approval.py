"""Approving the very preview that an operator saw."""

from collections.abc import Collection
from uuid import UUID

from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict, Invalid
from records.jobs import enqueue
from records.permissions import Permission
from retention.erasure.intake import audit, note_contacts
from retention.erasure.preview import look_ahead
from retention.models.erasure import ErasureRequest, ErasureStatus, Step
from retention.requests.lookup import get_erasure, other_requests_for, require_status

TASK = "retention.resume_erasures"


def approve_erasure(
    request_id: UUID, digest: str, *, redact: Collection[UUID] | None = None, actor: Actor
) -> ErasureRequest:
    """Starts the job, or leaves the request `verified` until a second person approves the same.

    `redact` ticks doubtful mentions. A second approver who leaves it out accepts the first one's ticks.
    """
    actor.require(Permission.HANDLE_REQUESTS)
    with change(actor) as tx:
        request = get_erasure(actor, request_id)
        if request.status == ErasureStatus.RECEIVED:
            raise Conflict("Verify the requester's identity first.", code="not_verified")
        require_status(request, ErasureStatus.VERIFIED)
        preview = look_ahead(tx.workspace, request)
        if digest != preview.digest:
            raise Conflict(
                "What this request would erase has changed since that preview. Look at it again.", code="stale_preview"
            )
        if strays := set(redact or ()) - {each.id for each in preview.mentions}:
            raise Invalid.at("redact", f"{min(strays)} is not among the preview's mentions.")
        ticked = None if redact is None else [str(m.id) for m in preview.mentions if m.doubts and m.id in redact]
        _add_approval(tx, request, digest, ticked)
        if len(request.approvals) > 1 or not tx.workspace.require_second_approver:
            request.status, request.step, request.approved_at = ErasureStatus.RUNNING, Step.MENTIONS, tx.now
            request.identifiers = preview.target.person.dump()
            request.to_redact = [str(m.id) for m in preview.mentions if m.certain or str(m.id) in request.ticked]
            note_contacts(request, preview.target.person)
            answer_other_requests(tx, request)
            enqueue(TASK)
        request.save()
        audit(tx, "approved", request, approvals=len(request.approvals), ticked=len(request.ticked))
        return request


def answer_other_requests(tx: Change, request: ErasureRequest) -> None:
    """Other requests for these ids would keep them after the erasure, so this one answers for them."""
    ids = request.identifiers.get("ids", [])
    for other in other_requests_for(request, ids):
        if others := [each for each in other.identifiers["ids"] if each not in ids]:
            other.identifiers["ids"] = others
            other.subjects.filter(fingerprint__in=map(tx.workspace.customer_fingerprint, ids)).delete()
        else:
            other.identifiers, other.answered_by, other.status = {}, request, request.status
        other.save()
        tx.audit("erasure.joined", request=other.id, answered_by=request.id)


def _add_approval(tx: Change, request: ErasureRequest, digest: str, ticked: list[str] | None) -> None:
    approver = {"kind": tx.actor.kind, "id": tx.actor.id and str(tx.actor.id)}
    agrees = request.approved_digest == digest and ticked in (None, request.ticked)
    if not agrees:
        request.approvals, request.approved_digest, request.ticked = [], digest, ticked or []
    if any(each["id"] == approver["id"] for each in request.approvals) and tx.workspace.require_second_approver:
        raise Conflict("You have approved this. The workspace requires a second person.", code="second_approver_needed")
    request.approvals.append(approver | {"at": tx.now.isoformat()})
