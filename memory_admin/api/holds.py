"""Legal holds."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.urls import path

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import Body, Boolean, CustomerId, Id, Name, Text
from memory_admin.api.shapes import Read, Reply, TextOrNull, about, optional
from records.customers.restored import claim
from records.permissions import Permission
from retention.holds import get_hold, holds_of, place_hold, release_hold

MANAGE = Permission.MANAGE_HOLDS


class NewHold(Body):
    customer: CustomerId = optional()
    record: Id = optional("Instead of `customer`.")
    reason: Text


class HoldQuery(paging.PageQuery):
    customer: Name = optional("The holds on this customer, or on one of their records.")
    released: Boolean = optional()


class HoldReply(Reply):
    id: UUID
    customer: Annotated[TextOrNull, Read("external_id")] = about("For a hold on a record, that record's customer.")
    record: Annotated[UUID | None, Read("record_id")]
    reason: str
    placed_at: datetime
    released_at: datetime | None


class HoldView(ApiView):
    def reply(self, done: Done, body: Fields) -> object:
        return get_hold(self.actor, done.facts["id"])


class Holds(HoldView):
    @route("List legal holds", query=HoldQuery, replies={200: paging.page_of(HoldReply)}, needs=MANAGE)
    def get(self, query: Fields) -> Fields:
        holds = holds_of(self.actor)
        if "customer" in query:
            holds = holds.filter(external_id=claim(self.actor.workspace, query["customer"]))
        if "released" in query:
            holds = holds.filter(released_at__isnull=not query["released"])
        return paging.page(self.request, query, holds, "placed_at")

    @changes("Place a legal hold", body=NewHold, replies={201: HoldReply}, needs=MANAGE)
    def post(self, body: Fields) -> Done:
        """Nothing under a hold is deleted or redacted. A hold does not itself stop recall."""
        hold = place_hold(body["reason"], customer=body.get("customer"), record_id=body.get("record"), actor=self.actor)
        return Done(201, {"id": hold.id})


class OneHold(ApiView):
    @route("Read a legal hold", replies={200: HoldReply}, needs=MANAGE)
    def get(self, id: UUID) -> object:
        return get_hold(self.actor, id)


class Release(HoldView):
    @changes("Release a legal hold", replies={200: HoldReply}, needs=MANAGE)
    def post(self, id: UUID) -> Done:
        """The deletions and erasures that it blocked are queued at once."""
        return Done(200, {"id": release_hold(id, actor=self.actor).id})


urlpatterns = [
    path("holds", Holds.as_view()),
    path("holds/<uuid:id>", OneHold.as_view()),
    path("holds/<uuid:id>/release", Release.as_view()),
]
