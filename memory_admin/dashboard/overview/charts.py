from datetime import date, datetime, time, timedelta

from django.urls import reverse
from django.utils import dateformat
from django.utils.http import urlencode

from memory_admin.dashboard.charts import BarChart, Series
from records.models import Workspace
from records.vocabulary import Outcome
from records.writing.tallies import last_days, writes_by_day
from retention.expiry.forecast import coming_deletions

DAYS_OF_WRITES = 30


def writes_chart(workspace: Workspace) -> BarChart:
    days = last_days(workspace, DAYS_OF_WRITES)
    counts = writes_by_day(workspace, days[0])
    stored_on = [f"{reverse('records:index')}?{_written_on(workspace, day)}" for day in days]
    # A duplicate or a refused write leaves no record; the grid shows in which cells they fell.
    grid = [reverse("settings:index")] * len(days)
    outcomes = [
        (Outcome.ACCEPTED, "Accepted", "green", stored_on),
        (Outcome.REVIEW, "Sent to review", "yellow", stored_on),
        (Outcome.DUPLICATE, "Duplicate", "grey", grid),
        (Outcome.REFUSED, "Refused", "red", grid),
    ]
    series = [Series(name, [counts[day, each] for day in days], tone, links) for each, name, tone, links in outcomes]
    return BarChart("Writes by outcome", [_label(day) for day in days], series)


def deletions_chart(workspace: Workspace) -> BarChart:
    days, counts = zip(*coming_deletions(workspace), strict=True)
    series = Series("Records", list(counts), "blue", [reverse("retention:index")] * len(days))
    return BarChart("Coming deletions", [_label(day) for day in days], [series])


def _written_on(workspace: Workspace, day: date) -> str:
    """With offsets: the day is the workspace's, and the reader may have another time zone."""
    start = datetime.combine(day, time(), workspace.zone)
    return urlencode({"created_from": start.isoformat(), "created_until": (start + timedelta(days=1)).isoformat()})


def _label(day: date) -> str:
    return dateformat.format(day, "j M")
