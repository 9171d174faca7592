"""Legal holds: the list, placing one, and releasing one."""

from typing import Any

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.db.models import F, Q, QuerySet
from django.urls import reverse, reverse_lazy
from django.utils.html import format_html

from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.tables import ActorColumn, Table, TextColumn, TimeColumn
from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.views import FormPage
from records.customers.search import search_customers
from records.errors import NotFound
from records.lookup import records_in_reach
from records.models import Customer, Record
from records.permissions import Permission
from records.sight import looking
from records.validation import MAX_NAME_LENGTH, MAX_NOTE_LENGTH
from retention.erasure.people import near_matches
from retention.holds import blocked_by, get_hold, holds_of, place_hold, release_hold

INDEX: Any = reverse_lazy("holds:index")


class HoldFilter(filters.FilterSet):
    q = filters.CharFilter(
        label="Search", method="search", max_length=255, widget=forms.SearchInput({"placeholder": "Customer or reason"})
    )
    status = filters.ChoiceFilter(
        label="Status", choices=[("active", "In force"), ("released", "Released")], empty_label="Any", method="in_state"
    )

    def search(self, holds: QuerySet[Any], name: str, term: str) -> QuerySet[Any]:
        customers = search_customers(self.workspace, term).order_by().values("id")
        return holds.filter(Q(customer_id__in=customers) | Q(reason__icontains=term))

    def in_state(self, holds: QuerySet[Any], name: str, state: str) -> QuerySet[Any]:
        return holds.filter(released_at__isnull=state == "active")


class HoldTable(Table):
    customer = tables.Column("Customer", empty_values=(), attrs={"td": {"class": "name-cell"}})
    record = tables.Column("Covers", empty_values=())
    reason = TextColumn("Reason")
    status = tables.Column("Status", empty_values=())
    placed_at = TimeColumn("Placed", orderable=True)
    placed_by = ActorColumn("By", attrs={"td": {"class": "name-cell"}})
    release = tables.Column("", empty_values=(), exclude_from_export=True, attrs={"td": {"class": "text-end"}})

    def render_customer(self, record: Any) -> str:
        if record.customer:
            url = reverse("customers:detail", args=[record.customer_id])
            return format_html('<a href="{}">{}</a>', url, ui.user_text(record.customer.display_name))
        return "Deleted" if record.customer_id else ui.badge("Shared", icon_name="world")

    def value_customer(self, record: Any) -> str:
        return record.external_id or ""

    def render_record(self, record: Any) -> str:
        if record.record:
            text = TextColumn(length=60).render(record.record.text)
            return format_html('<a href="{}">{}</a>', reverse("records:detail", args=[record.record_id]), text)
        return "A record, since deleted" if record.record_id else "Everything about them"

    def value_record(self, record: Any) -> str:
        return str(record.record_id or "")

    def render_status(self, record: Any) -> str:
        if record.released_at:
            return format_html(
                '<span class="text-nowrap">{} {}</span>', ui.badge("Released"), ui.day(record.released_at)
            )
        return ui.badge("In force", "purple", "gavel")

    def render_release(self, record: Any) -> str:
        url = reverse("holds:release", args=[record.id])
        return "" if record.released_at else format_html('<a class="btn btn-sm" href="{}">Release…</a>', url)


class Holds(ListPage):
    template_name = "holds/index.html"
    title = "Legal holds"
    lead = "A hold keeps a customer or a record from every policy and every erasure. It does not stop recall."
    table_class, filterset_class = HoldTable, HoldFilter
    empty_icon, empty_title = "gavel", "Nothing is under a legal hold"
    empty_text = "When a dispute or an authority requires data to be kept, place a hold on the customer or the record."

    def get_queryset(self) -> QuerySet[Any]:
        return holds_of(self.actor).order_by(F("released_at").desc(nulls_first=True), "-placed_at", "id")

    def get_filterset(self, rows: QuerySet[Any]) -> Any:
        filterset: Any = super().get_filterset(rows)
        filterset.workspace = self.workspace
        return filterset

    def get_table(self, rows: Any) -> Table:
        return HoldTable(rows, exclude=() if self.actor.can(Permission.MANAGE_HOLDS) else ("release",))

    def prepare_rows(self, rows: list[Any]) -> None:
        _load_subjects(rows)


class HoldForm(forms.Form):
    customer = forms.CharField(
        label="Customer id",
        max_length=MAX_NAME_LENGTH,
        help_text="To hold one record only, open that record's page and place the hold from there.",
    )
    reason = forms.CharField(
        max_length=MAX_NOTE_LENGTH,
        widget=forms.Textarea({"rows": 3}),
        help_text="The matter or order that requires it. The customer is not shown this.",
    )


class Target(forms.Form):
    customer = forms.UUIDField(required=False)
    record = forms.UUIDField(required=False)


class NewHold(FormPage):
    template_name = "holds/new.html"
    permission = Permission.MANAGE_HOLDS
    title = "Place a legal hold"
    lead = "What it covers is neither deleted nor redacted until it is released."
    form_class, submit_label, cancel_url = HoldForm, "Place the hold", INDEX

    def load(self) -> None:
        target = Target(self.request.GET)
        if not target.is_valid():
            raise NotFound("There is no such customer or record.")
        self.record = records_in_reach(self.actor).filter(id=target.cleaned_data["record"]).first()
        self.customer = Customer.objects.filter(workspace=self.workspace, id=target.cleaned_data["customer"]).first()
        if target.cleaned_data["record"] and not self.record:
            raise NotFound("There is no such record.")

    def get_initial(self) -> dict[str, Any]:
        return {"customer": self.customer.external_id} if self.customer else {}

    def stored(self) -> dict[str, Any]:
        return {}  # the initial value is only a suggestion

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        if self.record:
            del form.fields["customer"]
        return form

    def act(self, form: HoldForm) -> str:
        customer, record_id = form.cleaned_data.get("customer"), self.record.id if self.record else None
        try:
            place_hold(form.cleaned_data["reason"], customer=customer, record_id=record_id, actor=self.actor)
        except NotFound as problem:
            if near := customer and near_matches(self.workspace, customer):
                problem.detail += f" Did you mean {' or '.join(near)}?"
            raise
        messages.success(self.request, "The hold is in force.")
        return str(INDEX)


class Release(FormPage):
    template_name = "holds/release.html"
    permission = Permission.MANAGE_HOLDS
    title = "Release the legal hold"
    form_class, submit_label, is_destructive, cancel_url = forms.Form, "Release the hold", True, INDEX

    def load(self) -> None:
        self.hold = get_hold(self.actor, self.kwargs["id"])

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        _load_subjects([self.hold])
        return super().get_context_data(hold=self.hold, blocked=blocked_by(self.hold), **kwargs)

    def act(self, form: forms.Form) -> str:
        release_hold(self.hold.id, actor=self.actor)
        messages.success(self.request, "The hold is released. What it blocked goes on by itself.")
        return str(INDEX)


@looking(None)  # a record of another purpose must not pass for deleted
def _load_subjects(holds: list[Any]) -> None:
    """A hold outlives what it held, so its links are bare ids."""
    customers = Customer.objects.in_bulk([hold.customer_id for hold in holds])
    records = Record.objects.in_bulk([hold.record_id for hold in holds])
    for hold in holds:
        hold.customer, hold.record = customers.get(hold.customer_id), records.get(hold.record_id)
