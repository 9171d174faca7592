"""Dates as people and programs write them. The order of day and month is settled once for a file, never guessed."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo
from functools import lru_cache

from dateutil import parser

from records.errors import Invalid

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
HOW_TO_CHOOSE = "Choose the order of dates (--date-order dmy, mdy or ymd), or write them as YYYY-MM-DD."

_NUMERIC = re.compile(r"(\d{1,4}) ?[-/. ] ?(\d{1,2}) ?[-/. ] ?(\d{4}|\d{1,2})\.?(?:(?:,? +|T)(.+))?")
_EPOCH = re.compile(r"(\d{9,10}(?:\.\d+)?)|(\d{12,13})")
# Its day 1 is in 1900 or in 1904, and a CSV does not say which.
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")
_YEAR_FIRST_IN_CJK = re.compile(r"(\d{4}) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日일]")
# dateutil reads GMT+2 as POSIX does, two hours behind; people and JavaScript mean ahead.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-][\d:]+)(?: \(.*\))?$")
_DAY_MONTH_NAME_YEAR = re.compile(r"\d{1,2}[- ][A-Za-z]{3,9}[- ]\d\d(?!\d)|[A-Za-z]{3,9}\.? \d{1,2}, \d\d(?!\d)")


@dataclass
class DateOrder:
    """Collects what a file's dates say about their order."""

    chosen: str = ""
    _possible: set[str] = field(default_factory=lambda: set(ORDERS))
    _narrowed_by: str = ""
    _examples: dict[frozenset[str], str] = field(default_factory=dict)  # two orders -> a date that they read apart

    def observe(self, row: int, text: str) -> None:
        numeric = None if self.chosen else _NUMERIC.fullmatch(_tidy(text))
        if not numeric or len(numeric[1]) == 4 or not (readings := _readings(*numeric.group(1, 2, 3))):
            return
        example = f"“{text}” in row {row}"
        if not self._possible & readings.keys():
            raise Invalid(
                f"The dates are written in two orders: {self._narrowed_by}, and {example}. {HOW_TO_CHOOSE}",
                code="ambiguous_dates",
            )
        if self._possible - readings.keys():
            self._possible &= readings.keys()
            self._narrowed_by = example
        for one in self._possible:
            for other in self._possible:
                if readings[one] != readings[other]:
                    self._examples.setdefault(frozenset((one, other)), example)

    def settle(self) -> str:
        """The file's order; empty if no date depends on it."""
        for orders, example in sorted(self._examples.items(), key=lambda each: "ymd" in each[0]):
            if orders <= self._possible:
                parts = "Day and year" if "ymd" in orders else "Day and month"
                raise Invalid(f"{parts} cannot be told apart in {example}. {HOW_TO_CHOOSE}", code="ambiguous_dates")
        return self.chosen or (min(self._possible) if self._narrowed_by or self._examples else "")


def read_time(name: str, text: str, order: str, zone: tzinfo) -> datetime:
    """A date alone is midnight, and a time without an offset is local to `zone`."""
    try:
        time = _parse(_tidy(text), order)
    except (ValueError, OverflowError):
        if _DAY_NUMBER.fullmatch(text):
            raise Invalid.at(
                name, f"“{text}” looks like a spreadsheet's number for a day. Format the column as dates."
            ) from None
        how = f" with the {ORDERS[order]}" if order and _NUMERIC.fullmatch(_tidy(text)) else ""
        raise Invalid.at(
            name, f"“{text[:60]}” cannot be read as a date{how}. Write it as 2026-10-23 or 2026-10-23T14:30+02:00."
        ) from None
    return time if time.tzinfo else time.replace(tzinfo=zone)


def _tidy(text: str) -> str:
    return _YEAR_FIRST_IN_CJK.sub(r"\1-\2-\3", " ".join(text[:100].split()))


@lru_cache(maxsize=4096)
def _readings(first: str, second: str, third: str) -> dict[str, date]:
    readings = {}
    for order in ORDERS:
        parts = dict(zip(order, (first, second, third), strict=True))
        if len(parts["y"]) in (2, 4) and len(parts["d"]) <= 2 and len(parts["m"]) <= 2:
            year = parser.parserinfo().convertyear(int(parts["y"]), century_specified=len(parts["y"]) == 4)
            with suppress(ValueError):
                readings[order] = date(year, int(parts["m"]), int(parts["d"]))
    return readings


def _parse(text: str, order: str) -> datetime:
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(float(epoch[1]) if epoch[1] else int(epoch[2]) / 1000, UTC)
    if numeric := _NUMERIC.fullmatch(text):
        day = _readings(*numeric.group(1, 2, 3)).get("ymd" if len(numeric[1]) == 4 else order or "dmy")
        if day is None:
            raise ValueError
        text = f"{day} {numeric[4] or ''}".strip()
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if not numeric and not _has_named_month_and_clear_year(text):
        raise ValueError
    text = _NAMED_OFFSET.sub(r"\1", text)
    # Parts that the text lacks would come from the default, so two defaults show whether it is a whole date.
    one, other = (
        parser.parse(text, default=datetime.combine(default, datetime.min.time()), tzinfos=_only_offsets)
        for default in (date(2000, 1, 1), date(2004, 3, 3))
    )
    if one != other:
        raise ValueError
    return one


def _has_named_month_and_clear_year(text: str) -> bool:
    month_of = parser.parserinfo().month
    has_year = re.search(r"\d{4}", text) or _DAY_MONTH_NAME_YEAR.match(text)
    return bool(has_year) and any(month_of(word) for word in re.findall("[A-Za-z]+", text))


def _only_offsets(name: str | None, offset: int | None) -> int | None:
    """An abbreviation such as CST or IST names several zones."""
    if name and offset is None:
        raise ValueError
    return offset
