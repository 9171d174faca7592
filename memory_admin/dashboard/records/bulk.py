"""Fixes in bulk. The preview's address holds all that was chosen, and confirming it reads that address again."""

from functools import cached_property
from typing import Any
from uuid import UUID

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html

from memory_admin.dashboard.forms import add_problem
from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.records.filters import ChartedRecordFilter
from memory_admin.dashboard.records.forms import PreviewedForm
from memory_admin.dashboard.records.views import describe_links
from memory_admin.dashboard.tables import ActorColumn, Table, TimeColumn
from memory_admin.dashboard.views import Action, FormPage, Page
from records.change import change
from records.errors import Invalid, Problem
from records.models import Record, RecordQuerySet
from records.permissions import Permission
from records.validation import MAX_NAME_LENGTH, MAX_NOTE_LENGTH
from records.workspaces import add_screened_term
from retention.bulk.job import get_fix, start_fix, stop_fix
from retention.bulk.preview import Preview, preview_fix
from retention.bulk.rules import Fix, Skip
from retention.models.bulk import BulkAction, BulkFix


class PhraseForm(forms.Form):
    find = forms.CharField(
        max_length=MAX_NAME_LENGTH, label="The wrong phrase", help_text="It is found as whole words."
    )
    replace = forms.CharField(
        required=False, max_length=MAX_NAME_LENGTH, label="Replace it with", help_text="Empty takes the phrase out."
    )
    match_case = forms.BooleanField(required=False, label="Only with these capitals")


class ConfirmationForm(PreviewedForm):
    reason = forms.CharField(required=False, max_length=MAX_NOTE_LENGTH, help_text="Optional. It is kept with them.")
    screen = forms.BooleanField(
        required=False,
        label="Add the wrong phrase to the screening terms",
        help_text="When an agent writes it again, that waits in Review.",
    )


class NewFix(FormPage):
    permission = Permission.REVIEW
    template_name = "records/bulk.html"
    form_class = ConfirmationForm
    lead = "Nothing changes until you confirm the preview."

    def load(self) -> None:
        asked = self.request.GET
        self.action = asked.get("action", "")
        if self.action not in BulkAction.values:
            raise Invalid("Choose the records and the action on the Records page.")
        self.title = f"{BulkAction(self.action).label} in bulk"
        self.filter = ChartedRecordFilter(asked, Record.objects.all(), workspace=self.workspace)
        own = ("action", "ids", "edit", *PhraseForm.base_fields)
        if not self.filter.is_valid() or asked.keys() - {*own, *self.filter.filters}:
            raise Invalid("The filter cannot be read. Choose the records again on the Records page.")
        self.ticked = asked.getlist("ids")
        self.phrase = PhraseForm(asked if "find" in asked else None, initial={"find": asked.get("q", "")})
        self.chosen = [
            (name, each) for name in asked for each in asked.getlist(name) if name not in ("edit", *self.phrase.fields)
        ]
        kept = asked.copy()
        for name in own:
            kept.pop(name, None)
        self.cancel_url = f"{reverse('records:index')}?{kept.urlencode()}"

    @cached_property
    def preview(self) -> Preview | None:
        if self.action != BulkAction.CORRECT:
            return preview_fix(Fix(self.action), self._records(), actor=self.actor)
        if not self.phrase.is_valid() or "edit" in self.request.GET:
            return None
        try:
            return preview_fix(Fix(self.action, **self.phrase.cleaned_data), self._records(), actor=self.actor)
        except Problem as problem:
            add_problem(self.phrase, problem)
            return None

    def _records(self) -> RecordQuerySet:
        if not self.ticked:
            return self.filter.qs
        try:
            return Record.objects.filter(id__in=[UUID(each) for each in self.ticked])
        except ValueError:
            raise Invalid("The selection cannot be read. Tick the records again on the Records page.") from None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        given = [(field.label, field.data) for field in self.filter.form.visible_fields() if field.data]
        return super().get_context_data(
            preview=self.preview,
            skipped=_in_words(self.preview.skipped) if self.preview else [],
            criteria=given + describe_links(self, self.filter),
            may_screen=self._may_screen(),
            **kwargs,
        )

    def _may_screen(self) -> bool:
        """Not if the right words have the phrase too: they would all wait for review."""
        find, new = (self.phrase.data.get(name, "").casefold() for name in ("find", "replace"))
        return self.action == BulkAction.CORRECT and find not in new

    def act(self, form: ConfirmationForm) -> str:
        given = form.cleaned_data
        if (preview := self.preview) is None:
            raise Invalid("Read the preview first.")
        with change(self.actor):
            job = start_fix(preview, given["previewed"], given["reason"], actor=self.actor)
            if screens := given["screen"] and self._may_screen():
                add_screened_term(preview.fix.find, actor=self.actor)
        if screens:
            messages.success(self.request, "The phrase was added to the screening terms.")
        return reverse("records:fix", args=[job.id])


class FixPage(Page):
    template_name = "records/fix.html"

    def load(self) -> None:
        self.job = get_fix(self.actor, self.kwargs["id"])
        self.title = f"{self.job.get_action_display()} in bulk"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        job = self.job
        return super().get_context_data(job=job, left=job.total - job.done, skipped=_in_words(job.skipped), **kwargs)


class StopFix(Action):
    permission = Permission.REVIEW

    def act(self) -> str:
        return reverse("records:fix", args=[stop_fix(self.kwargs["id"], actor=self.actor).id])


class FixTable(Table):
    action = tables.Column()
    status = tables.Column()
    changed = tables.Column("Records changed")
    author_id = ActorColumn("By", kind="author_kind")
    created_at = TimeColumn("Started", relative=True)

    def render_action(self, record: BulkFix, value: str) -> str:
        return format_html('<a href="{}">{}</a>', reverse("records:fix", args=[record.id]), value)

    def value_action(self, record: BulkFix) -> str:
        return record.action


class FixList(ListPage):
    template_name = "records/fixes.html"
    table_class = FixTable
    title = "Fixes in bulk"
    lead = "Phrases that were replaced in many records, and selections that were forgotten or quarantined."
    empty_title = "Nothing has been fixed in bulk"
    empty_text = "Filter or tick records on the Records page, and choose what to do with them."

    def get_queryset(self) -> QuerySet[BulkFix]:
        return self.workspace.bulk_fixes.order_by("-created_at", "-id")


def _in_words(skipped: dict[str, int]) -> list[tuple[str, int]]:
    return [(why.label, skipped[why]) for why in Skip if skipped.get(why)]
