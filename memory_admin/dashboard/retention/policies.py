"""The list of policies, with what they will delete."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

import django_filters as filters
import django_tables2 as tables
from django.db.models import Case, Q, QuerySet, When
from django.template.loader import render_to_string
from django.utils.html import format_html_join

from memory_admin.dashboard.overview.charts import deletions_chart
from memory_admin.dashboard.retention.section import RetentionList
from memory_admin.dashboard.retention.wording import LIMIT_WORDS, conditions_of, limits_of
from memory_admin.dashboard.tables import Table, TextColumn
from memory_admin.dashboard.templatetags import ui
from records.permissions import Permission
from records.vocabulary import Authority, Category
from retention.expiry.overruled import Overruled, overruled_limits
from retention.expiry.starting_points import STARTING_POINTS
from retention.models.policy import Policy, PolicyAction


class PolicyFilter(filters.FilterSet):
    q = filters.CharFilter("name", "icontains", label="Name", max_length=255)
    category = filters.ChoiceFilter(method="covering", choices=Category.choices, label="Category", empty_label="Any")
    authority = filters.ChoiceFilter(method="covering", choices=Authority.choices, label="Authority", empty_label="Any")
    action = filters.ChoiceFilter(choices=PolicyAction.choices, label="Then", empty_label="Any")

    def covering(self, policies: QuerySet[Policy], name: str, value: str) -> QuerySet[Policy]:
        return policies.filter(**{f"{name}__in": [value, ""]})


class PolicyTable(Table):
    name = TextColumn(verbose_name="Policy", orderable=True, attrs={"td": {"class": "fw-medium"}})
    conditions = tables.Column("Applies to", empty_values=())
    limits = tables.Column("Keep for", empty_values=(), attrs={"td": {"class": "text-nowrap"}})
    action = tables.Column("Then", orderable=True)
    options = tables.Column("", empty_values=(), exclude_from_export=True, attrs={"td": {"class": "row-buttons"}})

    may_change = False
    overruled: Sequence[Overruled] = ()

    def render_conditions(self, record: Policy) -> str:
        chip = '<span class="condition"><span>{}</span> <bdi class="user-text">{}</bdi></span>'
        return format_html_join(" ", chip, conditions_of(record)) or "Every record"

    def value_conditions(self, record: Policy) -> str:
        return "; ".join(f"{name}: {value}" for name, value in conditions_of(record))

    def render_limits(self, record: Policy) -> str:
        unused = self._unused(record)
        never = ui.badge("Never applies", "yellow")
        lines = ((days, words, never if words in unused else "") for days, words in limits_of(record))
        return format_html_join("", '<div>{} <span class="text-secondary">{}</span> {}</div>', lines)

    def value_limits(self, record: Policy) -> str:
        unused = self._unused(record)
        return "; ".join(f"{days} {words}{' (never applies)' * (words in unused)}" for days, words in limits_of(record))

    def _unused(self, policy: Policy) -> set[str]:
        return {LIMIT_WORDS[each.limit] for each in self.overruled if each.policy == policy}

    def render_action(self, record: Policy) -> str:
        look = ("yellow", "user") if record.action == PolicyAction.REVIEW else ("grey", "trash")
        return ui.badge(record.get_action_display(), *look)

    def render_options(self, record: Policy) -> str:
        matches = {
            name: str(value).lower() if name == "verified" else value for name, value in record.conditions.items()
        }
        context = {"policy": record, "query": urlencode(matches), "may_change": self.may_change}
        return render_to_string("retention/policy_options.html", context)


class Policies(RetentionList):
    title = "Retention"
    template_name = "retention/policies.html"
    table_class = PolicyTable
    filterset_class = PolicyFilter

    def get_queryset(self) -> QuerySet[Policy]:
        unset = [Q(category=""), Q(purpose=""), Q(authority=""), Q(key=""), Q(verified=None), Q(sensitive="")]
        attributes: Any = sum(Case(When(each, then=0), default=1) for each in unset)
        return self.workspace.policies.order_by(attributes.desc(), "created_at", "id")

    def get_table(self, rows: Any) -> tables.Table:
        table = PolicyTable(rows)
        table.may_change = self.actor.can(Permission.MANAGE_POLICIES)
        table.overruled = overruled_limits(self.book)
        return table

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        chart = deletions_chart(self.workspace, "Records to be deleted in the next 90 days")
        taken = [policy.conditions for policy in self.book.policies]
        starting_points = {
            code: point for code, point in STARTING_POINTS.items() if Policy(**point.terms).conditions not in taken
        }
        return super().get_context_data(chart=chart, starting_points=starting_points, **kwargs)
