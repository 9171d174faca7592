from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.urls import path
from pydantic import Field

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.inputs import WITHOUT_BLANKS, Body, CustomerId, Detail, Name, Text
from memory_admin.api.shapes import Read, Reply, TextOrNull, about, optional, partly
from records.customers.details import MAX_DETAILS, describe_customer
from records.customers.search import search_customers
from records.filters import MAX_QUERY_LENGTH
from records.permissions import Permission

Details = Annotated[list[Detail | None], Field(max_length=MAX_DETAILS), WITHOUT_BLANKS]


class CustomerDetails(Body):
    customer: CustomerId = about("Your own stable id.")
    name: Text = optional()
    aliases: Details = optional()
    emails: Details = optional()
    phones: Details = optional()


class CustomerQuery(paging.PageQuery):
    customer: Name = optional("Exactly this id.")
    q: Text = optional(
        "Part of an id, a name in any spelling, an e-mail address or a phone number.", max_length=MAX_QUERY_LENGTH
    )


class CustomerReply(Reply):
    id: UUID = about("The internal id, by which audit events name the customer.")
    customer: Annotated[str, Read("external_id")]
    name: TextOrNull
    aliases: list[str]
    emails: list[str]
    phones: list[str]
    restricted: Annotated[bool, Read("is_restricted")]
    merged_into: Annotated[str | None, Read(lambda each: each.merged_into and each.merged_into.external_id)] = about(
        "The id of the customer who has this one's records now."
    )
    created_at: datetime


class DescribedCustomerReply(partly(CustomerReply, "id")):  # type: ignore[misc]
    """An operator gets the whole customer. Anyone else gets the parts that they sent."""


class Customers(ApiView):
    @route(
        "Find customers", query=CustomerQuery, replies={200: paging.page_of(CustomerReply)}, needs=Permission.INSPECT
    )
    def get(self, query: Fields) -> Fields:
        """Newest first, or with `q` the best match first. A search only suggests; the id alone identifies."""
        found = search_customers(self.actor.workspace, query.get("q", "")).select_related("merged_into")
        if "customer" in query:
            found = found.filter(external_id=query["customer"])
        return paging.page(self.request, query, found, first=("-rank",) if query.get("q", "").strip() else ())

    @route(
        "Describe a customer",
        body=CustomerDetails,
        replies={200: DescribedCustomerReply},
        needs=Permission.DESCRIBE_CUSTOMERS,
    )
    def put(self, body: Fields) -> Fields:
        """Sets the parts that are given and keeps the others. An erasure looks for these in other people's records."""
        parts = {name: part for name, part in body.items() if name != "customer"}
        shown = CustomerReply.of(describe_customer(body["customer"], **parts, actor=self.actor))
        return shown if self.actor.can(Permission.INSPECT) else {name: shown[name] for name in ("id", *body)}


urlpatterns = [path("customers", Customers.as_view())]
