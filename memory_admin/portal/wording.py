"""A record's contract in a customer's words."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from records.models.record import has_status
from records.vocabulary import Authority, Status


class Group(NamedTuple):
    name: str
    label: str
    explanation: str
    statuses: tuple[str, ...]


IN_USE = Group("current", "In use", "Our assistant may use these when it helps you.", (Status.ACTIVE,))
WAITING = Group(
    "waiting",
    "Waiting for a check",
    "These are not used unless a member of staff confirms them.",
    (Status.CANDIDATE, Status.STALE),
)
PAST = Group(
    "past",
    "No longer used",
    "These ended, or were replaced, turned down or forgotten. They are still stored.",
    (Status.SUPERSEDED, Status.EXPIRED, Status.REJECTED, Status.HIDDEN),
)
GROUPS = (IN_USE, WAITING, PAST)

ORIGINS: dict[str, str] = {
    Authority.SYSTEM: "From our own systems",
    Authority.STAFF: "Noted by our staff",
    Authority.CUSTOMER: "You told us",
    Authority.TOOL: "Recorded automatically",
    Authority.MODEL: "Noted by our AI assistant",
}
ENDINGS: dict[str, str] = {
    Status.SUPERSEDED: "Replaced",
    Status.EXPIRED: "Ended",
    Status.REJECTED: "Turned down",
    Status.HIDDEN: "Forgotten, not yet deleted",
}


def group_of(status: str, is_quarantined: bool) -> Group:
    group = next(each for each in GROUPS if status in each.statuses)
    return WAITING if group is IN_USE and is_quarantined else group


def in_group(group: Group, now: datetime) -> Q:
    """`group_of` as a filter on records."""
    found = Q(*(has_status(status, now) for status in group.statuses), _connector=Q.OR)
    if group is IN_USE:
        return found & Q(quarantine=None)
    return found | has_status(Status.ACTIVE, now) & Q(quarantine__isnull=False) if group is WAITING else found
