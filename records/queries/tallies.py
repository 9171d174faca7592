"""How many writes there were lately, by the workspace's calendar."""

from collections import Counter, defaultdict
from datetime import date, timedelta

from django.db.models import Sum
from django.utils import timezone

from records.models import Workspace


def last_days(workspace: Workspace, count: int) -> list[date]:
    today = timezone.localdate(timezone=workspace.zone)
    return [today - timedelta(days=back) for back in reversed(range(count))]


def writes_by_day(workspace: Workspace, since: date) -> Counter[tuple[date, str]]:
    """By day and outcome."""
    rows = workspace.write_tallies.filter(day__gte=since).values_list("day", "outcome").annotate(Sum("count"))
    return Counter({(day, outcome): count for day, outcome, count in rows})


def writes_by_cell(workspace: Workspace, since: date) -> defaultdict[tuple[str, str], Counter[str]]:
    """By category and authority, then by outcome."""
    cells: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for tally in workspace.write_tallies.filter(day__gte=since):
        cells[tally.category, tally.authority][tally.outcome] += tally.count
    return cells
