"""The one definition of when a record's own time is up, and which policy says so.

Each clock has a list of rules in order of precedence, and the first that matches a record governs that clock. The
sweep, the preview and a record's page all read this list. `retention.reach` adds holds and derived records.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from django.db.models import Case, DateTimeField, DurationField, Expression, ExpressionWrapper, Q, Value, When
from django.db.models.functions import Coalesce, Greatest, Least
from django.db.models.lookups import LessThanOrEqual

from records.models import Record, Workspace
from records.models.record import is_sensitive
from records.validation import EARLIEST
from retention.expiry.clocks import NEVER, Clock, clocks_of, contests_until, contests_until_column
from retention.models.policy import Policy, PolicyAction

_NEVER = Value(NEVER)  # SQLite's LEAST is NULL if any argument is


@dataclass(frozen=True)
class Rule:
    """One limit of one policy; with no policy, one of the workspace's defaults."""

    clock: Clock
    days: int
    policy: Policy | None = None

    @property
    def action(self) -> str:
        return self.policy.action if self.policy else PolicyAction.DELETE

    @property
    def conditions(self) -> dict[str, str | bool]:
        return self.policy.conditions if self.policy else {}

    @property
    def name(self) -> str:
        return self.policy.name if self.policy else "Workspace default"

    @property
    def wording(self) -> str:
        return f"{self.days:,} day{'' if self.days == 1 else 's'} {self.clock.wording}"

    def matches(self, record: Record) -> bool:
        verified = {"verified": bool(record.verified or record.was_verified)}
        return all(
            wanted in record.sensitive if name == "sensitive" else verified.get(name, getattr(record, name)) == wanted
            for name, wanted in self.conditions.items()
        )

    def matching(self) -> Q:
        """`matches` as a filter."""
        others = dict(self.conditions)
        wanted = others.pop("verified", None)
        labelled = is_sensitive(str(others.pop("sensitive"))) if "sensitive" in others else Q()
        is_verified = Q(verified=True) | Q(was_verified=True)
        return Q(**others) & labelled & (Q() if wanted is None else is_verified if wanted else ~is_verified)


@dataclass(frozen=True)
class Deadline:
    at: datetime
    rule: Rule
    extended: bool  # an operator put it off until `at`


def _contested() -> Expression:
    return Coalesce(contests_until_column(), Value(EARLIEST), output_field=DateTimeField())


def _precedence(rule: Rule) -> tuple[Any, ...]:
    """The most attributes, then the shorter period; of two that are alike in both, the one that asks first."""
    return -len(rule.conditions), rule.days, rule.action != PolicyAction.REVIEW


class Rulebook:
    def __init__(self, workspace: Workspace, policies: Iterable[Policy]) -> None:
        self.workspace = workspace
        self.policies = list(policies)
        self.clocks = clocks_of(workspace)
        self.rules = {clock.code: self._rules_for(clock) for clock in self.clocks}

    @classmethod
    def of(cls, workspace: Workspace) -> "Rulebook":
        return cls(workspace, Policy.objects.filter(workspace=workspace).order_by("created_at", "id"))

    def policy_rules(self, clock: Clock) -> list[Rule]:
        """In order of precedence."""
        limits = ((getattr(policy, clock.policy_limit, None), policy) for policy in self.policies)
        return sorted((Rule(clock, days, policy) for days, policy in limits if days is not None), key=_precedence)

    def _rules_for(self, clock: Clock) -> list[Rule]:
        rules = self.policy_rules(clock)
        if clock.default_limit:
            rules.append(Rule(clock, getattr(self.workspace, clock.default_limit)))
        # Nothing gets past a rule that matches every record.
        last = next((index for index, rule in enumerate(rules) if not rule.conditions), len(rules))
        return [replace(rule, days=max(rule.days, clock.least_days)) for rule in rules[: last + 1]]

    def says_the_same_as(self, other: "Rulebook") -> bool:
        return self._terms() == other._terms()

    def _terms(self) -> list[list[tuple[Any, ...]]]:
        return [[(rule.days, rule.action, rule.conditions) for rule in rules] for rules in self.rules.values()]

    def deadlines(self, record: Record) -> list[Deadline]:
        """One for each clock that runs on this record under some rule, soonest first."""
        found: list[Deadline] = []
        contested = contests_until(record)
        if contested == NEVER:
            return found
        for clock in self.clocks:
            start = clock.start_of(record)
            rule = start and next((rule for rule in self.rules[clock.code] if rule.matches(record)), None)
            if start and rule:
                at = start.astimezone(UTC) + clock.period(rule.days)
                at = max(at, contested or at)
                extended_to = max(at, record.keep_until or at)
                found.append(Deadline(extended_to, rule, extended=extended_to > at))
        return sorted(found, key=lambda deadline: deadline.at)

    def deadline(self, record: Record, action: str = PolicyAction.DELETE) -> Deadline | None:
        return next((each for each in self.deadlines(record) if each.rule.action == action), None)

    def due_by(self, moment: datetime, action: str = PolicyAction.DELETE) -> Q:
        """`deadline(record, action).at <= moment` as a filter. It compares dates and adds none, so it scans fast."""
        due = Q(pk__in=[])
        for clock in self._clocks_with(action):
            cutoff = self._governing(clock, action, lambda rule: moment - rule.clock.period(rule.days), DateTimeField())
            shortest = min(rule.days for rule in self.rules[clock.code] if rule.action == action)
            has_run_out = LessThanOrEqual(ExpressionWrapper(clock.start, DateTimeField()), cutoff)
            due |= Q(clock.may_start_by(moment - clock.period(shortest)), has_run_out)
        return due & (Q(keep_until=None) | Q(keep_until__lte=moment)) & Q(LessThanOrEqual(_contested(), moment))

    def due_at(self, action: str = PolicyAction.DELETE) -> Expression:
        """`deadline(record, action).at` as a column, for the records that `due_by` selects."""
        times = []
        for clock in self._clocks_with(action):
            period = self._governing(clock, action, lambda rule: rule.clock.period(rule.days), DurationField())
            times.append(Coalesce(ExpressionWrapper(clock.start + period, DateTimeField()), _NEVER))
        soonest = Least(*times, _NEVER) if times else _NEVER
        return Greatest(soonest, Coalesce("keep_until", Value(EARLIEST)), _contested())

    def _clocks_with(self, action: str) -> list[Clock]:
        return [clock for clock in self.clocks if any(rule.action == action for rule in self.rules[clock.code])]

    def _governing(self, clock: Clock, action: str, value_of: Callable[[Rule], Any], column: Any) -> Expression:
        """The value for the rule that governs a row's clock; NULL if none does, or it has another action."""
        cases, otherwise = [], Value(None, column)
        for rule in self.rules[clock.code]:
            value = Value(value_of(rule) if rule.action == action else None, column)
            if rule.conditions:
                cases.append(When(rule.matching(), then=value))
            else:
                otherwise = value
        return Case(*cases, default=otherwise, output_field=column)
