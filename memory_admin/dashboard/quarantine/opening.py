"""Choosing what to quarantine, seeing what that covers, and doing it."""

from dataclasses import fields
from typing import Any

from django import forms
from django.contrib import messages
from django.template.defaultfilters import pluralize
from django.urls import reverse

from memory_admin.dashboard.forms import add_problem
from memory_admin.dashboard.records.fields import MinuteField, TextField
from memory_admin.dashboard.views import FormPage
from records.errors import Invalid
from records.filters import NEWEST_FIRST
from records.models import Workspace
from records.permissions import KeyRole, Permission
from records.review.quarantine import Criteria, open_quarantine, preview
from records.validation import MAX_KEY_LENGTH, MAX_NAME_LENGTH, MAX_NOTE_LENGTH

SAMPLE = 8


class CriteriaForm(forms.Form):
    source_system = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, label="Source system")
    source_ref = forms.CharField(required=False, max_length=MAX_KEY_LENGTH, label="Source ref")
    key_id = forms.UUIDField(required=False, label="Written with the key", widget=forms.Select)
    written_from = MinuteField(required=False, label="Written from")
    written_until = MinuteField(required=False, label="Written before")
    import_id = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def __init__(self, given: Any, workspace: Workspace) -> None:
        is_asked = any(each.name in given for each in fields(Criteria))
        super().__init__(given if is_asked else None)
        keys = workspace.keys.exclude(role=KeyRole.READER).order_by("name")
        self.fields["key_id"].widget.choices = [("", "Any key"), *((k.id, f"{k.name} (…{k.hint})") for k in keys)]


class NoteForm(forms.Form):
    note = TextField(required=False, rows=2, max_length=MAX_NOTE_LENGTH, label="What happened")


class OpenQuarantine(FormPage):
    """The criteria are in the address, so that what is opened is what was previewed."""

    permission = Permission.REVIEW
    template_name = "quarantine/new.html"
    form_class = NoteForm
    title = "Open a quarantine"
    lead = "Every record that meets all that you name leaves recall, until a reviewer releases or rejects it."

    def load(self) -> None:
        self.criteria = CriteriaForm(self.request.GET, self.workspace)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        if self.criteria.is_valid():
            try:
                found = preview(Criteria(**self.criteria.cleaned_data), actor=self.actor)
            except Invalid as problem:
                add_problem(self.criteria, problem)
            else:
                sample = found.records.select_related("customer").order_by(*NEWEST_FIRST)[:SAMPLE]
                kwargs |= {"preview": found, "readership": found.readership, "sample": sample}
        return super().get_context_data(criteria=self.criteria, **kwargs)

    def act(self, form: NoteForm) -> str:
        if not self.criteria.is_valid():
            raise Invalid("Name a source, a key or a time span, and preview it first.")
        opened = open_quarantine(Criteria(**self.criteria.cleaned_data), form.cleaned_data["note"], actor=self.actor)
        count = opened.record_count
        messages.success(self.request, f"{count:,} record{pluralize(count)} left recall. Nothing was deleted.")
        return reverse("quarantine:detail", args=[opened.id])
