"""Approving the very preview that an operator saw, with a decision on all that is doubtful in it."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from records.actor import Actor
from records.change import Change, change
from records.customers.merged import with_merged_ids
from records.errors import Conflict, Invalid
from records.jobs import enqueue
from records.models.workspace import is_stand_in
from records.permissions import Permission
from retention.erasure.intake import audit, note_contacts, note_restriction, restrict
from retention.erasure.matching import Identifiers
from retention.erasure.places import RECORDS
from retention.erasure.preview import Preview, look_ahead, target_to_approve, whole_person
from retention.erasure.survey import Survey
from retention.erasure.target import Target
from retention.erasure.verdicts import Verdicts
from retention.models.erasure import UNAPPROVED, ErasureRequest, ErasureStatus, RequestSubject, Step
from retention.requests.identifiers import fingerprint_of, kind_of
from retention.requests.lookup import get_erasure, other_requests_for, require_status

TASK = "retention.resume_erasures"
MAX_SAME_PERSON = 100

Choices = dict[str, list[str]]  # redact, delete and same_person


def approve_erasure(
    request_id: UUID,
    digest: str,
    *,
    redact: Collection[UUID] | None = None,
    delete: Collection[UUID] | None = None,
    same_person: Collection[str] | None = None,
    survey: Survey | None = None,
    actor: Actor,
) -> ErasureRequest:
    """Starts or resumes the job, or leaves the request as it is until a second person approves the same.

    `redact` ticks doubtful mentions, `delete` names those whose record goes whole, and `same_person` the others to
    erase too. A second approver who leaves one out accepts the first one's choice.
    """
    if redact or delete or same_person:
        actor.require(Permission.HANDLE_REQUESTS)
    survey = survey or survey_for_approval(request_id, actor=actor)
    with change(actor) as tx:
        request = _approvable(request_id, actor)
        target = target_to_approve(tx.workspace, request)
        preview = look_ahead(target, survey.findings(tx, target))
        if digest != preview.digest:
            raise Conflict(
                "What this request would erase has changed since that preview. Look at it again.", code="stale_preview"
            )
        if preview.has_only_lost_ids:
            raise Conflict(
                "A restore lost this request's id. Open a request with that id: approving it answers this one too.",
                code="id_lost",
            )
        if preview.needs_officer and not actor.can(Permission.HANDLE_REQUESTS):
            raise Conflict("This request has something doubtful, so it waits for an officer.", code="undecided")
        earlier = preview.proposal
        given = {"redact": redact, "delete": delete, "same_person": same_person}
        stated = {name: sorted(set(map(str, each))) for name, each in given.items() if each is not None}
        choices = _checked(preview, earlier.get("choices", {}) | stated)
        approvals = _with_approval(tx, earlier["approvals"] if choices == earlier.get("choices") else [])
        request.approved_digest, request.proposal = digest, {"choices": choices, "approvals": approvals}
        if not request.approved_at:
            request.approvals = approvals
        if len(approvals) > 1 or not tx.workspace.require_second_approver:
            _carry_out(tx, request, preview, choices)
        save_progress(request)
        counts = {"ticked": len(choices["redact"]), "delete": len(choices["delete"])}
        audit(tx, "approved", request, approvals=len(approvals), same_person=len(choices["same_person"]), **counts)
        return request


def survey_for_approval(request_id: UUID, *, actor: Actor) -> Survey:
    """A caller that takes the lock before it approves has to make this earlier still."""
    request = _approvable(request_id, actor)
    return Survey(target_to_approve(request.workspace, request), after_preview=True)


def save_progress(request: ErasureRequest) -> None:
    request.save()
    ErasureRequest.objects.filter(answered_by=request).update(status=request.status, closed_at=request.closed_at)


def answer_other_requests(tx: Change, request: ErasureRequest) -> None:
    """Other requests for these ids would keep them after the erasure, so this one answers for them."""
    ids = [each for each in request.identifiers.get("ids", []) if not is_stand_in(each)]  # no copy is asked for one
    fingerprint = tx.workspace.customer_fingerprint
    fingerprints = list(map(fingerprint, ids))
    for other in (*other_requests_for(request, ids), *_only_by_their_contact(request)):
        if other.subjects.filter(kind=RequestSubject.Kind.ID).exclude(fingerprint__in=fingerprints).exists():
            other.identifiers["ids"] = [e for e in other.identifiers["ids"] if fingerprint(e) not in fingerprints]
            other.subjects.filter(fingerprint__in=fingerprints).delete()
        else:
            other.identifiers, other.answered_by, other.status = {}, request, request.status
        other.proposal = {}
        other.save()
        tx.audit("erasure.joined", request=other.id, answered_by=request.id)


def _only_by_their_contact(request: ErasureRequest) -> list[ErasureRequest]:
    """Requests without an id, whose address or number nobody but this request's person has any more."""
    person = Identifiers.load(request.identifiers)
    own = [fingerprint_of(request.workspace, kind_of(each), each) for each in person.own(request.contacts)]
    waiting = request.workspace.erasure_requests.filter(status__in=UNAPPROVED, subjects__fingerprint__in=own)
    return list(waiting.exclude(subjects__kind=RequestSubject.Kind.ID).exclude(id=request.id).distinct())


