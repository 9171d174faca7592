"""What a change to the rules would do, beside what the present rules do."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from heapq import nsmallest
from uuid import UUID

from django.utils import timezone

from records.actor import Actor
from records.models import Record
from retention.expiry.decisions import needing_a_decision
from retention.expiry.deletion_date import DeletionDate, deletion_dates_of
from retention.expiry.forecast import chart_days, first_and_later, horizon_from
from retention.expiry.overruled import Overruled, overruled_limits
from retention.expiry.rulebook import Rulebook
from retention.expiry.sweep_health import next_sweep_at
from retention.models import Policy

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
    next_sweep_at: datetime | None  # when the counts are for. With no sweep scheduled they are for now
    deleted: set[UUID]  # all that the next sweep would delete, under every rule
    newly: int  # of those, how many the present rules would keep
    derived: int  # of those, how many go with an input
    spared: int  # what the present rules would delete then, and these would not
    held: int  # what would go then, but for a hold
    review_now: int  # what would wait for an operator's decision
    days: list[Day]  # what goes later, if nothing is recalled, written or decided meanwhile
    samples: list[Sample]
    held_samples: list[Sample]
    saved: Policy | None  # the one that is added or edited
    overruled: list[Overruled]  # the limits of that one, and of those that it puts out of use

    @property
    def delete_now(self) -> int:
        return len(self.deleted)

    def as_seen_by(self, actor: Actor) -> "Preview":
        """It still counts everything, and quotes only what they may read."""

        def readable(samples: list[Sample]) -> list[Sample]:
            return [each for each in samples if actor.reads_purpose(each.record.purpose)]

        return replace(self, samples=readable(self.samples), held_samples=readable(self.held_samples))

    @property
    def delete_later(self) -> int:
        return sum(each.count for each in self.days)

    @property
    def later_without_change(self) -> int:
        return sum(each.without_change for each in self.days)


def preview(present: Rulebook, proposed: Rulebook, saved: Policy | None = None) -> Preview:
    now, workspace = timezone.now(), proposed.workspace
    scheduled = next_sweep_at(workspace)
    then, horizon = scheduled or now, horizon_from(now)
    before, later_anyway = first_and_later(present, then, horizon)
    is_the_same = proposed.says_the_same_as(present)
    after, later = (before, later_anyway) if is_the_same else first_and_later(proposed, then, horizon)
    deleted, deleted_anyway = after.going_by(then), before.going_by(then)
    protected = [each for each, at in after.protected.items() if at <= then]
    overruled_anyway = {(each.policy.id, each.limit) for each in overruled_limits(present)}

    # The latest to fall due are the likeliest to be missed, and what this change adds matters most.
    shown = nsmallest(SAMPLES, deleted, key=lambda each: (each in deleted_anyway, now - after.goes[each], each))
    shown_held = nsmallest(SAMPLES, protected)
    records = Record.objects.select_related("customer").in_bulk([*shown, *shown_held])
    deletion_dates = deletion_dates_of(list(records.values()), proposed)

    def samples(ids: list[UUID]) -> list[Sample]:
        return [Sample(records[each], deletion_dates[each]) for each in ids if each in records]

    return Preview(
        next_sweep_at=scheduled,
        deleted=deleted,
        newly=len(deleted - deleted_anyway),
        derived=len(deleted & after.with_input),
        spared=len(deleted_anyway - deleted),
        held=len(protected),
        review_now=len(set(needing_a_decision(proposed, then).values_list("id", flat=True)) - deleted),
        days=[Day(day, later[day], later_anyway[day]) for day in chart_days(workspace, now)],
        samples=samples(shown),
        held_samples=samples(shown_held),
        saved=saved,
        overruled=[
            each
            for each in overruled_limits(proposed)
            if each.policy == saved or (each.policy.id, each.limit) not in overruled_anyway
        ],
    )
