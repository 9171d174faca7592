"""The read log: who looked at which customer."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from memory_admin.accounts.session import seat_of
from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.tables import ActorColumn, PlainValueColumn, Table, TimeColumn
from memory_admin.dashboard.templatetags import ui
from records.filters import TimeFilter
from records.models import Customer, Read, Workspace
from records.normal_forms import normalise
from records.reads import of_customer, reads_in
from records.vocabulary import Way

MOST_LINKED = 3


class ReadTable(Table):
    at = TimeColumn("When")
    actor_id = ActorColumn("Who", kind="actor_kind", attrs={"td": {"class": "name-cell"}})
    way = tables.Column("What", attrs={"td": {"class": "fw-medium text-nowrap"}})
    customer = tables.Column("Customer", empty_values=(), attrs={"td": {"class": "name-cell"}})
    records = PlainValueColumn("Records read", empty_values=())

    def render_customer(self, record: Any) -> str:
        if not record.customer:
            return "Since deleted" if record.customer_id else "Everyone"
        url = reverse("customers:detail", args=[record.customer_id])
        return format_html('<a href="{}">{}</a>', url, ui.user_text(record.customer.display_name))

    def value_customer(self, record: Any) -> str:
        return record.customer.external_id if record.customer else self.render_customer(record)

    def render_records(self, record: Read) -> str:
        ids = record.records
        if not 0 < len(ids) <= MOST_LINKED:
            return f"{len(ids):,} records" if ids else "None" if record.customer_id else "All"
        links = ((reverse("records:detail", args=[each]), each.hex[-8:]) for each in ids)
        return format_html_join(", ", '<a class="font-monospace small" href="{}">{}</a>', links)

    def value_records(self, record: Read) -> str:
        return " ".join(map(str, record.records))


class ReadFilter(filters.FilterSet):
    customer = filters.CharFilter(method="about", label="Customer id")
    customer_id = filters.UUIDFilter(method="about", widget=forms.HiddenInput, label="Customer")
    actor = filters.ChoiceFilter("actor_id", label="Who", empty_label="Anyone")
    way = filters.ChoiceFilter(choices=Way.choices, label="What", empty_label="Any")
    since = TimeFilter("at", "gte", label="From")
    before = TimeFilter("at", "lt", label="Before")

    def __init__(self, *args: Any, workspace: Workspace, names: Mapping[UUID, str]) -> None:
        super().__init__(*args)
        self.workspace = workspace
        self.filters["actor"].extra["choices"] = sorted(names.items(), key=lambda each: each[1].casefold())

    def about(self, reads: QuerySet[Read], name: str, given: Any) -> QuerySet[Read]:
        named = {"id": given} if name == "customer_id" else {"external_id": normalise("NFC", given)}
        customer = Customer.objects.filter(workspace=self.workspace, **named).first()
        return reads.filter(of_customer(customer)) if customer else reads.none()


class ReadLog(ListPage):
    template_name = "audit/reads.html"
    title = "Read log"
    lead = "Which person or operator key looked at which customer. What agents got is on each record's page."
    table_class = ReadTable
    empty_icon, empty_title = "eye", "Nobody has looked yet"
    empty_text = "Opening a customer or a record, revealing, exporting and an operator key's reads appear here."

    def get_queryset(self) -> QuerySet[Read]:
        return reads_in(self.workspace)

    def get_filterset(self, rows: QuerySet[Read]) -> ReadFilter:
        seat = seat_of(self.request)
        assert seat
        return ReadFilter(self.request.GET, rows, workspace=self.workspace, names=seat.names)

    def prepare_rows(self, rows: list[Any]) -> None:
        # With an id that matches nothing, the queries are the same for every page.
        wanted = {UUID(int=0), *(each.customer_id for each in rows if each.customer_id)}
        customers = Customer.objects.only("external_id", "name").in_bulk(wanted)
        for each in rows:
            each.customer = customers.get(each.customer_id)
