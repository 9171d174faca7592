"""Verifying and approving several requests at once. Each is approved as it would be alone, on its own preview."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from uuid import UUID

from records.actor import Actor
from records.change import change
from records.errors import Conflict, Problem, TooLarge
from records.permissions import Permission
from retention.erasure.approval import approve_erasure
from retention.erasure.intake import verify_identity
from retention.erasure.preview import Preview, look_ahead, target_to_approve
from retention.erasure.survey import Survey, search_for_preview
from retention.models.erasure import UNAPPROVED, ErasureRequest, ErasureStatus
from retention.requests.lookup import erasures_for, get_erasure

MAX_TOGETHER = 50  # each takes a search of the workspace


def preview_together(request_ids: Collection[UUID], *, actor: Actor) -> list[Preview]:
    """Of those that nobody has approved or rejected yet, by due date."""
    _check(request_ids, actor)
    requests = erasures_for(actor).filter(id__in=request_ids, status__in=UNAPPROVED).order_by("due_on", "id")
    targets = (target_to_approve(actor.workspace, request) for request in requests)
    return [look_ahead(target, search_for_preview(target)) for target in targets]


def approve_together(
    digests: Mapping[UUID, str], *, identity_verified: bool, actor: Actor
) -> dict[UUID, ErasureRequest | Problem]:
    """A request that is refused stays as it was, unverified too, and does not stop the rest."""
    _check(digests, actor)
    # Without the right to decide, it cannot second a choice that the list does not show.
    actor = replace(actor, permissions=actor.permissions - {Permission.HANDLE_REQUESTS})
    results: dict[UUID, ErasureRequest | Problem] = {}
    for request_id, digest in digests.items():
        try:
            results[request_id] = _approve(request_id, digest, identity_verified, actor)
        except Problem as problem:
            results[request_id] = problem
    return results


def _approve(request_id: UUID, digest: str, identity_verified: bool, actor: Actor) -> ErasureRequest:
    request = get_erasure(actor, request_id)
    if request.answered_by_id:  # the same person asked twice, and the first approval took this one along
        return request
    if request.status not in UNAPPROVED:
        raise Conflict("This request has been decided already.", code="wrong_status")
    survey = Survey(target_to_approve(actor.workspace, request), after_preview=True)
    with change(actor):
        if identity_verified and get_erasure(actor, request_id).status == ErasureStatus.RECEIVED:
            verify_identity(request_id, actor=actor)
        return approve_erasure(request_id, digest, survey=survey, actor=actor)


def _check(request_ids: Collection[UUID], actor: Actor) -> None:
    actor.require(Permission.PROCESS_REQUESTS)
    if len(request_ids) > MAX_TOGETHER:
        raise TooLarge(f"That is more than {MAX_TOGETHER} requests. Approve them in parts.")
