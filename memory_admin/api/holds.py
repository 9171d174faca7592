"""Legal holds."""

from uuid import UUID

from django.urls import path
from rest_framework import serializers

from memory_admin.api import paging, strict
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from records.permissions import Permission
from retention.holds import get_hold, holds_of, place_hold, release_hold
from retention.models import Hold

MANAGE = Permission.MANAGE_HOLDS


class NewHold(strict.Body):
    customer = strict.Name(required=False)
    record = strict.Id(required=False, help_text="Instead of `customer`.")
    reason = strict.Text()


class HoldQuery(paging.PageQuery):
    customer = strict.Name(required=False, help_text="The holds on this customer, or on one of their records.")
    released = strict.Boolean(required=False)


class HoldSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    customer = serializers.CharField(allow_null=True, help_text="For a hold on a record, that record's customer.")
    record = serializers.UUIDField(allow_null=True)
    reason = serializers.CharField()
    placed_at = serializers.DateTimeField()
    released_at = serializers.DateTimeField(allow_null=True)


def show_hold(hold: Hold) -> Fields:
    return {
        "id": hold.id,
        "customer": vars(hold)["external_id"],
        "record": hold.record_id,
        "reason": hold.reason,
        "placed_at": hold.placed_at,
        "released_at": hold.released_at,
    }


class HoldView(ApiView):
    def reply(self, done: Done, body: Fields) -> Fields:
        return show_hold(get_hold(self.actor, done.facts["id"]))


class Holds(HoldView):
    @route("List legal holds", query=HoldQuery, replies={200: paging.page_of(HoldSerializer)}, needs=MANAGE)
    def get(self, query: Fields) -> Fields:
        holds = holds_of(self.actor)
        if "customer" in query:
            holds = holds.filter(external_id=query["customer"])
        if "released" in query:
            holds = holds.filter(released_at__isnull=not query["released"])
        return paging.page(self.request, query, holds, show_hold, "placed_at")

    @changes("Place a legal hold", body=NewHold, replies={201: HoldSerializer}, needs=MANAGE)
    def post(self, body: Fields) -> Done:
        """Nothing under a hold is deleted or redacted. A hold does not itself stop recall."""
        hold = place_hold(body["reason"], customer=body.get("customer"), record_id=body.get("record"), actor=self.actor)
        return Done(201, {"id": hold.id})


class OneHold(ApiView):
    @route("Read a legal hold", replies={200: HoldSerializer}, needs=MANAGE)
    def get(self, id: UUID) -> Fields:
        return show_hold(get_hold(self.actor, id))


class Release(HoldView):
    @changes("Release a legal hold", replies={200: HoldSerializer}, needs=MANAGE)
    def post(self, id: UUID) -> Done:
        """The deletions and erasures that it blocked are queued at once."""
        return Done(200, {"id": release_hold(id, actor=self.actor).id})


urlpatterns = [
    path("holds", Holds.as_view()),
    path("holds/<uuid:id>", OneHold.as_view()),
    path("holds/<uuid:id>/release", Release.as_view()),
]
