"""Lays records out as bars of validity along one axis. Places are in per cent of its length."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta
from django.utils import dateformat, timezone

from records.models import Record
from records.vocabulary import CATEGORY_GROUPS

# One record from long ago, or valid for decades, must not squeeze the others into a corner.
FURTHEST_BACK, FURTHEST_AHEAD = timedelta(days=3 * 365), timedelta(days=365)
SHORTEST_PAST = timedelta(days=7)
THINNEST_BAR = 0.8
MOST_TICKS = 6
STEPS = [*(relativedelta(days=n) for n in (2, 7, 14)), *(relativedelta(months=n) for n in (1, 2, 3, 6, 12))]
HEADINGS = {
    "semantic": "Facts and preferences",
    "episodic": "Observations and summaries",
    "procedural": "Procedures and instructions",
    "working": "Task state",
}


@dataclass(frozen=True)
class Bar:
    record: Record
    left: float
    width: float
    starts_earlier: bool
    goes_on: bool


@dataclass(frozen=True)
class Group:
    name: str
    heading: str
    bars: list[Bar]


@dataclass(frozen=True)
class Timeline:
    groups: list[Group]
    ticks: list[tuple[float, str]]
    today: float


def lay_out(records: Sequence[Record], now: datetime) -> Timeline:
    dates = [at for record in records for at in (record.valid_from, record.valid_until) if at]
    first = max(min([*dates, now - SHORTEST_PAST]), now - FURTHEST_BACK)
    last = min(max([*dates, now]), now + FURTHEST_AHEAD)
    start, end = first - (last - first) * 0.02, max(last + (last - first) * 0.04, now + (last - first) * 0.14)

    def place(at: datetime) -> float:
        return round(min(max((at - start) / (end - start), 0), 1) * 100, 2)

    def bar(record: Record) -> Bar:
        left, until = min(place(record.valid_from), 100 - THINNEST_BAR), record.valid_until
        width = max(round(place(until or end) - left, 2), THINNEST_BAR)
        return Bar(record, left, width, record.valid_from < start, until is None or until > end)

    # The values of one key follow each other, like the steps of a stair.
    in_order = sorted(records, key=lambda each: (not each.key, each.key, each.case, each.purpose, each.valid_from))
    groups = [
        Group(name, HEADINGS[name], bars)
        for name, categories in CATEGORY_GROUPS.items()
        if (bars := [bar(record) for record in in_order if record.category in categories])
    ]
    ticks = [(place(at), label) for at, label in _ticks(start, end)]
    return Timeline(groups, [tick for tick in ticks if 4 < tick[0] < 96], place(now))


def _ticks(start: datetime, end: datetime) -> list[tuple[datetime, str]]:
    step = next(each for each in STEPS if start + each * MOST_TICKS >= end)
    midnight = timezone.localtime(start).replace(hour=0, minute=0, second=0, microsecond=0)
    at, form = (midnight, "j M") if step.days else (midnight.replace(month=1, day=1), "M Y")
    ticks = []
    while (at := at + step) < end:
        if at > start:
            ticks.append((at, dateformat.format(at, form)))
    return ticks
