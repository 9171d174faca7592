"""The schedule, the sweep in progress and the past ones."""

from typing import Any

import django_filters as filters
import django_tables2 as tables
from django.contrib import messages
from django.db.models import QuerySet
from django.urls import reverse_lazy
from django.utils.html import format_html

from memory_admin.dashboard.retention.forms import ScheduleForm
from memory_admin.dashboard.retention.section import RetentionList
from memory_admin.dashboard.retention.wording import cleared_in_words
from memory_admin.dashboard.tables import PlainValueColumn, Table, TimeColumn
from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.views import Action, FormPage
from records.permissions import Permission
from retention.backups import unconfirmed_restore
from retention.expiry.schedule import set_schedule
from retention.expiry.sweep import request_sweep, unpause_sweeps
from retention.expiry.sweep_health import schedule_of
from retention.models import SweepRun

Status = SweepRun.Status
TONES: dict[str, str] = {
    Status.RUNNING: "blue",
    Status.COMPLETED: "green",
    Status.FAILED: "red",
    Status.INTERRUPTED: "orange",
    Status.PAUSED: "yellow",
}
FIGURE = {"th": {"class": "text-end"}, "td": {"class": "text-end"}}


class SweepFilter(filters.FilterSet):
    status = filters.ChoiceFilter(choices=Status.choices, label="Result", empty_label="Any")
    trigger = filters.ChoiceFilter(choices=SweepRun.Trigger.choices, label="Started by", empty_label="Any")
    deleted = filters.ChoiceFilter(
        lookup_expr="gte", choices=[("1", "At least one"), ("100", "100 or more")], label="Deleted", empty_label="Any"
    )


class CountColumn(PlainValueColumn):
    def __init__(self, name: str, **kwargs: Any) -> None:
        super().__init__(name, attrs=FIGURE, **kwargs)

    def render(self, value: int) -> str:
        return f"{value:,}" if value else format_html('<span class="text-secondary">{}</span>', value)


class SweepTable(Table):
    created_at = TimeColumn(verbose_name="When", orderable=True)
    status = tables.Column("Result")
    trigger = tables.Column("Started by")
    deleted = CountColumn("Deleted", orderable=True)
    held = CountColumn("Kept by holds")
    referred = CountColumn("Sent to decide")
    cleared = tables.Column("Also cleared")
    seconds = PlainValueColumn("Seconds", attrs=FIGURE)

    def render_status(self, value: str, record: SweepRun) -> str:
        badge = ui.badge(value, TONES.get(record.status, "grey"))
        return format_html("{} <code>{}</code>", badge, record.error) if record.error else badge

    def render_cleared(self, value: dict[str, int]) -> str:
        return cleared_in_words(value) or "—"

    def value_cleared(self, value: dict[str, int]) -> str:
        return cleared_in_words(value)

    def render_seconds(self, value: float) -> str:
        return f"{value:,.1f}"


class Sweeps(RetentionList):
    title = "Retention sweeps"
    template_name = "retention/sweeps.html"
    table_class = SweepTable
    filterset_class = SweepFilter
    per_page = 25
    empty_icon = "history"
    empty_title = "No sweep has run yet"
    empty_text = "Each one is listed here for 90 days. An administrator can run the first one now."

    def get_queryset(self) -> QuerySet[SweepRun]:
        return self.workspace.sweep_runs.defer("forecast").order_by("-created_at", "-id")

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(restore=unconfirmed_restore(self.workspace), **kwargs)


class EditSchedule(FormPage):
    permission = Permission.MANAGE_POLICIES
    title = "Sweep schedule"
    lead = "A record is deleted by the first sweep after its time is up."
    template_name = "retention/schedule.html"
    form_class = ScheduleForm
    submit_label = "Save the schedule"
    cancel_url = reverse_lazy("retention:sweeps")

    def get_initial(self) -> dict[str, Any]:
        schedule = schedule_of(self.workspace)
        return {name: getattr(schedule, name) for name in ScheduleForm.base_fields}

    def act(self, form: ScheduleForm) -> str:
        messages.success(self.request, f"Saved the schedule: {set_schedule(**form.cleaned_data, actor=self.actor)}.")
        return "retention:sweeps"


class RunNow(Action):
    permission = Permission.MANAGE_POLICIES

    def act(self) -> str:
        request_sweep(actor=self.actor)
        return "retention:sweeps"


class Unpause(Action):
    permission = Permission.ADMINISTER

    def act(self) -> str:
        unpause_sweeps(actor=self.actor)
        messages.success(self.request, "Sweeps follow their schedule again.")
        return "retention:sweeps"
