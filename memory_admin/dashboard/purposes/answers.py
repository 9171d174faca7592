"""Every customer's consents and objections."""

from typing import Any

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.db.models import QuerySet
from django.utils.html import format_html

from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.tables import ActorColumn, CustomerColumn, Table, TextColumn, TimeColumn
from memory_admin.dashboard.templatetags import ui
from records.customers.search import search_customers
from records.filters import MAX_QUERY_LENGTH, NameFilter, YesNoFilter
from records.models import Consent, Workspace
from retention.consent import answers_of


class ByCustomer(filters.FilterSet):
    q = filters.CharFilter(
        label="Customer",
        method="search",
        max_length=MAX_QUERY_LENGTH,
        widget=forms.SearchInput({"placeholder": "Id, name, e-mail or phone"}),
    )
    workspace: Workspace

    def search(self, rows: QuerySet[Any], _: str, words: str) -> QuerySet[Any]:
        return rows.filter(customer__in=search_customers(self.workspace, words).order_by().values("id"))


class ListByCustomer(ListPage):
    template_name = "purposes/list.html"

    def get_filterset(self, rows: QuerySet[Any]) -> Any:
        filterset: Any = super().get_filterset(rows)
        filterset.workspace = self.workspace
        return filterset


class AnswerFilter(ByCustomer):
    purpose = NameFilter("purpose__name", label="Purpose")
    given = YesNoFilter("given", label="Answer")
    stands = YesNoFilter("stands", label="Still stands")


class AnswerTable(Table):
    customer = CustomerColumn("Customer", attrs={"td": {"class": "name-cell"}})
    purpose = TextColumn("Purpose", accessor="purpose__name", length=40)
    given = tables.Column("Answer")
    answered_at = TimeColumn("Answered", orderable=True)
    source = TextColumn("Source", length=80)
    recorded_by = ActorColumn("Recorded by", kind="recorded_by_kind", attrs={"td": {"class": "name-cell"}})

    def render_given(self, record: Consent) -> str:
        if record.stands:
            return ui.badge("Yes", "green", "check") if record.given else ui.badge("No", "red", "ban")
        return format_html('<span class="text-nowrap">{}</span>', ui.badge(self.value_given(record).capitalize()))

    def value_given(self, record: Consent) -> str:
        return ("yes" if record.given else "no") + ("" if record.stands else ", replaced")


class Answers(ListByCustomer):
    title = "Purposes"
    lead = "Each yes and each no, with its source and date. Earlier answers stay, as the proof."
    table_class, filterset_class = AnswerTable, AnswerFilter
    empty_icon, empty_title = "user-check", "No customer has answered yet"
    empty_text = "Record an answer on a customer's page, or have your application send it to PUT /consents."

    def get_queryset(self) -> QuerySet[Consent]:
        return answers_of(self.actor).order_by("-answered_at", "-id")
