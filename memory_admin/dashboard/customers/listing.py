from typing import Any

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html

from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.tables import PlainValueColumn, Table, TextColumn, TimeColumn
from memory_admin.dashboard.templatetags import ui
from records.customers.overview import record_counts
from records.customers.search import matching
from records.filters import MAX_QUERY_LENGTH, YesNoFilter
from records.models import Customer

NUMBER = {"th": {"class": "text-end"}, "td": {"class": "text-end"}}


class CustomerFilter(filters.FilterSet):
    q = filters.CharFilter(
        method="search",
        label="Search",
        max_length=MAX_QUERY_LENGTH,
        widget=forms.TextInput({"placeholder": "Id, name in any spelling, e-mail or phone"}),
    )
    restricted = YesNoFilter(method="by_restriction", label="Restricted")

    region = ""

    def search(self, customers: QuerySet[Customer], _: str, words: str) -> QuerySet[Customer]:
        return matching(customers, words, self.region)

    def by_restriction(self, customers: QuerySet[Customer], _: str, wanted: bool) -> QuerySet[Customer]:
        return (customers.exclude if wanted else customers.filter)(restricted_at=None, paused_at=None)


class CustomerTable(Table):
    name = PlainValueColumn("Customer", empty_values=())
    external_id = TextColumn("Id", orderable=True, length=40)
    emails = tables.Column("E-mail", empty_values=())
    phones = tables.Column("Phone", empty_values=())
    active = PlainValueColumn("Active", accessor="counts__active", attrs=NUMBER)
    candidates = PlainValueColumn("To review", accessor="counts__candidates", attrs=NUMBER)
    stored = PlainValueColumn("Stored", accessor="counts__stored", attrs=NUMBER)
    created_at = TimeColumn("Known since", relative=True, orderable=True, initial_sort_descending=True)

    def render_name(self, record: Customer) -> str:
        return render_to_string("customers/cell.html", {"customer": record})

    def render_emails(self, value: list[str]) -> str:
        return _first_of(value)

    def render_phones(self, value: list[str]) -> str:
        return _first_of(value)

    def render_candidates(self, value: int, record: Customer) -> str:
        url = f"{reverse('review:index')}?customer_id={record.id}"
        return format_html('<a href="{}">{}</a>', url, ui.badge(str(value), "yellow")) if value else "—"

    def value_name(self, record: Customer) -> str:
        return record.name

    def value_emails(self, value: list[str]) -> str:
        return "; ".join(value)

    def value_phones(self, value: list[str]) -> str:
        return "; ".join(value)

    def value_candidates(self, value: int) -> int:
        return value


def _first_of(values: list[str]) -> str:
    if not values:
        return "—"
    return format_html("{}{}", ui.user_text(values[0]), f" +{len(values) - 1}" if values[1:] else "")


class CustomerList(ListPage):
    template_name = "customers/index.html"
    table_class = CustomerTable
    filterset_class = CustomerFilter
    title = "Customers"
    lead = "The people, companies and sites that records are about. A search suggests; only the id identifies."
    empty_icon = "users"
    empty_title = "No customers yet"
    empty_text = "A customer appears here with the first record about them. Connect an agent, or add a record by hand."

    def get_queryset(self) -> QuerySet[Customer]:
        return Customer.objects.filter(workspace=self.workspace).order_by("-created_at", "-id")

    def get_filterset(self, rows: QuerySet[Any]) -> CustomerFilter:
        filterset = CustomerFilter(self.request.GET, rows, request=self.request)
        filterset.region = self.workspace.phone_region
        return filterset

    def prepare_rows(self, rows: list[Any]) -> None:
        counts = record_counts(rows)
        for customer in rows:
            customer.counts = counts[customer.id]
