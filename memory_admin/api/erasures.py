"""Erasure requests, from opening to reinstating."""

from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path
from pydantic import Field

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import NOT_EMPTY, WITHOUT_BLANKS, Body, Boolean, CustomerId, Detail, Id, Name, Text
from memory_admin.api.request_clock import HANDLE, PROCESS, ClockReply, RequestClock, RequestRejection, done
from memory_admin.api.shapes import Read, Reply, TextOrNull, about, optional
from records.actor import Actor
from records.errors import Invalid, Problem
from records.permissions import Permission
from retention.connectors.status import copies_of
from retention.erasure import intake, job
from retention.erasure.approval import MAX_SAME_PERSON, approve_erasure, survey_for_approval
from retention.erasure.others import still_on_file
from retention.erasure.reinstate import reinstate
from retention.erasure.survey import Survey
from retention.models.connector import CopyErasure
from retention.models.erasure import ErasureRequest, ErasureStatus, Step
from retention.requests.lookup import erasures_for, get_erasure, naming


class NewErasure(RequestClock):
    customer: CustomerId = optional()
    customers: Annotated[list[CustomerId], NOT_EMPTY] = optional(
        "One person's several ids, instead of `customer`.", max_length=intake.MAX_IDENTIFIERS
    )
    contacts: Annotated[list[Detail | None], Field(max_length=intake.MAX_IDENTIFIERS), WITHOUT_BLANKS] = optional(
        "From an operator or a privacy key: the e-mail addresses and phone numbers that the person wrote in with."
    )
    insist: Boolean = optional("From the same: accept an id that matches no customer here.")


class ErasureApproval(Body):
    digest: Text = about("The preview's.")
    redact: list[Id] = optional("Doubtful mentions to redact. Needed, even if empty, if there are any.", fail_fast=True)
    delete: list[Id] = optional("Mentions whose record goes whole.", fail_fast=True)
    same_person: list[CustomerId] = optional(
        "Those of `others` to erase too. Needed, even if empty, if there are any.", max_length=MAX_SAME_PERSON
    )


class ErasureQuery(paging.PageQuery):
    status: ErasureStatus = optional()
    q: Name = optional("An id, e-mail address or phone number, also once it is erased; or a `reference`.")


class ErasureReply(ClockReply):
    status: ErasureStatus
    approved_at: Annotated[datetime | None, Read("carried_out_by.approved_at")]
    approvals: Annotated[int, Read(lambda request: len(request.carried_out_by.approvals))] = about(
        "A workspace may require two."
    )
    step: Annotated[Step | None, Read(lambda request: request.carried_out_by.step or None)] = about(
        "What the job does next."
    )
    customers: list[str] = optional("For operators and privacy keys, until the check passes.")
    rejection_reason: TextOrNull = optional("For operators.")
    still_on_file: list[str] = optional("In a search: the customers who still have that address or number.")


class CopyProgressReply(Reply):
    name: Annotated[str, Read("connector")]
    status: CopyErasure.Status
    detail: Annotated[str, Read("summary")]
    retry_at: datetime | None


class ErasureProgressReply(ErasureReply):
    copies: list[CopyProgressReply] = optional("For operators and privacy keys.")


def show_erasure(request: ErasureRequest, actor: Actor) -> Fields:
    shown = ErasureReply.of(request)
    if actor.can(PROCESS):
        shown["customers"] = request.identifiers.get("ids", [])
    if actor.can(Permission.INSPECT):  # an officer's words may quote a memory
        shown["rejection_reason"] = request.rejection_reason
    return shown


class ErasureView(ApiView):
    def reply(self, done: Done, body: Fields) -> Fields:
        return show_erasure(done.live or get_erasure(self.actor, done.facts["id"]), self.actor)


