"""The declared fields."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

import django_filters as filters
import django_tables2 as tables
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse, reverse_lazy
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.text import Truncator

from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.settings.field_effects import NotAgreed, moving_records
from memory_admin.dashboard.settings.field_form import KINDS, FieldForm, initial_for, kind_of
from memory_admin.dashboard.settings.starters import STARTERS, Starter
from memory_admin.dashboard.tables import PlainValueColumn, Table
from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.versions import refuse_if_changed
from memory_admin.dashboard.views import Action, FormPage
from records.actor import Actor
from records.change import change
from records.errors import Conflict, Invalid, NotFound
from records.models import Field, Workspace
from records.permissions import Permission
from records.validation import MAX_KEY_LENGTH, clean_name, to_json
from records.vocabulary import Consequence
from records.writing.field_schemas import leaves_no_room
from records.writing.fields import declare_field, remove_field

CONSEQUENCE_TONES = {"low": "green", "high": "orange", "owned": "purple"}


class FieldTable(Table):
    key = PlainValueColumn(orderable=True)
    schema = tables.Column("Value", empty_values=())
    consequence = PlainValueColumn(orderable=True)
    confirm_after_days = PlainValueColumn("Confirm again", empty_values=())
    schema_version = tables.Column("Version")
    records = tables.Column("", empty_values=(), exclude_from_export=True, attrs={"td": {"class": "text-end"}})

    def render_key(self, record: Field) -> str:
        return render_to_string("settings/field_name.html", {"field": record, "may_edit": self.may_edit})

    def render_schema(self, record: Field, value: dict[str, Any]) -> str:
        is_typed = record.consequence == Consequence.LOW and leaves_no_room(value)
        kind = kind_of(value)
        shown = ui.user_text(Truncator(", ".join(value["enum"])).chars(60)) if kind == "choice" else KINDS[kind]
        return format_html("{} {}", shown, ui.badge("Typed", "blue") if is_typed else "")

    def value_schema(self, value: dict[str, Any]) -> str:
        return to_json(value)

    def render_consequence(self, record: Field) -> str:
        return ui.badge(record.get_consequence_display(), CONSEQUENCE_TONES[record.consequence])

    def render_confirm_after_days(self, value: int | None, record: Field) -> str:
        if record.confirm_each_case:
            return f"In each case, and after {value:,} days" if value else "In each case"
        return f"After {value:,} days" if value else "Never"

    def render_records(self, record: Field) -> str:
        return format_html('<a href="{}?{}">Records</a>', reverse("records:index"), urlencode({"key": record.key}))


class FieldFilter(filters.FilterSet):
    q = filters.CharFilter("key", "icontains", label="Key")
    consequence = filters.ChoiceFilter(choices=Consequence.choices, label="Consequence", empty_label="Any")


class FieldList(ListPage):
    template_name = "settings/fields.html"
    title = "Fields"
    lead = "A declared key has a checked value. Typed values need no reviewer, which keeps the queue short."
    table_class = FieldTable
    filterset_class = FieldFilter
    empty_icon = "forms"
    empty_title = "No fields yet"
    empty_text = "Until an administrator declares some, every preference that an agent saves waits for review."

    def get_queryset(self) -> QuerySet[Field]:
        return self.workspace.fields.order_by("key")

    def get_table(self, rows: Any) -> tables.Table:
        table = super().get_table(rows)
        table.may_edit = self.actor.can(Permission.MANAGE_FIELDS)
        return table

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        taken = set(self.workspace.fields.filter(key__in=[each.key for each in STARTERS]).values_list("key", flat=True))
        return super().get_context_data(starters=[each for each in STARTERS if each.key not in taken], **kwargs)


class FieldEditor(FormPage):
    template_name = "settings/field.html"
    title = "Declare a field"
    form_class = FieldForm
    permission = Permission.MANAGE_FIELDS
    cancel_url = reverse_lazy("settings:fields")

    def load(self) -> None:
        self.field = _field(self.workspace, self.kwargs["id"]) if self.kwargs else None
        if self.field:
            self.title = "Edit a field"

    def get_initial(self) -> dict[str, Any]:
        if self.field:
            return initial_for(self.field)
        starter = _starter(self.request.GET.get("start"))
        return initial_for(Field(**asdict(starter))) if starter else {}

    def get_form(self, form_class: Any = None) -> FieldForm:
        form = super().get_form(form_class)
        form.fields["key"].disabled = bool(self.field)
        return form

    def act(self, form: FieldForm) -> HttpResponse | str:
        parts = {name: value for name, value in form.cleaned_data.items() if name not in ("kind", "options")}
        try:
            with moving_records(self.actor, agreed=self.request.POST.get("previewed", "")) as moved:
                field = (declare_field if self.field else _declare_new)(**parts, actor=self.actor)
                if parts["migration"] and self.field and field.schema_version == self.field.schema_version:
                    raise Invalid.at(
                        "migration", "runs only when the value's schema changes. Change that, or empty this."
                    )
        except NotAgreed as asking:
            return self.render_to_response(self.get_context_data(form=form, leaving=asking.count))
        messages.success(self.request, f"Saved {field.key}.{moved}")
        return "settings:fields"


class AddStarter(Action):
    permission = Permission.MANAGE_FIELDS

    def act(self) -> str:
        starter = _starter(self.request.POST.get("key"))
        if not starter:
            raise Invalid("There is no such common field.")
        try:
            with moving_records(self.actor):
                _declare_new(**asdict(starter), actor=self.actor)
        except NotAgreed as asking:
            messages.warning(self.request, f"Not added yet: its period would take {asking} out of recall. Check it.")
            return f"{reverse('settings:field_new')}?{urlencode({'start': starter.key})}"
        messages.success(self.request, f"Added {starter.key}.")
        return "settings:fields"


class RemoveField(Action):
    permission = Permission.MANAGE_FIELDS

    def act(self) -> str:
        with moving_records(self.actor) as moved:
            field = _field(self.workspace, self.kwargs["id"])
            refuse_if_changed(FieldForm(initial=initial_for(field)), self.request.POST)
            remove_field(field.key, actor=self.actor)
        messages.success(self.request, f"{field.key} is no longer declared. Its records stay.{moved}")
        return "settings:fields"


def _starter(key: str | None) -> Starter | None:
    return next((each for each in STARTERS if each.key == key), None)


def _declare_new(key: str, *, actor: Actor, **parts: Any) -> Field:
    with change(actor) as tx:
        if tx.workspace.fields.filter(key=clean_name("key", key, limit=MAX_KEY_LENGTH)).exists():
            raise Conflict("key: is declared already. Edit that field instead.", field="key")
        return declare_field(key, actor=actor, **parts)


def _field(workspace: Workspace, field_id: UUID) -> Field:
    if field := workspace.fields.filter(id=field_id).first():
        return field
    raise NotFound("There is no such field.")
