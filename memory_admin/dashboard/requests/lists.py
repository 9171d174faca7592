"""Requests by due date, and receipts."""

from datetime import date, datetime
from typing import Any

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.db.models import F, Q, QuerySet, prefetch_related_objects
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator

from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.tables import ActorColumn, PlainValueColumn, Table, TimeColumn
from memory_admin.dashboard.templatetags import privacy, ui
from records.customers.search import search_customers
from records.models import Workspace
from records.permissions import Permission
from retention.access.forget_requests import undecided
from retention.connectors.status import waiting_copies
from retention.erasure.others import still_on_file
from retention.models.erasure import (
    UNAPPROVED,
    AccessRequest,
    AccessStatus,
    ErasureRequest,
    ErasureStatus,
    RequestSubject,
)
from retention.requests.lookup import access_requests_for, count_open, erasures_for, naming, referenced, search_requests
from retention.requests.regimes import Regime

BY_DUE_DATE = (F("closed_at").desc(nulls_first=True), "due_on", "id")
PAGES = {ErasureRequest.KIND: "requests:detail", AccessRequest.KIND: "requests:access"}
NEXT_STEPS = {
    ("erasure", "received"): "Verify identity",
    ("erasure", "verified"): "Review and approve",
    ("erasure", "waiting"): "An outside copy",
    ("erasure", "held"): "A legal hold's release",
    ("access", "received"): "Verify identity",
    ("access", "verified"): "Send their copy",
}


class RequestFilter(filters.FilterSet):
    q = filters.CharFilter(
        label="Search",
        method="search",
        max_length=255,
        widget=forms.SearchInput({"placeholder": "Id, e-mail address, phone number or reference"}),
    )
    workspace: Workspace

    def search(self, requests: QuerySet[Any], name: str, term: str) -> QuerySet[Any]:
        customers = search_customers(self.workspace, term).order_by().values("id")
        if requests.model is AccessRequest:
            return requests.filter(Q(customer__in=customers) | referenced(term))
        theirs = RequestSubject.objects.filter(customer__in=customers).values("request")
        return requests.filter(naming(self.workspace, term) | Q(id__in=theirs))

    def in_state(self, requests: QuerySet[Any], name: str, state: str) -> QuerySet[Any]:
        today = timezone.localdate(timezone=self.workspace.zone)
        groups = {"open": Q(closed_at=None), "overdue": Q(closed_at=None, due_on__lt=today)}
        return requests.filter(groups.get(state, Q(status=state)))


def _status_filter(statuses: list[tuple[str, Any]]) -> filters.Filter:
    choices = [("open", "Open"), ("overdue", "Overdue"), *statuses]
    return filters.ChoiceFilter(label="Status", choices=choices, empty_label="Any", method="in_state")


class ErasureFilter(RequestFilter):
    status = _status_filter(ErasureStatus.choices)
    regime = filters.ChoiceFilter(label="Law", choices=Regime.choices, empty_label="Any")
    connector = filters.CharFilter(label="Waits for", method="waiting_for", widget=forms.HiddenInput)

    def waiting_for(self, requests: QuerySet[Any], name: str, connector: str) -> QuerySet[Any]:
        return requests.filter(id__in=waiting_copies(self.workspace).filter(connector=connector).values("request_id"))


class AccessFilter(ErasureFilter):
    status = _status_filter(AccessStatus.choices)


class RequestTable(Table):
    person = PlainValueColumn("Person")
    reference = PlainValueColumn("Reference", attrs={"td": {"class": "font-monospace text-secondary"}})
    status = tables.Column("Status", orderable=True)
    next_step = tables.Column("Waits for", empty_values=())
    due_on = PlainValueColumn("Due", orderable=True)
    regime = tables.Column("Law")
    received_at = PlainValueColumn("Received", orderable=True)
    opened_by = ActorColumn("Opened by", kind="opened_by_kind")

    def render_person(self, value: str, record: Any) -> str:
        url = reverse(PAGES[record.KIND], args=[record.id])
        return format_html('<a class="fw-medium" href="{}">{}</a>', url, ui.user_text(value))

    def render_reference(self, value: str, record: Any) -> str:
        if not record.external_reference:
            return value
        theirs = ui.user_text(Truncator(record.external_reference).chars(24))
        return format_html('<div>{}<div class="small">{}</div></div>', value, theirs)

    def render_status(self, record: Any) -> str:
        return privacy.request_badge(privacy.outcome(record))

    def value_status(self, record: Any) -> str:
        return privacy.outcome(record)

    def render_next_step(self, record: Any) -> str:
        if getattr(record, "proposal", None):
            return "A second approver"
        if record.KIND == ErasureRequest.KIND and record.carried_out_by.awaits_decision:
            return "A decision"
        return NEXT_STEPS.get((record.KIND, record.status), "—")

    def render_due_on(self, value: date, record: Any) -> str:
        return format_html('<span class="text-nowrap">{} {}</span>', ui.day(value), privacy.time_left(record))

    def render_regime(self, value: str, record: Any) -> str:
        return f"{record.days} days" if record.days else value

    def render_received_at(self, value: datetime) -> str:
        return ui.day(value)


