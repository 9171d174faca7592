"""The writes of each day, by the workspace's calendar. Each change counts its own: see `Change.writes`."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Count, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from records.models import Workspace
from records.models.record import WRITTEN_AS


def last_days(workspace: Workspace, count: int) -> list[date]:
    today = timezone.localdate(timezone=workspace.zone)
    return [today - timedelta(days=back) for back in reversed(range(count))]


def writes_by_day(workspace: Workspace, since: date) -> Counter[tuple[date, str]]:
    """By day and outcome."""
    rows = workspace.write_tallies.filter(day__gte=since).values_list("day", "outcome").annotate(Sum("count"))
    return Counter({(day, outcome): count for day, outcome, count in rows})


def stored_by_day(workspace: Workspace, since: date) -> Counter[tuple[date, str]]:
    """As `writes_by_day`, of the writes whose records are still there. It reads each of them."""
    records = workspace.records.filter(created_at__gte=datetime.combine(since, time(), workspace.zone))
    counts = {outcome: Count("id", filter=wanted) for outcome, wanted in WRITTEN_AS.items()}
    rows: Iterable[Any] = records.values(day=TruncDate("created_at", tzinfo=workspace.zone)).annotate(**counts)
    return Counter({(row["day"], outcome): row[outcome] for row in rows for outcome in WRITTEN_AS})


def writes_by_cell(workspace: Workspace, since: date) -> defaultdict[tuple[str, str], Counter[str]]:
    """By category and authority, then by outcome."""
    cells: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for tally in workspace.write_tallies.filter(day__gte=since):
        cells[tally.category, tally.authority][tally.outcome] += tally.count
    return cells
