"""The list of runs."""

from typing import Any
from uuid import UUID

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.db.models import Count, QuerySet
from django.urls import reverse
from django.utils.html import format_html

from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.tables import CustomerColumn, PlainValueColumn, Table, TimeColumn
from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.templatetags.record_parts import start
from memory_admin.dashboard.templatetags.run_parts import arm_badge, outcome_badge
from records.actor import Actor
from records.customers.details import find_customer
from records.filters import TimeFilter
from records.models import Quarantine, Run, RunLink
from records.normal_forms import normalise
from records.review.quarantine import once_covered
from records.runs.lookup import runs_in_reach, runs_that_got

Runs = QuerySet[Run]
NO_OUTCOME = "none"
# The filters that only a link sets, with what the list then says.
NARROWED = {
    "customer_id": "Only one customer's runs.",
    "record": "Only the runs that got one record.",
    "quarantine": "Only the runs that got a record of one quarantine.",
}


class RunTable(Table):
    name = PlainValueColumn("Run", attrs={"td": {"class": "name-cell"}})
    customer = CustomerColumn(attrs={"td": {"class": "name-cell"}})
    started_at = TimeColumn("Started")
    baseline = tables.Column("Arm")
    outcome = tables.Column(empty_values=())
    reported = tables.Column("Wrong records", attrs={"cell": {"class": "text-end"}})

    def render_name(self, record: Run) -> str:
        url = reverse("runs:detail", args=[record.id])
        return format_html('<a href="{}">{}</a>', url, ui.user_text(start(record.name, 60)))

    def value_name(self, record: Run) -> str:
        return record.name

    def render_baseline(self, record: Run) -> str:
        return arm_badge(record)

    def render_outcome(self, record: Run) -> str:
        return outcome_badge(record)

    def value_outcome(self, record: Run) -> str:
        return record.outcome

    def render_reported(self, value: int) -> str:
        return f"{value:,}" if value else "—"

    def value_reported(self, value: int) -> int:
        return value


class RunFilter(filters.FilterSet):
    customer = filters.CharFilter(method="of_customer", label="Customer id")
    run = filters.CharFilter(method="named", label="Run id")
    outcome = filters.ChoiceFilter(
        method="ended", choices=[*Run.Outcome.choices, (NO_OUTCOME, "No outcome")], label="Outcome", empty_label="Any"
    )
    arm = filters.ChoiceFilter(
        method="in_arm", choices=[("memory", "With memory"), ("baseline", "Baseline")], label="Arm", empty_label="Any"
    )
    since = TimeFilter("started_at", "gte", label="From")
    before = TimeFilter("started_at", "lt", label="Before")
    customer_id = filters.UUIDFilter("customer", widget=forms.HiddenInput, label="Customer")
    record = filters.UUIDFilter(method="that_got", widget=forms.HiddenInput, label="Record")
    quarantine = filters.UUIDFilter(method="that_got_from", widget=forms.HiddenInput, label="Quarantine")

    def __init__(self, *args: Any, actor: Actor) -> None:
        super().__init__(*args)
        self.actor = actor

    def of_customer(self, runs: Runs, _: str, typed: str) -> Runs:
        customer = find_customer(self.actor.workspace, normalise("NFC", typed))
        return runs.filter(customer=customer.merged_into_id or customer.id) if customer else runs.none()

    def named(self, runs: Runs, _: str, typed: str) -> Runs:
        return runs.filter(name=normalise("NFC", typed))

    def ended(self, runs: Runs, _: str, outcome: str) -> Runs:
        return runs.filter(outcome="" if outcome == NO_OUTCOME else outcome)

    def in_arm(self, runs: Runs, _: str, arm: str) -> Runs:
        return runs.filter(baseline=arm == "baseline")

    def that_got(self, runs: Runs, _: str, record_id: UUID) -> Runs:
        return runs & runs_that_got(self.actor, [record_id])

    def that_got_from(self, runs: Runs, _: str, quarantine_id: UUID) -> Runs:
        quarantine = Quarantine.objects.filter(workspace=self.actor.workspace, id=quarantine_id).first()
        return runs & runs_that_got(self.actor, once_covered(quarantine)) if quarantine else runs.none()


class RunList(ListPage):
    template_name = "runs/index.html"
    title = "Runs"
    lead = "Each conversation or task that an agent named: what it got, what it wrote, and how it ended."
    table_class = RunTable
    visible_filters = 6
    empty_icon, empty_title = "timeline", "No runs yet"
    empty_text = "A run appears when an application sends its id as “run”, with a token or a call."

    def get_queryset(self) -> Runs:
        return runs_in_reach(self.actor).select_related("customer").order_by("-started_at", "-id")

    def get_filterset(self, rows: Runs) -> RunFilter:
        return RunFilter(self.request.GET, rows, actor=self.actor)

    def prepare_rows(self, rows: list[Any]) -> None:
        wrong = RunLink.objects.filter(run__in=[each.id for each in rows], kind=RunLink.Kind.WRONG)
        counts = dict(wrong.values_list("run").annotate(Count("record_id")))
        for each in rows:
            each.reported = counts.get(each.id, 0)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        narrowed = [words for name, words in NARROWED.items() if self.request.GET.get(name)]
        return super().get_context_data(narrowed=narrowed, **kwargs)