class ErasureTable(RequestTable):
    choose = tables.Column("", empty_values=(), exclude_from_export=True, attrs={"td": {"class": "w-1"}})

    class Meta:
        sequence = ("choose", "...")

    def render_choose(self, record: ErasureRequest) -> str:
        if record.status not in UNAPPROVED:
            return ""
        box = '<input class="form-check-input" type="checkbox" form="chosen" name="request" '
        return format_html(box + 'value="{}" aria-label="Select request {}">', record.id, record.reference)


class OpenTable(RequestTable):
    kind = tables.Column("Asks for", accessor="KIND", orderable=True)

    class Meta:
        sequence = ("person", "kind", "...")
        exclude = ("regime", "opened_by")

    def render_kind(self, value: str) -> str:
        return value.capitalize()


class ReceiptTable(Table):
    reference = PlainValueColumn("Receipt")
    person = PlainValueColumn("Person")
    status = tables.Column("Status")
    records = tables.Column("Records erased", accessor="receipt__counts__records")
    closed_at = TimeColumn("Completed", orderable=True)
    due_on = PlainValueColumn("Was due")

    def render_reference(self, value: str, record: ErasureRequest) -> str:
        url = reverse("requests:receipt", args=[record.id])
        return format_html('<a class="font-monospace" href="{}">{}</a>', url, value)

    def render_person(self, value: str) -> str:
        return ui.user_text(value)

    render_status = RequestTable.render_status
    render_due_on = RequestTable.render_due_on


class RequestList(ListPage):
    template_name = "requests/index.html"
    title = "Requests"
    table_class: type[Table] = RequestTable

    def get_filterset(self, rows: QuerySet[Any]) -> Any:
        filterset: Any = super().get_filterset(rows)
        if filterset:
            filterset.workspace = self.workspace
        return filterset

    def prepare_rows(self, rows: list[Any]) -> None:
        for model in (ErasureRequest, AccessRequest):
            prefetch_related_objects([row for row in rows if isinstance(row, model)], model.PERSON)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        term = self.request.GET.get("q", "")[:255]
        found = search_requests(self.workspace, term) if term and self.filterset_class is not AccessFilter else []
        return super().get_context_data(
            still_on_file=still_on_file(self.workspace, term, found),
            open_requests=count_open(self.workspace),
            to_forget=undecided(self.actor).count(),
            narrowed_to=[("Waits for", name) for name in self.request.GET.getlist("connector")],
            **kwargs,
        )


class OpenRequests(RequestList):
    lead = "Open requests of both kinds, by due date."
    table_class = OpenTable
    empty_icon, empty_title = "calendar", "No open requests"
    empty_text = "Those that are closed are under Erasure and Access."

    def get_queryset(self) -> list[ErasureRequest | AccessRequest]:
        kinds: list[QuerySet[Any]] = [erasures_for(self.actor), access_requests_for(self.actor)]
        found = [each for requests in kinds for each in requests.filter(closed_at=None)]
        return sorted(found, key=lambda each: (each.due_on, each.id))


class Erasures(RequestList):
    lead = "People who asked to be erased. Open requests come first, by due date."
    filterset_class = ErasureFilter
    empty_icon, empty_title = "user-x", "Nobody has asked to be erased"
    empty_text = "When someone writes in, open an erasure request. Those from agents and customers appear here too."

    def get_queryset(self) -> QuerySet[ErasureRequest]:
        return erasures_for(self.actor).order_by(*BY_DUE_DATE)

    def get_table(self, rows: Any) -> tables.Table:
        return ErasureTable(rows) if self.actor.can(Permission.HANDLE_REQUESTS) else super().get_table(rows)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        any_waits = any(row.record.status in UNAPPROVED for row in self.table.page.object_list)
        return super().get_context_data(can_choose=any_waits and self.actor.can(Permission.HANDLE_REQUESTS), **kwargs)


class AccessRequests(RequestList):
    lead = "People who asked for a copy of all that is held about them."
    filterset_class = AccessFilter
    empty_icon, empty_title = "file-text", "Nobody has asked for their data"
    empty_text = "When someone writes in, open an access request to track its due date and make their copy."

    def get_queryset(self) -> QuerySet[AccessRequest]:
        return access_requests_for(self.actor).order_by(*BY_DUE_DATE)


class Receipts(RequestList):
    lead = "A receipt names nobody. Type the exact id, e-mail address or phone number to find it by its fingerprint."
    table_class, filterset_class = ReceiptTable, RequestFilter
    empty_icon, empty_title = "receipt", "No receipts yet"
    empty_text = "Each erasure ends in a signed receipt, which is kept here."

    def get_queryset(self) -> QuerySet[ErasureRequest]:
        return erasures_for(self.actor).exclude(receipt=None).order_by(*BY_DUE_DATE)
