"""What a change to the rules would do, beside what the present rules do."""

from dataclasses import dataclass
from datetime import date
from heapq import nsmallest
from uuid import UUID

from django.utils import timezone

from records.models import Record
from retention.expiry.decisions import needing_a_decision
from retention.expiry.deletion_date import DeletionDate, deletion_dates_of
from retention.expiry.forecast import chart_days, now_and_later
from retention.expiry.rulebook import Rulebook

SAMPLES = 8


@dataclass(frozen=True)
class Sample:
    record: Record
    deletion: DeletionDate


@dataclass(frozen=True)
class Day:
    day: date
    count: int
    without_change: int


@dataclass(frozen=True)
class Preview:
    deleted: set[UUID]  # all that the next sweep would delete, under every rule
    newly: int  # of those, how many the present rules would keep
    derived: int  # of those, how many go with an input
    spared: int  # what the present rules would delete now, and these would not
    held: int  # what would go now, but for a hold
    review_now: int  # what would wait for an operator's decision
    days: list[Day]  # what goes later, if nothing is recalled, written or decided meanwhile
    samples: list[Sample]
    held_samples: list[Sample]

    @property
    def delete_now(self) -> int:
        return len(self.deleted)

    @property
    def delete_later(self) -> int:
        return sum(each.count for each in self.days)

    @property
    def later_without_change(self) -> int:
        return sum(each.without_change for each in self.days)


def preview(present: Rulebook, proposed: Rulebook) -> Preview:
    now, workspace = timezone.now(), proposed.workspace
    before, later_anyway = now_and_later(present, now)
    after, later = (before, later_anyway) if proposed.says_the_same_as(present) else now_and_later(proposed, now)
    deleted, deleted_anyway = after.going_by(now), before.going_by(now)
    protected = [each for each, at in after.protected.items() if at <= now]

    # The latest to fall due are the likeliest to be missed, and what this change adds matters most.
    shown = nsmallest(SAMPLES, deleted, key=lambda each: (each in deleted_anyway, now - after.goes[each], each))
    shown_held = nsmallest(SAMPLES, protected)
    records = Record.objects.select_related("customer").in_bulk([*shown, *shown_held])
    deletion_dates = deletion_dates_of(list(records.values()), proposed)

    def samples(ids: list[UUID]) -> list[Sample]:
        return [Sample(records[each], deletion_dates[each]) for each in ids if each in records]

    return Preview(
        deleted=deleted,
        newly=len(deleted - deleted_anyway),
        derived=len(deleted & after.with_input),
        spared=len(deleted_anyway - deleted),
        held=len(protected),
        review_now=len(set(needing_a_decision(proposed, now).values_list("id", flat=True)) - deleted),
        days=[Day(day, later[day], later_anyway[day]) for day in chart_days(workspace, now)],
        samples=samples(shown),
        held_samples=samples(shown_held),
    )
