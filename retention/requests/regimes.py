"""When an answer is due. These are the common readings of each law, and not legal advice."""

from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from django.db.models import TextChoices

MAX_DAYS = 365
# Privacy officers hear of a request this many days before it is due, and once more when it is late.
REMINDER_DAYS = (7, 1, -1)


class Regime(TextChoices):
    GDPR = "gdpr", "GDPR"
    CCPA = "ccpa", "CCPA"
    PDPL = "pdpl", "Saudi PDPL"
    CUSTOM = "custom", "A number of days"


# From receipt to the due date, and to the extended due date.
_PERIODS: dict[str, tuple[relativedelta, relativedelta]] = {
    Regime.GDPR: (relativedelta(months=1), relativedelta(months=3)),
    Regime.CCPA: (relativedelta(days=45), relativedelta(days=90)),
    Regime.PDPL: (relativedelta(days=30), relativedelta(days=60)),
}
NAMED_REGIMES = [(each.value, each.label) for each in Regime if each in _PERIODS]


def due_date(regime: str, received_on: date, days: int | None = None, *, extended: bool = False) -> date:
    """A calendar month from 31 January ends on the last day of February."""
    if days is not None:
        return received_on + timedelta(days=days * 2 if extended else days)
    return received_on + _PERIODS[regime][extended]


def latest_reminder(due_on: date, today: date) -> date | None:
    """The last day of the reminder schedule that has come."""
    days = (due_on - timedelta(days=ahead) for ahead in REMINDER_DAYS)
    return max((day for day in days if day <= today), default=None)