def _approvable(request_id: UUID, actor: Actor) -> ErasureRequest:
    actor.require(Permission.PROCESS_REQUESTS)
    request = get_erasure(actor, request_id)
    if request.status == ErasureStatus.RECEIVED:
        raise Conflict("Verify the requester's identity first.", code="not_verified")
    if not request.awaits_decision:
        require_status(request, ErasureStatus.VERIFIED)
    return request


def _checked(preview: Preview, stated: Choices) -> Choices:
    """The choices in the one form in which two approvers' can be compared."""
    doubtful = {str(each.id) for each in preview.doubtful}
    offered = {
        "redact": ({str(each.id) for each in preview.mentions}, "mentions"),
        "delete": ({str(each.id) for each in preview.mentions if each.place is RECORDS}, "mentions in records"),
        "same_person": ({each.customer for each in preview.others}, "others"),
    }
    for name, (allowed, what) in offered.items():
        if strays := set(stated.get(name, ())) - allowed:
            raise Invalid.at(name, f"{min(strays)} is not among the preview's {what}.")
    if len(stated.get("same_person", ())) > MAX_SAME_PERSON:
        raise Invalid.at("same_person", f"has more than {MAX_SAME_PERSON} items. A request is about one person.")
    for name, is_asked, question in (
        ("same_person", preview.others, "Other customers may be the same person. Say which are, or that none is."),
        ("redact", doubtful, "Some mentions are doubtful. Say which to redact, or that none is to be."),
    ):
        if is_asked and name not in stated:
            raise Conflict(question, code="undecided", field=name)
    if not (preview.target.person.ids or stated.get("same_person")):
        raise Conflict("Say which customer asked, or reject the request.", code="undecided", field="same_person")
    choices = {name: stated.get(name, []) for name in offered}
    return choices | {"redact": sorted(doubtful.intersection(choices["redact"]).difference(choices["delete"]))}


def _with_approval(tx: Change, approvals: list[dict[str, Any]]) -> list[dict[str, Any]]:
    approver = tx.actor.id and str(tx.actor.id)
    by_others = [each for each in approvals if each["id"] != approver]
    if by_others != approvals and tx.workspace.require_second_approver:
        raise Conflict("You have approved this. The workspace requires a second person.", code="second_approver_needed")
    return [*by_others, {"kind": tx.actor.kind, "id": approver, "at": tx.now.isoformat()}]


def _carry_out(tx: Change, request: ErasureRequest, preview: Preview, choices: Choices) -> None:
    doubtful = {str(each.id) for each in preview.doubtful}
    other_people = [str(each.id) for each in preview.others if each.customer not in choices["same_person"]]
    request.seen = Verdicts(tx.workspace, request).seen_after(preview.mentions)
    request.ticked = sorted({*(each for each in request.ticked if each not in doubtful), *choices["redact"]})
    request.to_redact = sorted({*request.to_redact, *(str(each.id) for each in preview.mentions)})
    request.to_delete += choices["delete"]
    request.other_people += other_people

    person, left = preview.target.person, doubtful.difference(choices["redact"], choices["delete"])
    if choices["same_person"]:
        restrict(tx, request, with_merged_ids(tx.workspace, choices["same_person"]))
        note_restriction(tx, request)
        person = whole_person(tx.workspace, request, choices["same_person"])
        if left:  # a contact that only these ids shared is now the person's own, and is redacted in any case
            left = {
                str(each.id) for each in Target(tx.workspace, request, person).mentions(sorted(left)) if each.doubts
            }
    counts = {name: len(chosen) for name, chosen in choices.items()} | {"keep": len(left)}
    request.decisions.append(counts | {"other_people": len(other_people), "approvals": request.proposal["approvals"]})
    request.identifiers, request.proposal = person.dump(), {}
    request.status, request.step = ErasureStatus.RUNNING, Step.MENTIONS
    request.approved_at = request.approved_at or tx.now
    note_contacts(request, person)
    answer_other_requests(tx, request)
    enqueue(TASK)
