from django.urls import path
from rest_framework import serializers as described

from memory_admin.api import paging, strict
from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.representations import partly
from records.customers.details import MAX_DETAILS, describe_customer
from records.customers.search import search_customers
from records.filters import MAX_QUERY_LENGTH
from records.models import Customer
from records.permissions import Permission


class CustomerDetails(strict.Body):
    customer = strict.Name(help_text="Your own stable id.")
    name = strict.Text(required=False)
    aliases = strict.List(child=strict.Name(), required=False, max_length=MAX_DETAILS)
    emails = strict.List(child=strict.Name(), required=False, max_length=MAX_DETAILS)
    phones = strict.List(child=strict.Name(), required=False, max_length=MAX_DETAILS)


class CustomerQuery(paging.PageQuery):
    customer = strict.Name(required=False, help_text="Exactly this id.")
    q = strict.Text(
        required=False,
        max_length=MAX_QUERY_LENGTH,
        help_text="Part of an id, a name in any spelling, an e-mail address or a phone number.",
    )


class CustomerSerializer(described.Serializer):
    id = described.UUIDField(help_text="The internal id, by which audit events name the customer.")
    customer = described.CharField()
    name = described.CharField(allow_null=True)
    aliases = described.ListField(child=described.CharField())
    emails = described.ListField(child=described.CharField())
    phones = described.ListField(child=described.CharField())
    restricted = described.BooleanField()
    created_at = described.DateTimeField()


@partly
class DescribedCustomerSerializer(CustomerSerializer):
    """An operator gets the whole customer. Anyone else gets the parts that they sent."""


def _shown(customer: Customer) -> Fields:
    return {
        "id": customer.id,
        "customer": customer.external_id,
        "name": customer.name or None,
        "aliases": customer.aliases,
        "emails": customer.emails,
        "phones": customer.phones,
        "restricted": customer.restricted_at is not None,
        "created_at": customer.created_at,
    }


class Customers(ApiView):
    @route(
        "Find customers",
        query=CustomerQuery,
        replies={200: paging.page_of(CustomerSerializer)},
        needs=Permission.INSPECT,
    )
    def get(self, query: Fields) -> Fields:
        """Newest first. A search only suggests; the id alone identifies."""
        found = search_customers(self.actor.workspace, query.get("q", ""))
        if "customer" in query:
            found = found.filter(external_id=query["customer"])
        return paging.page(self.request, query, found, _shown)

    @route(
        "Describe a customer",
        body=CustomerDetails,
        replies={200: DescribedCustomerSerializer},
        needs=Permission.DESCRIBE_CUSTOMERS,
    )
    def put(self, body: Fields) -> Fields:
        """Sets the parts that are given and keeps the others. An erasure looks for these in other people's records."""
        parts = {name: part for name, part in body.items() if name != "customer"}
        shown = _shown(describe_customer(body["customer"], **parts, actor=self.actor))
        return shown if self.actor.can(Permission.INSPECT) else {name: shown[name] for name in ("id", *body)}


urlpatterns = [path("customers", Customers.as_view())]