class Erasures(ErasureView):
    @route("List erasure requests", query=ErasureQuery, replies={200: paging.page_of(ErasureReply)}, needs=PROCESS)
    def get(self, query: Fields) -> Fields:
        requests: QuerySet[ErasureRequest] = erasures_for(self.actor)
        if "status" in query:
            requests = requests.filter(status=query["status"])
        if "q" in query:
            requests = requests.filter(naming(self.actor.workspace, query["q"]))
        page = paging.page(self.request, query, requests, "received_at")
        note = {"still_on_file": still_on_file(self.actor.workspace, query["q"], requests)} if "q" in query else {}
        return page | {"results": [show_erasure(each, self.actor) | note for each in page["results"]]}

    @changes("Open an erasure request", body=NewErasure, replies={201: ErasureReply}, needs=Permission.OPEN_ERASURE)
    def post(self, body: Fields) -> Done:
        """Nothing is erased until the requester's identity is verified and the preview approved."""
        options = {name: value for name, value in body.items() if name not in ("customer", "customers")}
        if "customer" in body and "customers" in body:
            raise Invalid.at("customers", "goes instead of `customer`, not with it.")
        customers = [body["customer"]] if "customer" in body else body.get("customers", [])
        return done(201, intake.open_erasure(customers, actor=self.actor, **options))


class OneErasure(ApiView):
    @route("Read an erasure request", replies={200: ErasureProgressReply}, needs=Permission.OPEN_ERASURE)
    def get(self, id: UUID) -> Fields:
        request = get_erasure(self.actor, id)
        shown = show_erasure(request, self.actor)
        if self.actor.can(PROCESS):
            shown["copies"] = list(copies_of(request.carried_out_by.id))
        return shown


class Verify(ErasureView):
    @changes("Note that the requester's identity is verified", replies={200: ErasureReply}, needs=PROCESS)
    def post(self, id: UUID) -> Done:
        """From here nothing of the customer's is recalled, and nothing new is stored."""
        return done(200, intake.verify_identity(id, actor=self.actor))


class Extend(ErasureView):
    @changes("Extend an erasure's due date", replies={200: ErasureReply}, needs=HANDLE)
    def post(self, id: UUID) -> Done:
        return done(200, intake.extend_erasure(id, actor=self.actor))


class Reject(ErasureView):
    @changes("Reject an erasure request", body=RequestRejection, replies={200: ErasureReply}, needs=HANDLE)
    def post(self, id: UUID, body: Fields) -> Done:
        return done(200, intake.reject_erasure(id, body["reason"], actor=self.actor))


class Approve(ErasureView):
    survey: Survey | None = None

    def prepared(self, body: Fields) -> AbstractContextManager[None]:
        with suppress(Problem):  # the approval raises it again, unless this is a repeat
            self.survey = survey_for_approval(self.kwargs["id"], actor=self.actor)
        return nullcontext()

    @changes("Approve an erasure's preview", body=ErasureApproval, replies={202: ErasureReply}, needs=PROCESS)
    def post(self, id: UUID, body: Fields) -> Done:
        """The request stays as it is if the workspace requires a second approver. 409 `undecided` asks for a list."""
        return done(202, approve_erasure(id, **body, survey=self.survey, actor=self.actor))


class ConfirmCopy(ErasureView):
    @changes("Confirm that an outside copy was erased by hand", replies={200: ErasureReply}, needs=HANDLE)
    def post(self, id: UUID, name: str) -> Done:
        job.confirm_copy(id, name, actor=self.actor)
        return Done(200, {"id": id})


class RetryCopies(ErasureView):
    @changes("Try the failing outside copies again now", replies={202: ErasureReply}, needs=HANDLE)
    def post(self, id: UUID) -> Done:
        job.retry_copies(id, actor=self.actor)
        return Done(202, {"id": id})


class Reinstate(ErasureView):
    @changes("Reinstate an erased customer", replies={200: ErasureReply}, needs=HANDLE)
    def post(self, id: UUID) -> Done:
        """Writes for the request's ids are accepted again. What predates the erasure stays out."""
        return done(200, reinstate(id, actor=self.actor))


urlpatterns = [
    path("erasures", Erasures.as_view()),
    path("erasures/<uuid:id>", OneErasure.as_view()),
    path("erasures/<uuid:id>/verify", Verify.as_view()),
    path("erasures/<uuid:id>/extend", Extend.as_view()),
    path("erasures/<uuid:id>/reject", Reject.as_view()),
    path("erasures/<uuid:id>/approve", Approve.as_view()),
    path("erasures/<uuid:id>/copies/retry", RetryCopies.as_view()),
    path("erasures/<uuid:id>/copies/<slug:name>/confirm", ConfirmCopy.as_view()),
    path("erasures/<uuid:id>/reinstate", Reinstate.as_view()),
]
