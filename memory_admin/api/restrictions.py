"""Restrictions on the use of a customer's records."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.urls import path

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import Body, Boolean, CustomerId, Name, Text
from memory_admin.api.shapes import Read, Reply, optional
from records.customers.restored import claim
from records.permissions import Permission
from retention.restrictions import get_restriction, lift_restriction, place_restriction, restrictions_of

RESTRICT = Permission.RESTRICT


class NewRestriction(Body):
    customer: CustomerId
    reason: Text


class RestrictionQuery(paging.PageQuery):
    customer: Name = optional()
    lifted: Boolean = optional()


class RestrictionReply(Reply):
    id: UUID
    customer: Annotated[str, Read("customer.external_id")]
    reason: str
    placed_at: datetime
    lifted_at: datetime | None


class RestrictionView(ApiView):
    def reply(self, done: Done, body: Fields) -> object:
        return get_restriction(self.actor, done.facts["id"])


class Restrictions(RestrictionView):
    @route("List restrictions", query=RestrictionQuery, replies={200: paging.page_of(RestrictionReply)}, needs=RESTRICT)
    def get(self, query: Fields) -> Fields:
        restrictions = restrictions_of(self.actor)
        if "customer" in query:
            restrictions = restrictions.filter(customer__external_id=claim(self.actor.workspace, query["customer"]))
        if "lifted" in query:
            restrictions = restrictions.filter(lifted_at__isnull=not query["lifted"])
        return paging.page(self.request, query, restrictions, "placed_at")

    @changes("Restrict a customer", body=NewRestriction, replies={201: RestrictionReply}, needs=RESTRICT)
    def post(self, body: Fields) -> Done:
        """Their records are kept from sweeps, none is recalled, and nothing new is stored."""
        placed = place_restriction(body["customer"], body["reason"], actor=self.actor)
        return Done(201, {"id": placed.id}, [placed.customer_id])


class OneRestriction(ApiView):
    @route("Read a restriction", replies={200: RestrictionReply}, needs=RESTRICT)
    def get(self, id: UUID) -> object:
        return get_restriction(self.actor, id)


class Lift(RestrictionView):
    @changes("Lift a restriction", replies={200: RestrictionReply}, needs=RESTRICT)
    def post(self, id: UUID) -> Done:
        """The customer stays restricted while another stands, or a verified erasure request."""
        lifted = lift_restriction(id, actor=self.actor)
        return Done(200, {"id": lifted.id}, [lifted.customer_id])


urlpatterns = [
    path("restrictions", Restrictions.as_view()),
    path("restrictions/<uuid:id>", OneRestriction.as_view()),
    path("restrictions/<uuid:id>/lift", Lift.as_view()),
]
