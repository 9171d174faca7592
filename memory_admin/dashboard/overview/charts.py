from datetime import date, datetime, time, timedelta

from django.urls import reverse
from django.utils import dateformat
from django.utils.http import urlencode

from memory_admin.dashboard.charts import BarChart, Series
from records.models import Workspace
from records.models.record import WRITTEN_AS
from records.vocabulary import Outcome
from records.writing.tallies import last_days, stored_by_day, writes_by_day
from retention.expiry.forecast import coming_deletions, has_live_forecast

DAYS_OF_WRITES = 30
COUNTED_WRITES = 20_000  # the newest days that have no more between them are counted record by record


def writes_chart(workspace: Workspace, *, only_stored: bool = False) -> BarChart:
    """A bar opens a list only where its records were counted. A duplicate or a refused write leaves none.

    `only_stored` leaves out the tallies, which know no purposes.
    """
    days = last_days(workspace, DAYS_OF_WRITES)
    tallied = (stored_by_day if only_stored else writes_by_day)(workspace, days[0])
    written = [sum(tallied[day, each] for each in WRITTEN_AS) for day in days]
    counted = [day for at, day in enumerate(days) if sum(written[at:]) <= COUNTED_WRITES]
    stored = stored_by_day(workspace, counted[0]) if counted else tallied

    def listed(outcome: str, name: str, tone: str) -> Series:
        values = [(stored if day in counted else tallied)[day, outcome] for day in days]
        links = [_written_on(workspace, day, outcome) if day in counted else "" for day in days]
        return Series(name, values, tone, links)

    accepted, review = listed(Outcome.ACCEPTED, "Accepted", "green"), listed(Outcome.REVIEW, "Sent to review", "yellow")
    deleted = [max(count - accepted.values[at] - review.values[at], 0) for at, count in enumerate(written)]
    series = [
        accepted,
        review,
        Series("Duplicate", [tallied[day, Outcome.DUPLICATE] for day in days], "grey"),
        Series("Refused", [tallied[day, Outcome.REFUSED] for day in days], "red"),
        Series("Deleted since", deleted, "purple"),
    ]
    return BarChart("Writes by outcome", [_label(day) for day in days], series[:2] if only_stored else series)


def deletions_chart(workspace: Workspace, title: str = "Coming deletions") -> BarChart:
    """The last sweep's forecast has no list behind it."""
    days, counts = zip(*coming_deletions(workspace), strict=True)
    links = [f"{reverse('records:index')}?goes_on={day}" for day in days] if has_live_forecast(workspace) else []
    return BarChart(title, [_label(day) for day in days], [Series("Records", list(counts), "blue", links)])


def _written_on(workspace: Workspace, day: date, outcome: str) -> str:
    """With offsets: the day is the workspace's, and the reader may have another time zone."""
    start = datetime.combine(day, time(), workspace.zone)
    span = {"created_from": start.isoformat(), "created_until": (start + timedelta(days=1)).isoformat()}
    return f"{reverse('records:index')}?{urlencode(span | {'outcome': outcome})}"


def _label(day: date) -> str:
    return dateformat.format(day, "j M")
