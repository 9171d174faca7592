"""Plays stories side by side, with the clock set back, so that their dates and audit events are real."""

import heapq
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

import time_machine
from django.utils import timezone

# Each `yield` says how many days ago the story's next step happens.
Story = Iterator[float]


def play(stories: Iterable[Story], today: datetime) -> None:
    waiting = [(-next(story), number, story) for number, story in enumerate(stories)]
    heapq.heapify(waiting)
    with time_machine.travel(today + timedelta(days=waiting[0][0])) as clock:
        while waiting:
            days, number, story = heapq.heappop(waiting)
            clock.move_to(max(today + timedelta(days=days), timezone.now()))
            if (days_ago := next(story, None)) is not None:
                heapq.heappush(waiting, (-days_ago, number, story))


def in_days(days: float) -> datetime:
    return timezone.now() + timedelta(days=days)
