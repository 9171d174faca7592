"""The small parts that the pages of requests, receipts and reports share."""

from datetime import date, datetime

from django import template

from memory_admin.dashboard.templatetags.ui import badge, due_badge
from memory_admin.portal.wording import ENDINGS, ORIGINS
from retention.models.erasure import AccessRequest, ErasureRequest

register = template.Library()

TONES = {
    "received": "yellow",
    "verified": "blue",
    "running": "blue",
    "waiting": "orange",
    "held": "purple",
    "completed": "green",
}


@register.filter
def request_badge(status: str) -> str:
    return badge(status.capitalize(), TONES.get(status, "grey"))


@register.filter
def outcome(request: ErasureRequest | AccessRequest) -> str:
    return "closed by erasure" if isinstance(request, AccessRequest) and request.closed_by_erasure else request.status


@register.filter
def time_left(request: ErasureRequest | AccessRequest) -> str:
    """For an open request, how long until it is due; for a completed one, whether that was in time."""
    if request.closed_at:
        is_late = request.days_left(request.closed_at.astimezone(request.workspace.zone).date()) < 0
        return badge("Closed late") if is_late else ""
    return due_badge(request.days_left())


@register.filter
def from_iso(text: str | None) -> date | None:
    """Receipts and reports are JSON, so their times are text."""
    if not text:
        return None
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


@register.filter
def origin(authority: str) -> str:
    return ORIGINS[authority]


@register.filter
def ending(status: str) -> str:
    return ENDINGS.get(status, "")
