"""Counts how the runs of each arm ended, for the comparison in `interval`."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, date
from typing import Any, NamedTuple

from django.db.models import Count, Sum
from django.db.models.functions import TruncDate

from records.actor import Actor
from records.models import Run
from records.permissions import Permission
from records.runs.interval import Arm, Effect
from records.runs.lookup import runs_in_reach


class Counted(NamedTuple):
    day: date  # on which they started, in UTC
    baseline: bool
    outcome: str
    runs: int


def count_runs(
    actor: Actor, *, since: date | None = None, before: date | None = None, drawn_only: bool = False
) -> list[Counted]:
    """From the tally. That knows no purposes, so the runs of a member who has only some are counted one by one."""
    actor.require(Permission.INSPECT)
    rows: Any = actor.workspace.run_tallies.all()
    total: Sum | Count = Sum("count")
    if actor.purposes:
        rows, total = runs_in_reach(actor).annotate(day=TruncDate("started_at", tzinfo=UTC)), Count("id")
    wanted = {"day__gte": since, "day__lt": before, "chosen": False if drawn_only else None}
    rows = rows.filter(**{name: value for name, value in wanted.items() if value is not None})
    grouped = rows.values_list("day", "baseline", "outcome").annotate(total=total).order_by("day")
    return [Counted(*row) for row in grouped if row[-1]]


def effect_of(counted: Iterable[Counted]) -> Effect:
    totals: Counter[tuple[bool, str]] = Counter()
    for each in counted:
        totals[each.baseline, each.outcome] += each.runs

    def arm(baseline: bool) -> Arm:
        successes, failures = totals[baseline, Run.Outcome.SUCCESS], totals[baseline, Run.Outcome.FAILURE]
        return Arm(successes + failures, successes, unreported=totals[baseline, ""])

    return Effect(with_memory=arm(False), without_memory=arm(True))
