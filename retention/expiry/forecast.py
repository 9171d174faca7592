"""When records really go: on their own deadline, when a grace period ends, or with an input; and never while held."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from records.db.dialect import has_id_among
from records.models import Record, Workspace
from records.vocabulary import HiddenReason
from retention.expiry.rulebook import Rulebook
from retention.expiry.sweep_health import next_sweep_at
from retention.holds import Holds
from retention.models import SweepRun
from retention.reach import AllLinks, LinksFrom, follow, keep_earliest, links_from

HORIZON_DAYS = 90
# Up to this size, the overview's chart is worked out at each look.
LIVE_FORECAST_RECORDS = 5000


@dataclass(frozen=True)
class ComingDeletions:
    goes: dict[UUID, datetime]  # each record that goes by the horizon
    with_input: set[UUID]  # those of them that an input takes along before their own time
    protected: dict[UUID, datetime]  # each record that would go, but for a hold
    deadlines: dict[UUID, datetime]  # each record's own, where it is by the horizon

    def going_by(self, moment: datetime) -> set[UUID]:
        return {each for each, at in self.goes.items() if at <= moment}


def deletions_until(
    book: Rulebook, horizon: datetime, among: QuerySet[Record] | None = None, links: LinksFrom = links_from
) -> ComingDeletions:
    records = Record.objects.filter(workspace=book.workspace)
    starts = records if among is None else among.filter(workspace=book.workspace)
    hidden = starts.filter(hidden_at__isnull=False)
    in_grace: dict[UUID, datetime] = {}
    keep_earliest(in_grace, hidden.filter(delete_after__lte=horizon).values_list("id", "delete_after"))
    deadlines: dict[UUID, datetime] = dict(starts.filter(book.due_by(horizon)).values_list("id", book.due_at()))
    own = dict(deadlines)
    keep_earliest(own, hidden.filter(hidden_reason=HiddenReason.HOLD).values_list("id", "hidden_at"))
    if not own and not in_grace:
        return ComingDeletions({}, set(), {}, {})

    held_ids = Holds.against_sweeps(book.workspace).record_ids()
    reached, taken_by = follow(asked=in_grace, due=own, held=held_ids, links=links)
    protected = {each: own[each] for each in held_ids & own.keys()}
    keep_earliest(protected, ((each, reached[each]) for each in held_ids & reached.keys()))
    goes = {each: at for each, at in reached.items() if each not in held_ids}
    return ComingDeletions(goes, taken_by.keys() - held_ids, protected, deadlines)


def first_and_later(book: Rulebook, first: datetime, horizon: datetime) -> tuple[ComingDeletions, Counter[date]]:
    """What goes in a sweep at `first`, and how many records go on each later day of the workspace's calendar.

    Most records go alone and on their own deadline, so the database counts deadlines. Those that are due, hidden, held
    or linked are then followed one by one, and moved to their true day.
    """
    zone = book.workspace.zone
    records = Record.objects.filter(workspace=book.workspace)
    singled_out = (
        book.due_by(first),
        Q(hidden_at__isnull=False),
        *Holds.against_sweeps(book.workspace).ways_to_keep_records(),
    )
    links = AllLinks(book.workspace)
    # Not a subquery: PostgreSQL would run that again for each record of a workspace that it has not analysed yet.
    ids = links.ends.union(*(records.filter(each).values_list("id", flat=True) for each in singled_out))
    followed = deletions_until(book, horizon, records.filter(has_id_among(ids)), links)

    by_own_day = records.filter(book.due_by(horizon)).values_list(TruncDate(book.due_at(), tzinfo=zone))
    later = Counter(dict(by_own_day.annotate(count=Count("*"))))
    later -= Counter(at.astimezone(zone).date() for at in followed.deadlines.values())
    later += Counter(at.astimezone(zone).date() for at in followed.goes.values() if at > first)
    return followed, later


def going_on(workspace: Workspace, day: date) -> set[UUID]:
    """The records that `forecast` counts for that day."""
    now = timezone.now()
    goes = deletions_until(Rulebook.of(workspace), horizon_from(now)).goes
    return {each for each, at in goes.items() if max(at, now).astimezone(workspace.zone).date() == day}


def horizon_from(now: datetime) -> datetime:
    return now + timedelta(days=HORIZON_DAYS)


def chart_days(workspace: Workspace, now: datetime) -> list[date]:
    first, last = (moment.astimezone(workspace.zone).date() for moment in (now, horizon_from(now)))
    return [first + timedelta(days=ahead) for ahead in range((last - first).days + 1)]


def forecast(workspace: Workspace) -> dict[str, int]:
    """How many records go on each of the coming days, by ISO date. What is due already counts for today."""
    now = timezone.now()
    coming, counts = first_and_later(Rulebook.of(workspace), now, horizon_from(now))
    counts[now.astimezone(workspace.zone).date()] += len(coming.going_by(now))
    return {day.isoformat(): count for day, count in sorted(counts.items()) if count}


def has_live_forecast(workspace: Workspace) -> bool:
    return not Record.objects.filter(workspace=workspace)[LIVE_FORECAST_RECORDS:].exists()


def coming_deletions(workspace: Workspace) -> list[tuple[date, int]]:
    """Each day from today to 90 days ahead, with its count. A large workspace gets what its last sweep foresaw."""
    if not has_live_forecast(workspace):
        runs = SweepRun.objects.filter(workspace=workspace, status=SweepRun.Status.COMPLETED).order_by("-created_at")
        counts = runs.values_list("forecast", flat=True).first() or {}
    else:
        counts = forecast(workspace)
    days = chart_days(workspace, timezone.now())
    by_day: Counter[date] = Counter()
    for day, count in counts.items():
        by_day[max(date.fromisoformat(day), days[0])] += count
    return [(day, by_day[day]) for day in days]


def count_due(workspace: Workspace, record_ids: list[UUID]) -> int:
    """How many of these records the next sweep would delete."""
    if not record_ids:
        return 0
    among = Record.objects.filter(workspace=workspace, id__in=record_ids)
    return len(deletions_until(Rulebook.of(workspace), next_sweep_at(workspace) or timezone.now(), among).goes)
