"""The queue of records whose time is up, and the two decisions on them."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any
from uuid import UUID

import django_filters as filters
import django_tables2 as tables
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse, reverse_lazy
from django.utils import timezone
from django.utils.html import format_html

from memory_admin.dashboard.retention.forms import DeleteForm, ExtendForm
from memory_admin.dashboard.retention.section import RetentionList
from memory_admin.dashboard.retention.wording import counted
from memory_admin.dashboard.tables import CustomerColumn, StatusColumn, Table, TextColumn, TimeColumn
from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.views import FormPage, go_to
from records.db.dialect import id_list
from records.errors import Conflict, Invalid
from records.filters import MAX_QUERY_LENGTH, NameFilter, containing
from records.models import Record, Workspace
from records.permissions import Permission
from records.vocabulary import Authority, Category
from retention.expiry.decisions import Disposal, awaiting_decision, delete_awaiting, extend_awaiting
from retention.models.policy import PolicyAction
from retention.reach import reach_of

SAMPLES = 5
MOST_EXTENDED = 50


class DecisionFilter(filters.FilterSet):
    q = filters.CharFilter(method="search", label="Search", max_length=MAX_QUERY_LENGTH)
    category = filters.ChoiceFilter(choices=Category.choices, label="Category", empty_label="Any")
    authority = filters.ChoiceFilter(choices=Authority.choices, label="Authority", empty_label="Any")
    customer = NameFilter("customer__external_id", label="Customer id")
    key = NameFilter(label="Key")

    def search(self, records: QuerySet[Record], _: str, words: str) -> QuerySet[Record]:
        return records.filter(containing(words))


class RecordColumn(TextColumn):
    def render(self, value: Any, record: Record) -> str:  # type: ignore[override]
        url = reverse("records:detail", args=[record.id])
        return format_html('<a id="text-{}" href="{}">{}</a>', record.id, url, super().render(value))


class DecisionTable(Table):
    choose = tables.Column("", empty_values=(), exclude_from_export=True, attrs={"td": {"class": "row-choice"}})
    text = RecordColumn(verbose_name="Record", length=120, attrs={"td": {"class": "row-subject"}})
    customer = CustomerColumn(verbose_name="Customer")
    status = StatusColumn(verbose_name="Status")
    rule = tables.Column("Policy")
    last_recalled_at = TimeColumn(verbose_name="Last recalled", relative=True, default="Never")
    due_at = TimeColumn(verbose_name="Due", relative=True, orderable=True)
    decide = tables.Column("", empty_values=(), exclude_from_export=True, attrs={"td": {"class": "row-buttons"}})

    def render_choose(self, record: Record) -> str:
        box = '<input class="form-check-input" type="checkbox" form="chosen" name="record" '
        return format_html(box + 'value="{0}" aria-labelledby="text-{0}">', record.id)

    def render_rule(self, value: Any) -> str:
        return format_html('{}<div class="text-secondary small">{}</div>', ui.user_text(value.name), value.wording)

    def value_rule(self, value: Any) -> str:
        return f"{value.name}: {value.wording}"

    def render_decide(self, record: Record) -> str:
        button = '<a class="btn btn-sm" href="{0}?record={1}" aria-describedby="text-{1}">{2}</a>'
        extend = format_html(button, reverse("retention:extend"), record.id, "Extend")
        return format_html("{} {}", extend, format_html(button, reverse("retention:delete"), record.id, "Delete"))


def _queue(workspace: Workspace) -> QuerySet[Record]:
    return awaiting_decision(workspace).select_related("customer").order_by("disposition__due_at", "id")


class Decisions(RetentionList):
    title = "Retention decisions"
    template_name = "retention/decisions.html"
    table_class = DecisionTable
    filterset_class = DecisionFilter
    empty_icon = "circle-check"
    empty_title = "No record waits for a decision"
    empty_text = "A sweep puts a record here when its time is up under a policy that asks an operator."

    def get_queryset(self) -> QuerySet[Record]:
        return _queue(self.workspace)

    def get_table(self, rows: Any) -> tables.Table:
        return DecisionTable(rows, exclude=() if self.actor.can(Permission.FORGET) else ("choose", "decide"))

    def prepare_rows(self, rows: list[Any]) -> None:
        for record in rows:
            deadline = self.book.deadline(record, PolicyAction.REVIEW)
            record.rule = deadline and deadline.rule


class Decide(FormPage):
    """For the records that the address names: each `record`, or with `all` whatever matches its filters."""

    permission = Permission.FORGET
    template_name = "retention/decide.html"
    cancel_url = reverse_lazy("retention:decisions")
    verb = ""

    def load(self) -> None:
        self.records = _chosen(_queue(self.workspace), self.request.GET)
        self.ids = list(self.records.values_list("id", flat=True))
        self.title = self.submit_label = f"{self.verb} {counted(len(self.ids), 'record')}"
        self.digest = _digest(self.ids)

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().get(request, *args, **kwargs) if self.ids else self._nothing_waits()

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return super().post(request, **kwargs) if self.ids else self._nothing_waits()

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(samples=self.records[:SAMPLES], more=max(len(self.ids) - SAMPLES, 0), **kwargs)

    def act(self, form: Any) -> str:
        if form.cleaned_data["shown"] != self.digest:
            raise Conflict("The queue changed while this page was open, so nothing was done. Check it again.")
        messages.success(self.request, self.decide(form.cleaned_data))
        return "retention:decisions"

    def decide(self, values: dict[str, Any]) -> str:
        raise NotImplementedError

    def _nothing_waits(self) -> HttpResponse:
        messages.info(self.request, "None of those records waits for a decision now.")
        return go_to(self.request, "retention:decisions")


class Delete(Decide):
    form_class = DeleteForm
    verb = "Delete"
    lead = "They are deleted at once, and cannot be restored."
    is_destructive = True

    def load(self) -> None:
        super().load()
        self.reach = reach_of(self.workspace, self.ids, by_policy=True)
        self.derived = Record.objects.filter(id__in=id_list(self.reach.derived - self.reach.held))
        self.extended = self.derived.filter(keep_until__gt=timezone.now())
        self.digest = _digest(self.ids, self.reach.derived, self.reach.held, self.extended.values_list("id", flat=True))

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        """Each that someone chose to keep is named, up to a page of them, and the rest by example."""
        extended = list(self.extended.select_related("customer").order_by("-keep_until", "id")[:MOST_EXTENDED])
        others = self.derived.exclude(id__in=self.extended).select_related("customer").order_by("id")[:SAMPLES]
        derived = len(self.reach.derived - self.reach.held)
        return super().get_context_data(
            derived=derived,
            extended_count=self.extended.count(),
            extended=extended,
            others=others,
            more_derived=derived - len(extended) - len(others),
            held=len(self.reach.held),
            **kwargs,
        )

    def decide(self, values: dict[str, Any]) -> str:
        done = delete_awaiting(self.ids, values["reason"], actor=self.actor)
        along = f", and {done.derived:,} made from them" if done.derived else ""
        return f"Deleted {counted(done.decided, 'record')}{along}.{_skipped(done)}"


class Extend(Decide):
    form_class = ExtendForm
    verb = "Extend"
    lead = "No policy deletes them before the new date, unless it deletes a record that they were made from."

    def decide(self, values: dict[str, Any]) -> str:
        done = extend_awaiting(self.ids, values["days"], values["reason"], actor=self.actor)
        return f"Extended {counted(done.decided, 'record')} by {counted(values['days'], 'day')}.{_skipped(done)}"


def _chosen(queue: QuerySet[Record], query: QueryDict) -> QuerySet[Record]:
    try:
        if "all" not in query:
            return queue.filter(id__in=[UUID(each) for each in query.getlist("record")])
    except ValueError:
        raise Invalid.at("record", "must be a record's id.") from None
    matching = DecisionFilter(query, queue)
    return matching.qs if matching.is_valid() else queue.none()


def _digest(*groups: Iterable[UUID]) -> str:
    return sha256(" ".join("".join(each.hex for each in sorted(group)) for group in groups).encode()).hexdigest()


def _skipped(done: Disposal) -> str:
    return f" {done.skipped:,} no longer waited for a decision." if done.skipped else ""
