"""The clocks that run on a record. Each says when it started, once in SQL and once for a record in hand."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from django.db.models import Case, Exists, F, OuterRef, Q, Subquery, Value, When
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce, Greatest, Least

from records.models import Record, Workspace
from records.vocabulary import Authority, Replacement, State


@dataclass(frozen=True)
class Clock:
    code: str
    wording: str  # finishes "30 days ..."
    start: Combinable  # NULL where the clock is not running
    start_of: Callable[[Record], datetime | None]
    may_start_by: Callable[[datetime], Q]  # true at least where `start` is no later, in terms that an index can serve
    policy_limit: str = ""  # the column of Policy that sets its period
    default_limit: str = ""  # the column of Workspace that does so otherwise
    margin: timedelta = timedelta(0)
    least_days: int = 0  # whatever a rule says

    def period(self, days: int) -> timedelta:
        """Days of 24 hours, whatever the calendar does. No days means at once."""
        return timedelta(days=days) + self.margin if days else timedelta(0)


def _ended_at(record: Record) -> datetime | None:
    if record.state == State.CORRECTED:
        return min(filter(None, (record.corrected_at, record.valid_until)), default=None)
    if record.state != State.ACCEPTED or record.valid_until is None:
        return None
    return max(record.valid_until, record.displaced_at or record.valid_until)


# A phrase that is replaced in bulk starts no clock anew.
_WRITTEN_AT = Coalesce("first_written_at", "created_at")


def _written_at(record: Record) -> datetime:
    return record.first_written_at or record.created_at


AGE = Clock(
    "age",
    "after it was first stored",
    F("stored_at"),
    lambda record: record.stored_at,
    lambda moment: Q(stored_at__lte=moment),
    "max_age_days",
)

# A record cannot be recalled before it is here and valid, so it is not idle until then.
NEVER_RECALLED = Clock(
    "never_recalled",
    "without being recalled",
    Case(When(last_recalled_at=None, then=Greatest(_WRITTEN_AT, "valid_from"))),
    lambda record: None if record.last_recalled_at else max(_written_at(record), record.valid_from),
    lambda moment: Q(stored_at__lte=moment),
    "idle_days",
)

# A recall is noted at most once a day, so the true last one may be up to a day after the noted one.
IDLE = Clock(
    "idle",
    "after it was last recalled",
    F("last_recalled_at"),
    lambda record: record.last_recalled_at,
    # An index on the first would slow every recall. The second has one, and allows for a server's clock being wrong.
    lambda moment: Q(last_recalled_at__lte=moment, stored_at__lte=moment + timedelta(days=1)),
    "idle_days",
    margin=timedelta(days=1),
)

ENDED = Clock(
    "ended",
    "after it ended",
    Case(
        # A merge may end a record at a date long past. It is kept from the merge, which can still be undone.
        When(state=State.ACCEPTED, displaced_at__gt=F("valid_until"), then=F("displaced_at")),
        When(state=State.ACCEPTED, then=F("valid_until")),
        When(
            state=State.CORRECTED,
            then=Least(Coalesce("corrected_at", "valid_until"), Coalesce("valid_until", "corrected_at")),
        ),
    ),
    _ended_at,
    lambda moment: Q(valid_until__lte=moment) | Q(state=State.CORRECTED),
    "keep_after_end_days",
    "ended_days",
)

REJECTED = Clock(
    "rejected",
    "after it was rejected",
    Case(When(state=State.REJECTED, then=Coalesce("decided_at", "created_at"))),
    lambda record: (record.decided_at or record.created_at) if record.state == State.REJECTED else None,
    lambda _: Q(state=State.REJECTED),
    default_limit="rejected_days",
)

# A change that a person or a system asked for waits while the record that it would replace has no end. Unlike a
# correction, it does not say that the record is wrong, so policies still apply to it.
_GUESSING = (Authority.MODEL, Authority.TOOL)
_AWAITED_CHANGE = Q(
    ~Q(authority__in=_GUESSING),
    Exists(Record.objects.filter(pk=OuterRef("replaces"), state=State.ACCEPTED, valid_until=None)),
    replacement=Replacement.CHANGE,
)


def _unreviewed_since(record: Record) -> datetime | None:
    if record.state != State.CANDIDATE:
        return None
    is_asked_for = record.replacement == Replacement.CHANGE and record.authority not in _GUESSING
    if is_asked_for and (old := record.replaces) and old.state == State.ACCEPTED and not old.valid_until:
        return None
    return record.displaced_at or record.created_at


UNREVIEWED = Clock(
    "unreviewed",
    "without being reviewed",
    Case(When(Q(state=State.CANDIDATE) & ~_AWAITED_CHANGE, then=Coalesce("displaced_at", "created_at"))),
    _unreviewed_since,
    lambda _: Q(state=State.CANDIDATE),
    default_limit="unreviewed_days",
)


def _stale(workspace: Workspace) -> Clock:
    """It is kept as an ended one is, and as long as a reviewer is given, however far off its own end lies.

    Once it is replaced, let go or its case is closed, the doubt is settled, and only that end counts.
    """
    not_before = workspace.stale_counted_from
    before_its_end = Q(valid_until=None) | Q(valid_until__gt=F("stale_at"), ended_by="")
    applies = Q(before_its_end, state=State.ACCEPTED, stale_at__isnull=False)

    def start_of(record: Record) -> datetime | None:
        if record.state != State.ACCEPTED or not record.stale_at:
            return None
        if record.valid_until and (record.valid_until <= record.stale_at or record.ended_by):
            return None
        return max(record.stale_at, _written_at(record), not_before)

    return replace(
        ENDED,
        code="stale",
        wording="after it became stale",
        start=Case(When(applies, then=Greatest("stale_at", _WRITTEN_AT, Value(not_before)))),
        start_of=start_of,
        may_start_by=lambda moment: Q(stale_at__lte=moment),
        least_days=workspace.unreviewed_days,
    )


def clocks_of(workspace: Workspace) -> tuple[Clock, ...]:
    return AGE, NEVER_RECALLED, IDLE, ENDED, REJECTED, UNREVIEWED, _stale(workspace)


# A correction that waits for review outlasts what it contests: no clock takes it while that record is in force.
_WAITING_CORRECTION = Q(state=State.CANDIDATE, replacement=Replacement.CORRECTION, hidden_at=None)
NEVER = datetime(9999, 1, 1, tzinfo=UTC)


def contests_until(record: Record) -> datetime | None:
    if (record.state, record.replacement, record.hidden_at) != (State.CANDIDATE, Replacement.CORRECTION, None):
        return None
    contested = record.replaces
    return (contested.valid_until or NEVER) if contested and contested.state == State.ACCEPTED else None


def contests_until_column() -> Case:
    contested = Record.objects.filter(pk=OuterRef("replaces"), state=State.ACCEPTED)
    return Case(When(_WAITING_CORRECTION, then=Subquery(contested.values(end=Coalesce("valid_until", Value(NEVER))))))
