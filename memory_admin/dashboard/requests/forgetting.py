"""Records that customers have asked to forget. Granting that is the record's own Forget."""

from datetime import date
from typing import Any

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.urls import reverse, reverse_lazy
from django.utils import timezone
from django.utils.html import format_html

from memory_admin.dashboard.requests.lists import RequestList
from memory_admin.dashboard.tables import (
    AuthorityColumn,
    CustomerColumn,
    PlainValueColumn,
    Table,
    TextColumn,
    TimeColumn,
)
from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.views import FormPage
from records.lookup import get_record, records_in_reach
from records.models import Record
from records.permissions import Permission
from records.validation import MAX_NOTE_LENGTH
from retention.access.forget_requests import decline, undecided


class ForgetTable(Table):
    text = TextColumn("Record", linkify=("records:detail", [tables.A("id")]))
    customer = CustomerColumn("Customer")
    authority = AuthorityColumn("Authority")
    asked_at = TimeColumn("Asked", accessor="forget_request__asked_at")
    due_on = PlainValueColumn("Due", accessor="forget_request__due_on")

    def render_due_on(self, value: date) -> str:
        left = ui.due_badge((value - timezone.localdate()).days)
        return format_html('<span class="text-nowrap">{} {}</span>', ui.day(value), left)


class Asked(RequestList):
    lead = "Customers asked to forget these, which would delete a system, staff or withheld record. Open one to decide."
    table_class = ForgetTable
    empty_icon, empty_title = "eraser", "Nothing to decide"
    empty_text = "A request appears here when a customer asks, on their own page, for what only an operator may forget."

    def get_queryset(self) -> QuerySet[Record]:
        asked = records_in_reach(self.actor).filter(forget_request__in=undecided(self.actor))
        return asked.select_related("customer", "forget_request").order_by("forget_request__due_on", "id")


class DeclineForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_NOTE_LENGTH,
        widget=forms.Textarea({"rows": 4, "autofocus": True}),
        help_text="The customer reads this on their page, as you write it.",
    )


class Decline(FormPage):
    permission = Permission.FORGET
    title = "Keep the record"
    lead = "The customer asked to have it forgotten. It stays as it is."
    form_class, submit_label = DeclineForm, "Decline the request"
    cancel_url: Any = reverse_lazy("requests:forgetting")

    def load(self) -> None:
        self.record = get_record(self.actor, self.kwargs["id"])

    def act(self, form: DeclineForm) -> str:
        decline(self.record.id, form.cleaned_data["reason"], actor=self.actor)
        messages.success(self.request, "The record is kept, and the customer's page says why.")
        return reverse("requests:forgetting")
