"""Choosing between the records that an operator ticked on a customer's page."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from memory_admin.dashboard.customers.changes import OneCustomer
from memory_admin.dashboard.forms import in_labels
from memory_admin.dashboard.views import Page
from memory_admin.redirects import go_to
from records.errors import Problem
from records.models import Record
from records.permissions import Permission
from records.tidy import pairs
from records.vocabulary import Keep


class CompareRecords(OneCustomer, Page):
    template_name = "customers/tidy.html"
    title = "Compare records"
    lead = "If they repeat or outdate each other, keep one. The others end, and stay in the history."
    permission = Permission.REVIEW

    def go_back(self, problem: Problem) -> HttpResponse:
        messages.error(self.request, in_labels(problem))
        return go_to(self.request, str(self.cancel_url))

    def ticked(self) -> list[Record]:
        own = forms.ModelMultipleChoiceField(self.customer.records.all(), required=False)
        try:
            ids = [each.id for each in own.clean(self.request.GET.getlist("ids"))]
        except forms.ValidationError:
            raise pairs.no_longer_in_use() from None
        return pairs.comparable(ids, actor=self.actor)

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            records = self.ticked()
        except Problem as problem:
            return self.go_back(problem)
        why_not = {keep: pairs.why_not(records, keep) for keep in Keep.values}
        return super().get(request, customer=self.customer, records=records, is_two=len(records) == 2, why_not=why_not)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            ended = pairs.choose([each.id for each in self.ticked()], request.POST.get("keep", ""), actor=self.actor)
        except Problem as problem:
            return self.go_back(problem)
        said = f"{ended} record{pluralize(ended)} ended. Nothing was deleted."
        messages.success(request, said if ended else "They stand, and will not be proposed as pairs.")
        return go_to(request, str(self.cancel_url))
