from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.urls import path
from pydantic import Field

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.batch import each_on_its_own
from memory_admin.api.inputs import WITHOUT_BLANKS, Body, Boolean, CustomerId, Detail, Name, Text
from memory_admin.api.problems import ProblemReply, problem_document
from memory_admin.api.shapes import Read, Reply, TextOrNull, about, one_of, optional, partly
from records.customers.details import cleaned_details, describe_customer
from records.customers.many import Described, Description, describe_customers
from records.customers.overwriting import MAX_DETAILS
from records.customers.restored import claim
from records.customers.search import search_customers
from records.errors import Problem
from records.filters import MAX_QUERY_LENGTH
from records.permissions import Permission

Details = Annotated[list[Detail | None], Field(max_length=MAX_DETAILS), WITHOUT_BLANKS]


class CustomerDetails(Body):
    customer: CustomerId = about("Your own stable id.")
    name: Text = optional()
    aliases: Details = optional()
    emails: Details = optional()
    phones: Details = optional()


class CustomerBatch(Body):
    customers: Annotated[list[CustomerDetails], each_on_its_own("customers")]
    dry_run: Boolean = optional("Says what would happen, and stores nothing.")


class CustomerOutcomeReply(Reply):
    outcome: Annotated[str, one_of([each.value for each in Described])]


class CustomerBatchReply(Reply):
    results: list[CustomerOutcomeReply | ProblemReply] = about("An outcome or a problem for each, in order.")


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
            found = found.filter(external_id=claim(self.actor.workspace, query["customer"]))
        return paging.page(self.request, query, found, first=("-rank",) if query.get("q", "").strip() else ())

    @route(
        "Describe a customer",
        body=CustomerDetails,
        replies={200: DescribedCustomerReply},
        needs=Permission.DESCRIBE_CUSTOMERS,
    )
    def put(self, body: Fields) -> Fields:
        """Sets the parts that are given and keeps the others. An erasure looks for these in other people's records.

        An agent's key adds to what a source or an operator set. A replaced contact still finds the customer.
        """
        parts = {name: part for name, part in body.items() if name != "customer"}
        shown = CustomerReply.of(describe_customer(body["customer"], **parts, actor=self.actor))
        if self.actor.can(Permission.INSPECT):
            return shown
        sent = cleaned_details(parts)  # type: ignore[arg-type]
        return (
            {"id": shown["id"], "customer": shown["customer"]}
            | sent
            | ({"name": None} if sent.get("name") == "" else {})
        )


class ManyCustomers(ApiView):
    @route(
        "Describe many customers",
        body=CustomerBatch,
        replies={200: CustomerBatchReply},
        needs=Permission.DESCRIBE_CUSTOMERS,
    )
    def put(self, body: Fields) -> Fields:
        """As `PUT /customers` for each. One with a problem changes nothing, and does not stop the others."""
        read = [self._read(sent) for sent in body["customers"]]
        outcomes = describe_customers(read, actor=self.actor, dry_run=body.get("dry_run", False))
        return {
            "results": [
                problem_document(each) if isinstance(each, Problem) else {"outcome": each.value} for each in outcomes
            ]
        }

    def _read(self, sent: Any) -> Description | Problem:
        try:
            details: Any = CustomerDetails.parse(sent, self.actor.workspace.zone)
        except Problem as problem:
            return problem
        return Description(details.pop("customer"), details)


urlpatterns = [path("customers", Customers.as_view()), path("customers/batch", ManyCustomers.as_view())]
