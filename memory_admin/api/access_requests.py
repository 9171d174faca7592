"""Access requests, and links to a customer's own page."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.conf import settings
from django.urls import path

from memory_admin.accounts.links import absolute
from memory_admin.api import paging
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import Body, CustomerId, Integer, Name
from memory_admin.api.request_clock import HANDLE, PROCESS, ClockReply, RequestClock, RequestRejection, done
from memory_admin.api.shapes import Read, Reply, TextOrNull, about, one_of, optional
from memory_admin.portal.languages import page_of
from records.actor import Actor
from records.customers.details import find_customer
from records.customers.restored import claim
from records.errors import NotFound
from retention.access import portal_links, requests
from retention.models.erasure import AccessRequest, AccessStatus, PortalLink
from retention.requests.lookup import access_requests_for, get_access_request
from retention.requests.regimes import NAMED_REGIMES


class NewAccessRequest(RequestClock):
    customer: CustomerId = optional()


class AccessRequestQuery(paging.PageQuery):
    status: AccessStatus = optional()
    customer: Name = optional()
    reference: Name = optional()


class LinkOwner(Body):
    customer: CustomerId


class NewLink(LinkOwner):
    hours: Integer = about(default=portal_links.DEFAULT_HOURS, ge=1, le=portal_links.MAX_HOURS)
    regime: Annotated[str, one_of([value for value, _ in NAMED_REGIMES])] = optional(
        "Of an erasure that they ask for there."
    )
    language: Annotated[str, one_of(list(dict(settings.LANGUAGES)))] = optional("Left out, their browser chooses.")


class AccessRequestReply(ClockReply):
    status: AccessStatus
    customer: Annotated[TextOrNull, Read(lambda each: each.customer and each.customer.external_id)] = about(
        "Null once the customer is deleted."
    )
    rejection_reason: Annotated[TextOrNull, Read("why_rejected")] = about("Null for a privacy key.")


class LinkReply(Reply):
    url: str = about("Whoever has it acts as the customer.")
    expires_at: datetime


class RevokedLinksReply(Reply):
    revoked: int


def internal_id(actor: Actor, external_id: str) -> UUID:
    if customer := find_customer(actor.workspace, external_id):
        return customer.id
    raise NotFound("No customer has that id.", field="customer")


class AccessView(ApiView):
    def reply(self, done: Done, body: Fields) -> object:
        return self.show(done.live or get_access_request(self.actor, done.facts["id"]))

    def show(self, request: AccessRequest) -> Fields:
        """An officer's words may quote a memory."""
        return AccessRequestReply.of(request) | ({} if self.actor.can(HANDLE) else {"rejection_reason": None})


class AccessRequests(AccessView):
    @route(
        "List access requests",
        query=AccessRequestQuery,
        replies={200: paging.page_of(AccessRequestReply)},
        needs=PROCESS,
    )
    def get(self, query: Fields) -> Fields:
        if "customer" in query:
            claim(self.actor.workspace, query["customer"])
        lookups = {"status": "status", "customer": "customer__external_id", "reference": "external_reference"}
        wanted = {lookup: query[name] for name, lookup in lookups.items() if name in query}
        requests = access_requests_for(self.actor).filter(**wanted)
        page = paging.page(self.request, query, requests, "received_at")
        return page | {"results": list(map(self.show, page["results"]))}

    @changes("Open an access request", body=NewAccessRequest, replies={201: AccessRequestReply}, needs=PROCESS)
    def post(self, body: Fields) -> Done:
        body.setdefault("customer", None)
        return done(201, requests.open_access_request(**body, actor=self.actor))


class OneAccessRequest(AccessView):
    @route("Read an access request", replies={200: AccessRequestReply}, needs=PROCESS)
    def get(self, id: UUID) -> object:
        return self.show(get_access_request(self.actor, id))


class VerifyAccess(AccessView):
    @changes("Note that the requester's identity is verified", replies={200: AccessRequestReply}, needs=PROCESS)
    def post(self, id: UUID) -> Done:
        return done(200, requests.verify_access_request(id, actor=self.actor))


class ExtendAccess(AccessView):
    @changes("Extend an access request's due date", replies={200: AccessRequestReply}, needs=HANDLE)
    def post(self, id: UUID) -> Done:
        return done(200, requests.extend_access_request(id, actor=self.actor))


class RejectAccess(AccessView):
    @changes("Reject an access request", body=RequestRejection, replies={200: AccessRequestReply}, needs=HANDLE)
    def post(self, id: UUID, body: Fields) -> Done:
        return done(200, requests.reject_access_request(id, body["reason"], actor=self.actor))


class CompleteAccess(AccessView):
    @changes("Note that the customer has their copy", replies={200: AccessRequestReply}, needs=HANDLE)
    def post(self, id: UUID) -> Done:
        return done(200, requests.complete_access_request(id, actor=self.actor))


class Report(ApiView):
    @route("Read all that is held about the customer", replies={200: dict}, needs=HANDLE)
    def get(self, id: UUID) -> Fields:
        return requests.answer_access_request(id, actor=self.actor)


class Links(ApiView):
    @changes("Make a link to a customer's own page", body=NewLink, replies={201: LinkReply}, needs=HANDLE)
    def post(self, body: Fields) -> Done:
        customer_id = internal_id(self.actor, body["customer"])
        terms = {name: part for name, part in body.items() if name not in ("customer", "language")}
        link, _ = portal_links.issue_link(customer_id, **terms, actor=self.actor)
        return Done(201, {"id": link.id}, [customer_id], link)

    def reply(self, done: Done, body: Fields) -> Fields:
        link = done.live or PortalLink.objects.filter(pk=done.facts["id"]).first()
        if link is None:
            raise NotFound("The link that this request made has ended. Ask with a new Idempotency-Key.")
        url = absolute(self.request, page_of(portal_links.secret_of(link.id), body.get("language", "")))
        return {"url": url, "expires_at": link.expires_at}


class RevokeLinks(ApiView):
    @changes("Revoke a customer's links", body=LinkOwner, replies={200: RevokedLinksReply}, needs=HANDLE)
    def post(self, body: Fields) -> Done:
        customer_id = internal_id(self.actor, body["customer"])
        return Done(200, {"revoked": portal_links.revoke_links(customer_id, actor=self.actor)}, [customer_id])


urlpatterns = [
    path("access-requests", AccessRequests.as_view()),
    path("access-requests/<uuid:id>", OneAccessRequest.as_view()),
    path("access-requests/<uuid:id>/verify", VerifyAccess.as_view()),
    path("access-requests/<uuid:id>/extend", ExtendAccess.as_view()),
    path("access-requests/<uuid:id>/reject", RejectAccess.as_view()),
    path("access-requests/<uuid:id>/complete", CompleteAccess.as_view()),
    path("access-requests/<uuid:id>/report", Report.as_view()),
    path("customer-links", Links.as_view()),
    path("customer-links/revoke", RevokeLinks.as_view()),
]
