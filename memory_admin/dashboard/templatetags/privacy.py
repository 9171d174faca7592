"""The small parts that the pages of requests, receipts and reports share."""

from datetime import date, datetime
from typing import Any

from django import template
from django.conf import settings
from django.utils.translation import gettext

from memory_admin.dashboard.templatetags.ui import badge, due_badge
from memory_admin.portal import languages
from memory_admin.portal.signed import translate_signed
from memory_admin.portal.wording import ENDINGS, ORIGINS, WORDS
from records.audit.search import naming
from records.models import AuditEvent
from records.models.audit import NOT_A_WRITE
from retention.models.erasure import AccessRequest, ErasureRequest
from retention.requests.notices import Notice, recipient_of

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
    return gettext(ORIGINS[authority])


@register.filter
def ending(status: str) -> str:
    return gettext(ENDINGS[status]) if status in ENDINGS else ""


@register.filter
def in_words(code: str) -> str:
    """Anything that is not one of our own codes or phrases stays as it is."""
    return gettext(WORDS[code]) if code in WORDS else code


register.filter(translate_signed)
register.simple_tag(languages.choices, name="language_choices")


@register.simple_tag
def notices_of(request: ErasureRequest | AccessRequest) -> dict[str, Any]:
    of_notices = AuditEvent.objects.filter(
        workspace=request.workspace, action__in=["notice.sent", "notice.address_deleted"]
    )
    events = [
        (Notice(each.details["notice"]).label if "notice" in each.details else "Could not be sent", each.at)
        for each in of_notices.filter(naming(request.id), NOT_A_WRITE).order_by("sequence")
        if each.details.get("cause", "undeliverable") == "undeliverable"
    ]
    return {"has_mail": bool(settings.EMAIL_URL), "recipient": recipient_of(request), "events": events}
