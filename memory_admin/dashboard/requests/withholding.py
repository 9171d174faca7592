"""Choosing what an access request's copy leaves out."""

from typing import Any

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.db.models import Case, OuterRef, QuerySet, Subquery, When
from django.urls import reverse

from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.requests.access import OfAccessRequest
from memory_admin.dashboard.tables import AuthorityColumn, Table, TextColumn
from memory_admin.dashboard.views import Action, FormPage
from records.customers.merged import account_of
from records.db.dialect import id_list
from records.lookup import get_record, records_in_reach
from records.models import Record
from records.validation import MAX_NOTE_LENGTH
from retention.access.withholding import stop_withholding, withheld_by, withhold


class CopyTable(Table):
    text = TextColumn("Record", linkify=("records:detail", [tables.A("id")]))
    purpose = TextColumn("Purpose")
    authority = AuthorityColumn("Authority")
    why = TextColumn("Withheld because", length=MAX_NOTE_LENGTH)
    action = tables.TemplateColumn(
        template_name="requests/withhold_button.html", verbose_name="", exclude_from_export=True
    )


class Records(OfAccessRequest, ListPage):
    template_name = "requests/withholding.html"
    title = "What the copy leaves out"
    lead = "The copy says that something is withheld, but not what or why. Their own page leaves it out too."
    table_class = CopyTable
    empty_icon, empty_title = "database", "This customer has no records"

    def get_queryset(self) -> QuerySet[Record]:
        if self.access.customer is None:
            return Record.objects.none()
        self.withheld = withheld_by(self.access)
        records = records_in_reach(self.actor).filter(customer=account_of(self.access.customer))
        reasons = self.access.withholdings.filter(record=OuterRef("pk")).values("reason")
        first = Case(When(id__in=id_list(list(self.withheld.records)), then=0), default=1)
        return records.annotate(officers_reason=Subquery(reasons)).order_by(first, "-created_at", "-id")

    def prepare_rows(self, rows: list[Any]) -> None:
        for record in rows:
            record.why = record.officers_reason
            if not record.why and record.purpose in self.withheld.purposes:
                record.why = "Its purpose is withheld."
            elif not record.why and record.id in self.withheld.records:
                record.why = "It is an earlier version of a withheld record, or was made from one."


class WithholdForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_NOTE_LENGTH,
        widget=forms.Textarea({"rows": 3, "autofocus": True}),
        help_text="Kept with the request. The customer does not see it.",
    )


class Withhold(OfAccessRequest, FormPage):
    title = "Withhold the record"
    lead = "Its earlier versions, and what was made from it, are withheld with it."
    form_class, submit_label = WithholdForm, "Withhold it"

    def load(self) -> None:
        super().load()
        self.record = get_record(self.actor, self.kwargs["record"])
        self.cancel_url = reverse("requests:withheld", args=[self.access.id])

    def act(self, form: WithholdForm) -> str:
        withhold(self.access.id, self.record.id, form.cleaned_data["reason"], actor=self.actor)
        messages.success(self.request, "The record is withheld.")
        return self.cancel_url


class Include(OfAccessRequest, Action):
    def act(self) -> str:
        stop_withholding(self.access.id, self.kwargs["record"], actor=self.actor)
        return reverse("requests:withheld", args=[self.access.id])
