"""Notices to a requester, what their copy leaves out, and their requests to forget a record."""

from datetime import date, datetime
from typing import Annotated
from uuid import UUID

from django.conf import settings
from django.urls import path

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import Body, Name, Text
from memory_admin.api.request_clock import HANDLE, RequestRejection
from memory_admin.api.shapes import Read, Reply, about, one_of
from memory_admin.portal.languages import ENGLISH
from records.permissions import Permission
from retention.access import forget_requests, withholding
from retention.requests import notices
from retention.requests.lookup import get_access_request, get_erasure


class NewRecipient(Body):
    address: Name = about("It is kept until the last notice is sent.")
    language: Annotated[str, one_of(list(dict(settings.LANGUAGES)))] = about(default=ENGLISH)


class NewWithholding(Body):
    reason: Text = about("The customer does not see it.")


class RequestIdReply(Reply):
    request: UUID


class RecordIdReply(Reply):
    record: UUID


class WithholdingReply(Reply):
    record: Annotated[UUID, Read("record_id")]
    reason: str
    created_at: datetime


class WithheldReply(Reply):
    purposes: list[str]
    records: list[UUID] = about("All that the copy leaves out.")
    by_officer: list[WithholdingReply]


class ForgetRequestReply(Reply):
    record: Annotated[UUID, Read("record_id")]
    asked_at: datetime
    due_on: date


class FactsView(ApiView):
    def reply(self, done: Done, body: Fields) -> object:
        return done.facts

    def notify(self, request: notices.Request, body: Fields) -> Done:
        notices.notify(request, body["address"], body.get("language", ENGLISH), actor=self.actor)
        return Done(200, {"request": request.id})


class ErasureNotices(FactsView):
    @changes("Notify an erasure's requester by mail", body=NewRecipient, replies={200: RequestIdReply}, needs=HANDLE)
    def post(self, id: UUID, body: Fields) -> Done:
        return self.notify(get_erasure(self.actor, id), body)


class AccessNotices(FactsView):
    @changes("Notify a copy's requester by mail", body=NewRecipient, replies={200: RequestIdReply}, needs=HANDLE)
    def post(self, id: UUID, body: Fields) -> Done:
        return self.notify(get_access_request(self.actor, id), body)


class Withheld(ApiView):
    @route("Read what an access request's copy leaves out", replies={200: WithheldReply}, needs=HANDLE)
    def get(self, id: UUID) -> Fields:
        request = get_access_request(self.actor, id)
        withheld = withholding.withheld_by(request)
        return {
            "purposes": sorted(withheld.purposes),
            "records": sorted(withheld.records),
            "by_officer": list(request.withholdings.order_by("id")),
        }


class Withhold(FactsView):
    @changes("Leave a record out of the copy", body=NewWithholding, replies={200: RecordIdReply}, needs=HANDLE)
    def post(self, id: UUID, record: UUID, body: Fields) -> Done:
        withholding.withhold(id, record, body["reason"], actor=self.actor)
        return Done(200, {"record": record})


class Include(FactsView):
    @changes("Put a withheld record back into the copy", replies={200: RecordIdReply}, needs=HANDLE)
    def post(self, id: UUID, record: UUID) -> Done:
        withholding.stop_withholding(id, record, actor=self.actor)
        return Done(200, {"record": record})


class ForgetRequests(ApiView):
    @route(
        "List the records that customers have asked to forget",
        query=paging.PageQuery,
        replies={200: paging.page_of(ForgetRequestReply)},
        needs=Permission.INSPECT,
    )
    def get(self, query: Fields) -> Fields:
        return paging.page(self.request, query, forget_requests.undecided(self.actor), "asked_at")


class DeclineForgetting(FactsView):
    @changes(
        "Decline a customer's request to forget a record",
        body=RequestRejection,
        replies={200: RecordIdReply},
        needs=Permission.FORGET,
    )
    def post(self, record: UUID, body: Fields) -> Done:
        forget_requests.decline(record, body["reason"], actor=self.actor)
        return Done(200, {"record": record})


urlpatterns = [
    path("erasures/<uuid:id>/notify", ErasureNotices.as_view()),
    path("access-requests/<uuid:id>/notify", AccessNotices.as_view()),
    path("access-requests/<uuid:id>/withheld", Withheld.as_view()),
    path("access-requests/<uuid:id>/records/<uuid:record>/withhold", Withhold.as_view()),
    path("access-requests/<uuid:id>/records/<uuid:record>/include", Include.as_view()),
    path("forget-requests", ForgetRequests.as_view()),
    path("forget-requests/<uuid:record>/decline", DeclineForgetting.as_view()),
]
