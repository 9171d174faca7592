"""Choosing what to quarantine, seeing what that covers, and doing it."""

from dataclasses import fields
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import urlencode

from memory_admin.dashboard.forms import add_problem
from memory_admin.dashboard.records.fields import MinuteField, TextField
from memory_admin.dashboard.views import FormPage
from memory_admin.redirects import go_to
from records.errors import Conflict, Invalid
from records.filters import NEWEST_FIRST
from records.models import Workspace
from records.permissions import ROLE_AUTHORITIES, Permission
from records.review.quarantine import Criteria, open_quarantine, preview
from records.validation import MAX_KEY_LENGTH, MAX_NAME_LENGTH, MAX_NOTE_LENGTH

SAMPLE = 8
NAMES = [each.name for each in fields(Criteria)]
NOT_PREVIEWED = "Nothing was quarantined yet: you changed what it covers after the preview. Check this one."


class CriteriaForm(forms.Form):
    source_system = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, label="Source system")
    source_ref = forms.CharField(required=False, max_length=MAX_KEY_LENGTH, label="Source ref")
    key_id = forms.UUIDField(required=False, label="Written with the key", widget=forms.Select)
    written_from = MinuteField(required=False, label="Written from")
    written_until = MinuteField(required=False, label="Written before")
    import_id = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def __init__(self, given: Any, workspace: Workspace) -> None:
        super().__init__(given if any(name in given for name in NAMES) else None)
        keys = workspace.keys.filter(role__in=[role for role, may in ROLE_AUTHORITIES.items() if may]).order_by("name")
        self.fields["key_id"].widget.choices = [("", "Any key"), *((k.id, f"{k.name} (…{k.hint})") for k in keys)]


class NoteForm(forms.Form):
    note = TextField(required=False, rows=2, max_length=MAX_NOTE_LENGTH, label="What happened")


class OpenQuarantine(FormPage):
    """The address has the criteria that were previewed, and nothing is opened while the form has others."""

    permission = Permission.REVIEW
    template_name = "quarantine/new.html"
    form_class = NoteForm
    title = "Open a quarantine"
    lead = "Every record that meets all that you name leaves recall, until a reviewer releases or rejects it."

    def load(self) -> None:
        self.previewed = CriteriaForm(self.request.GET, self.workspace)
        typed = CriteriaForm(self.request.POST, self.workspace)
        self.criteria = typed if typed.is_bound else self.previewed
        query = urlencode({name: self.criteria[name].data for name in NAMES if self.criteria[name].data})
        self.address = f"{reverse('quarantine:new')}?{query or 'source_system='}"

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return go_to(request, self.address) if "preview" in request.POST else super().post(request, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        if self.criteria.is_valid():
            try:
                found = preview(Criteria(**self.criteria.cleaned_data), actor=self.actor)
            except Invalid as problem:
                add_problem(self.criteria, problem)
            else:
                sample = found.records.select_related("customer").order_by(*NEWEST_FIRST)[:SAMPLE]
                kwargs["taken"] = found.counts["records"] - found.counts["already_quarantined"]
                kwargs |= {"preview": found, "readership": found.readership, "sample": sample}
        return super().get_context_data(criteria=self.criteria, address=self.address, **kwargs)

    def act(self, form: NoteForm) -> str:
        if not self.criteria.is_valid():
            raise Invalid("Name a source, a key or a time span, and preview it first.")
        if not self.previewed.is_valid() or self.previewed.cleaned_data != self.criteria.cleaned_data:
            raise Conflict(NOT_PREVIEWED)
        opened = open_quarantine(Criteria(**self.criteria.cleaned_data), form.cleaned_data["note"], actor=self.actor)
        count = opened.record_count
        messages.success(self.request, f"Quarantined {count:,} record{pluralize(count)}. Nothing was deleted.")
        return reverse("quarantine:detail", args=[opened.id])
