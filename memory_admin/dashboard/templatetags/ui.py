"""The small parts that pages share. Each is also a plain function, for table columns."""

import json
import re
from dataclasses import asdict
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any
from uuid import UUID

from django import template
from django.contrib.staticfiles import finders
from django.template.defaultfilters import pluralize
from django.templatetags.static import static
from django.utils import dateformat, timezone
from django.utils.html import format_html
from django.utils.timesince import timesince
from django.utils.translation import gettext

from memory_admin.accounts.session import seat_of
from memory_admin.dashboard.charts import BarChart
from memory_admin.dashboard.counts import COUNT_LIMIT
from records.models import ActorKind
from records.vocabulary import Authority, Status

register = template.Library()

SPRITE = "vendor/tabler-icons/icons.svg"
STATUS_TONES: dict[str, str] = {
    Status.CANDIDATE: "yellow",
    Status.ACTIVE: "green",
    Status.STALE: "orange",
    Status.REJECTED: "red",
    Status.HIDDEN: "purple",
}
AUTHORITY_ICONS: dict[str, str] = {
    Authority.SYSTEM: "server",
    Authority.STAFF: "user-shield",
    Authority.CUSTOMER: "user",
    Authority.TOOL: "tool",
    Authority.MODEL: "sparkles",
}


@cache
def _icon_names() -> set[str]:
    return set(re.findall(r'id="([^"]+)"', Path(str(finders.find(SPRITE))).read_text()))


@register.simple_tag
@cache
def icon(name: str, classes: str = "") -> str:
    if name not in _icon_names():
        raise ValueError(f"static/{SPRITE} has no icon called {name}.")
    return format_html(
        '<svg class="icon {}" aria-hidden="true"><use href="{}#{}"/></svg>', classes, static(SPRITE), name
    )


@register.simple_tag
def badge(label: str, tone: str = "grey", icon_name: str = "") -> str:
    """Tones: grey, blue, green, yellow, orange, red, purple."""
    return format_html('<span class="badge tone-{}">{}{}</span>', tone, icon(icon_name) if icon_name else "", label)


@register.filter
def status_badge(status: str) -> str:
    return badge(Status(status).label, STATUS_TONES.get(status, "grey"))


@register.filter
def authority_badge(authority: str) -> str:
    label = Authority(authority).label
    return format_html('<span class="badge badge-plain">{}{}</span>', icon(AUTHORITY_ICONS[authority]), label)


@register.filter
def due_badge(days_left: int) -> str:
    days = f"{abs(days_left):,} day{pluralize(abs(days_left))}"
    if days_left < 0:
        return badge(f"{days} overdue", "red")
    return badge(f"Due in {days}" if days_left else "Due today", "orange" if days_left <= 7 else "grey")


@register.filter
def user_text(text: Any) -> str:
    """Inline text that keeps its own direction, and cannot turn the text around it."""
    return format_html('<bdi class="user-text">{}</bdi>', text)


@register.filter
def email_address(address: str) -> str:
    """Breaks before its @ when the line is too short, not in the middle of a word."""
    name, at, domain = address.partition("@")
    return format_html('<bdi class="user-text">{}<wbr>{}{}</bdi>', name, at, domain)


@register.filter
def user_block(text: Any) -> str:
    """A passage that keeps its line breaks, each paragraph aligned by its own direction."""
    return format_html('<div class="user-block" dir="auto">{}</div>', text)


def explained(label: str, explanation: str) -> str:
    """The label of a radio button, with a line that says what choosing it means."""
    return format_html('{} <span class="explanation">{}</span>', label, explanation)


@register.filter
def pretty_json(value: Any) -> str:
    return format_html('<pre class="code-block" dir="ltr">{}</pre>', json.dumps(value, ensure_ascii=False, indent=2))


@register.filter
def when(at: datetime | None) -> str:
    return _time(at, dateformat.format(timezone.localtime(at), f"{_day_format()}, H:i")) if at else "—"


@register.filter
def day(at: date | None) -> str:
    if isinstance(at, datetime):
        return _time(at, dateformat.format(timezone.localtime(at), _day_format()))
    return (
        format_html('<time datetime="{}">{}</time>', at.isoformat(), dateformat.format(at, _day_format()))
        if at
        else "—"
    )


@register.filter(expects_localtime=True)
def long_day(at: date) -> str:
    """As plain text, for mail."""
    return dateformat.format(at, _long_day_format())


def _day_format() -> str:
    # Translators: a day, in the letters of Django's date filter.
    return gettext("j M Y")


def _long_day_format() -> str:
    # Translators: a day, in the letters of Django's date filter.
    return gettext("j F Y")


@register.filter
def ago(at: datetime | None) -> str:
    if not at:
        return "—"
    now = timezone.now()
    if abs((at - now).total_seconds()) < 60:
        return _time(at, "just now" if at <= now else "in a moment")
    # Django rounds down to whole weeks and months, which would make 89 days "2 months".
    days = abs(at - now).days
    span = f"{days}\N{NO-BREAK SPACE}days" if 2 <= days < 100 else timesince(min(at, now), max(at, now), depth=1)
    return _time(at, f"{span} ago" if at < now else f"in {span}")


def _time(at: datetime, shown: str) -> str:
    local = timezone.localtime(at)
    exact = dateformat.format(local, f"{_long_day_format()}, H:i:s e")
    return format_html('<time datetime="{}" title="{}">{}</time>', local.isoformat(timespec="seconds"), exact, shown)


@register.filter
def capped(count: int, limit: int = COUNT_LIMIT) -> str:
    return f"{limit:,}+" if count > limit else f"{count:,}"


@register.simple_tag(takes_context=True)
def actor_name(context: Any, actor_id: UUID | None, kind: str = "") -> str:
    """A member's or a key's name. A whole page of them costs two queries."""
    if kind == ActorKind.CUSTOMER:
        return "The customer"
    if not actor_id:
        return "Memory Admin"
    seat = seat_of(context["request"])
    name = user_text(seat.names.get(actor_id, "Unknown") if seat else "Unknown")
    if kind in (ActorKind.KEY, ActorKind.TOKEN):
        return format_html('{} <span class="text-secondary">({})</span>', name, kind)
    return name


@register.inclusion_tag("dashboard/chart.html")
def bar_chart(chart: BarChart) -> dict[str, Any]:
    # For an attribute: htmx drops script elements from what it swaps in, JSON ones too.
    return {"chart": chart, "data": json.dumps(asdict(chart))}


@register.inclusion_tag("dashboard/empty.html")
def empty_state(icon_name: str, title: str, text: str = "", url: str = "", label: str = "") -> dict[str, Any]:
    return {"icon_name": icon_name, "title": title, "text": text, "url": url, "label": label}
