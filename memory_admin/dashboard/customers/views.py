"""A customer's page: their timeline, and what an agent gets about them."""

from contextlib import suppress
from datetime import datetime, time
from itertools import groupby
from typing import Any
from uuid import UUID

from django import forms
from django.http import QueryDict
from django.utils import timezone

from memory_admin.dashboard.customers.changes import OneCustomer
from memory_admin.dashboard.customers.timeline import lay_out
from memory_admin.dashboard.forms import DateInput, in_labels
from memory_admin.dashboard.views import Page
from records.customers.cases import cases_of
from records.customers.merged import former_rows
from records.customers.overview import purposes_for, record_counts, timeline_records
from records.errors import Invalid
from records.filters import MAX_QUERY_LENGTH
from records.models import Record
from records.permissions import Permission
from records.recall.explain import Explanation, explain
from records.validation import MAX_NAME_LENGTH
from records.visibility import recallable_among
from records.vocabulary import GENERAL_PURPOSE, Category
from retention.holds import Holds
from retention.models.erasure import AccessRequest
from retention.requests.lookup import for_ids

TIMELINE_ROWS = 60


class CustomerTab(OneCustomer, Page):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        customer = self.customer
        return super().get_context_data(
            customer=customer,
            counts=record_counts([customer])[customer.id],
            holds=list(Holds.active(self.workspace).keeping([customer.id])),
            restriction=customer.paused_at and customer.restrictions.filter(lifted_at=None).earliest("placed_at"),
            erasures=list(for_ids(self.workspace, [customer.external_id])),
            **kwargs,
        )


class CustomerPage(CustomerTab):
    template_name = "customers/detail.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        records = list(timeline_records(self.customer)[: TIMELINE_ROWS + 1])
        return super().get_context_data(
            timeline=lay_out(records[:TIMELINE_ROWS], timezone.now()),
            newest_only=TIMELINE_ROWS if len(records) > TIMELINE_ROWS else 0,
            tickable=self._tickable(records[:TIMELINE_ROWS]),
            cases=cases_of(self.customer),
            former_rows=former_rows(self.customer),
            access_requests=AccessRequest.objects.filter(customer=self.customer, closed_at=None),
            **kwargs,
        )

    def _tickable(self, records: list[Record]) -> set[UUID]:
        notes = [each for each in records if each.category != Category.TASK_STATE]
        in_use = recallable_among(notes, timezone.now())
        return in_use if len(in_use) > 1 and self.actor.can(Permission.REVIEW) else set()


class QuestionForm(forms.Form):
    q = forms.CharField(
        required=False,
        max_length=MAX_QUERY_LENGTH,
        label="Question",
        widget=forms.TextInput({"placeholder": "Empty: all that it may get"}),
    )
    purpose = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, widget=forms.Select)
    case = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, widget=forms.Select)
    # Two inputs, since a browser sends nothing at all for a date and time that lacks its time.
    as_of = forms.DateField(required=False, widget=DateInput, label="As of (empty means now)")
    at = forms.TimeField(required=False, widget=forms.TimeInput({"type": "time"}), label="At (empty: the day's end)")

    def __init__(self, asked: QueryDict) -> None:
        super().__init__(asked.dict())
        if len(whole := asked.get("as_of", "")) > len("2000-01-01"):
            with suppress(forms.ValidationError, OverflowError):  # an address may have both in `as_of`
                moment = timezone.localtime(forms.DateTimeField().clean(whole))
                self.data = {**self.data, "as_of": moment.date(), "at": moment.time()}

    def moment(self) -> datetime | None:
        day, at = self.cleaned_data["as_of"], self.cleaned_data["at"]
        if day is None and at is None:
            return None
        return timezone.make_aware(datetime.combine(day or timezone.localdate(), time.max if at is None else at))

    def offer(self, name: str, default: tuple[str, str], names: list[str]) -> None:
        """A shared address may name a purpose or a case that has no records, and that is a fair question too."""
        others = dict.fromkeys(each for each in [*names, self.data.get(name)] if each and each != default[0])
        self.fields[name].widget.choices = [default, *((each, each) for each in others)]


class WhatTheAgentGets(CustomerTab):
    template_name = "customers/agent.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        form = QuestionForm(self.request.GET)
        form.offer("purpose", (GENERAL_PURPOSE, GENERAL_PURPOSE), purposes_for(self.customer))
        form.offer("case", ("", "No case"), [case.name for case in cases_of(self.customer)])
        answer = {}
        if form.is_valid():
            asked = form.cleaned_data
            try:
                answer = _shown(
                    explain(self.actor, self.customer, asked["purpose"], asked["case"], form.moment(), asked["q"])
                )
            except Invalid as problem:
                form.add_error(None, in_labels(problem, form))
        return super().get_context_data(form=form, main_filters=list(form), **answer, **kwargs)


def _shown(found: Explanation) -> dict[str, Any]:
    conflicts, left_out = found.recalled.conflicts, found.left_out
    results = {record.id: record for record in found.recalled.records}
    return {
        "found": found,
        "newer": [(record, results[result]) for record, result in found.recalled.newer.items()],
        "given": [*found.recalled.records, *found.recalled.prevailing],
        "prevailing": {each.prevails for each in conflicts},
        "yielding": {loser for each in conflicts for loser in each.yields},
        "in_profile": set(found.profile.record_ids),
        "left_out": [(reason, [e.record for e in group]) for reason, group in groupby(left_out, lambda e: e.reason)],
    }
