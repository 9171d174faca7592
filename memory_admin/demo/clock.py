"""Plays stories side by side, with the clock set back, so that their dates and audit events are real."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta, tzinfo
from typing import Any
from unittest.mock import patch

from django.utils import timezone

# Each `yield` says how many days ago the story's next step happens.
Story = Iterator[float]


@contextmanager
def at(moment: datetime) -> Iterator[None]:
    """Django's `timezone.now`, from which the product takes each date that it stores, runs on from that moment."""
    offset = moment - datetime.now(moment.tzinfo)

    class Shifted(datetime):
        @classmethod
        def now(cls, tz: tzinfo | None = None) -> Any:
            return datetime.now(tz) + offset

    # Not `timezone.now` itself: the models' defaults hold on to the original.
    with patch.object(timezone, "datetime", Shifted):
        yield


def play(stories: Iterable[Story], today: datetime) -> None:
    waiting = [(-next(story), number, story) for number, story in enumerate(stories)]
    heapq.heapify(waiting)
    reached = today + timedelta(days=waiting[0][0])
    while waiting:
        days, number, story = heapq.heappop(waiting)
        with at(max(today + timedelta(days=days), reached)):
            if (days_ago := next(story, None)) is not None:
                heapq.heappush(waiting, (-days_ago, number, story))
            reached = timezone.now()


def in_days(days: float) -> datetime:
    return timezone.now() + timedelta(days=days)
