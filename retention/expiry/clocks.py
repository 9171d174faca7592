"""The clocks that run on a record. Each says when it started, once in SQL and once for a record in hand."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Case, F, Q, When
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce, Greatest, Least

from records.models import Record
from records.vocabulary import State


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

    def period(self, days: int) -> timedelta:
        """Days of 24 hours, whatever the calendar does. No days means at once."""
        return timedelta(days=days) + self.margin if days else timedelta(0)


def _ended_at(record: Record) -> datetime | None:
    if record.state == State.CORRECTED:
        return min(filter(None, (record.corrected_at, record.valid_until)), default=None)
    return record.valid_until if record.state == State.ACCEPTED else None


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
    Case(When(last_recalled_at=None, then=Greatest("created_at", "valid_from"))),
    lambda record: None if record.last_recalled_at else max(record.created_at, record.valid_from),
    lambda moment: Q(created_at__lte=moment),
    "idle_days",
)

# A recall is noted at most once a day, so the true last one may be up to a day after the noted one.
IDLE = Clock(
    "idle",
    "after it was last recalled",
    F("last_recalled_at"),
    lambda record: record.last_recalled_at,
    lambda moment: Q(last_recalled_at__lte=moment),  # without an index, which would slow every recall
    "idle_days",
    margin=timedelta(days=1),
)

ENDED = Clock(
    "ended",
    "after it ended",
    Case(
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

UNREVIEWED = Clock(
    "unreviewed",
    "without being reviewed",
    Case(When(Q(state=State.CANDIDATE), then=F("created_at"))),
    lambda record: record.created_at if record.state == State.CANDIDATE else None,
    lambda _: Q(state=State.CANDIDATE),
    default_limit="unreviewed_days",
)

CLOCKS = (AGE, NEVER_RECALLED, IDLE, ENDED, REJECTED, UNREVIEWED)
