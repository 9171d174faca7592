"""A record's contract in a customer's words."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext_noop

from records.errors import Problem
from records.models.record import has_status
from records.vocabulary import Authority, Status
from retention.access.report import JUDGE


class Group(NamedTuple):
    name: str
    label: str
    explanation: str
    statuses: tuple[str, ...]


IN_USE = Group(
    "current", gettext_noop("In use"), gettext_noop("Our assistant may use these when it helps you."), (Status.ACTIVE,)
)
WAITING = Group(
    "waiting",
    gettext_noop("Waiting for a check"),
    gettext_noop("These are not used unless a member of staff confirms them."),
    (Status.CANDIDATE, Status.STALE),
)
PAST = Group(
    "past",
    gettext_noop("No longer used"),
    gettext_noop("These ended, or were replaced, turned down or forgotten. They are still stored."),
    (Status.SUPERSEDED, Status.EXPIRED, Status.REJECTED, Status.HIDDEN),
)
GROUPS = (IN_USE, WAITING, PAST)

ORIGINS: dict[str, str] = {
    Authority.SYSTEM: gettext_noop("From our own systems"),
    Authority.STAFF: gettext_noop("Noted by our staff"),
    Authority.CUSTOMER: gettext_noop("You told us"),
    Authority.TOOL: gettext_noop("Recorded automatically"),
    Authority.MODEL: gettext_noop("Noted by our AI assistant"),
}
ENDINGS: dict[str, str] = {
    Status.SUPERSEDED: gettext_noop("Replaced"),
    Status.EXPIRED: gettext_noop("Ended"),
    Status.REJECTED: gettext_noop("Turned down"),
    Status.HIDDEN: gettext_noop("Forgotten, not yet deleted"),
}
OWN_PAGE = gettext_noop("The customer's own page")  # the source of an answer that is given there
WORDS: dict[str, str] = {
    **{phrase: phrase for phrase in (OWN_PAGE, JUDGE)},
    "erasure": gettext_noop("Erasure"),
    "access": gettext_noop("A copy of your data"),
    **dict.fromkeys(("received", "verified", "running", "waiting", "held"), gettext_noop("In progress")),
    "completed": gettext_noop("Completed"),
    "rejected": gettext_noop("Turned down"),
    "forgotten": gettext_noop("Forgotten"),
    "corrected": gettext_noop("Corrected"),
}
_SECRET = gettext_noop("We never store a card number, a password or the like. Please leave it out.")
_NOT_STORED = gettext_noop("Nothing new is stored about you at the moment.")
_REFUSALS = {
    "correct_at_source": gettext_noop(
        "This comes from our own systems, so it has to be corrected there. Please contact us."
    ),
    "customer_restricted": _NOT_STORED,
    "no_consent": gettext_noop("We store nothing for this purpose unless you agree to it."),
    "not_current": gettext_noop("This is no longer in use, so there is nothing to correct."),
    "quarantined": gettext_noop("This is not in use while our staff check it, so it cannot be corrected now."),
    "policy_refuse": gettext_noop("This kind of note cannot be corrected here. You can forget it instead."),
    "card_number": _SECRET,
    "credential": _SECRET,
    "sensitive": gettext_noop("We do not store this kind of personal information. Please leave it out."),
}


def refusal(problem: Problem) -> str:
    """Not yet translated. The actions word their refusals in English, for developers and operators."""
    return _REFUSALS.get(problem.code, gettext_noop("That could not be done. Please try again, or contact us."))


def group_of(status: str, is_quarantined: bool) -> Group:
    group = next(each for each in GROUPS if status in each.statuses)
    return WAITING if group is IN_USE and is_quarantined else group


def in_group(group: Group, now: datetime) -> Q:
    """`group_of` as a filter on records."""
    found = Q(*(has_status(status, now) for status in group.statuses), _connector=Q.OR)
    if group is IN_USE:
        return found & Q(quarantine=None)
    return found | has_status(Status.ACTIVE, now) & Q(quarantine__isnull=False) if group is WAITING else found
