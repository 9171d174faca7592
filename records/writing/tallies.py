"""Counts the writes of each day, by the workspace's calendar."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db import connection
from django.db.models import Count, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from records.change import Change
from records.db.sql import cursor
from records.models import Workspace
from records.models.record import WRITTEN_AS

# Written out, since every write pays for it, and the ORM's upsert can only overwrite a column, not add to it.
_ADD = """
    INSERT INTO records_writetally (workspace_id, day, category, authority, outcome, count)
    VALUES (%s, %s, %s, %s, %s, %s)
    ON CONFLICT (workspace_id, day, category, authority, outcome)
    DO UPDATE SET count = records_writetally.count + excluded.count
"""


def count_writes(tx: Change, writes: Iterable[tuple[str, str, str]]) -> None:
    """Adds writes, each a category, an authority and an outcome, to today's tally."""
    workspace_id = Workspace._meta.pk.get_db_prep_value(tx.workspace.id, connection)
    day = tx.now.astimezone(tx.workspace.zone).date()
    with cursor() as opened:
        for cell, count in Counter(writes).items():
            opened.execute(_ADD, [workspace_id, day, *map(str, cell), count])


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
