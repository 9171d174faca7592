from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.urls import path

from memory_admin.accounts.actors import actor_names
from memory_admin.api import paging
from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.inputs import Name
from memory_admin.api.shapes import Read, Reply, about
from records.customers.details import find_customer
from records.models import ActorKind
from records.permissions import Permission
from records.reads import of_customer, reads_in
from records.vocabulary import Way


class ReadQuery(paging.PageQuery):
    customer: Name


class ReadReply(Reply):
    """One look at a customer."""

    id: UUID
    at: datetime
    actor_kind: ActorKind
    actor_id: UUID | None
    actor_name: str | None = about("Of the member or the key. Null for a command on the server.")
    way: Way
    records: list[UUID] = about("Those whose content was shown. Empty for an export of everyone.")
    everyone: Annotated[bool, Read(lambda each: each.customer_id is None)] = about("An export of all customers.")


class Reads(ApiView):
    is_a_look = False

    @route(
        "List who looked at a customer",
        query=ReadQuery,
        replies={200: paging.page_of(ReadReply)},
        needs=Permission.INSPECT,
    )
    def get(self, query: Fields) -> Fields:
        """People and operator keys, newest first. Empty for a customer who is unknown or was erased."""
        workspace = self.actor.workspace
        customer, reads = find_customer(workspace, self.actor.customer_named(query["customer"])), reads_in(workspace)
        page = paging.page(self.request, query, reads.filter(of_customer(customer)) if customer else reads.none(), "at")
        names = actor_names(workspace)
        for each in page["results"]:
            each.actor_name = names.get(each.actor_id)
        return page


urlpatterns = [path("reads", Reads.as_view())]
