"""The small parts that show a record."""

import regex
from django import template
from django.utils.html import format_html_join
from django.utils.text import Truncator

from memory_admin.dashboard.records.diff import Diff, word_diff
from memory_admin.dashboard.templatetags.ui import badge, status_badge
from records.models import Record
from records.vocabulary import Ruling, Sensitive, StaleReason
from records.writing.reasons import REASONS

register = template.Library()

REASON_LABELS = {
    "change_pending": "Replaces a record",
    "reads_like_order": "Reads like an order",
    "grants_rights": "Grants rights",
    "hidden_characters": "Hidden characters",
    "quarantined": "Quarantined source",
    "forgotten_before": "Forgotten before",
    "rejected_before": "Rejected before",
    "corrected_before": "Corrected before",
    "sensitive": "Sensitive",
    "listed_term": "Listed term",
    "ends_verified": "Ends a verified record",
    "not_shown": "From a baseline run",
    "outdating": "In use already",
    "conflict": "Conflict",
    "high_consequence": "High consequence",
    "shared": "Shared",
    "policy_review": "Write policy",
    "not_typed": "Free text",
}
_STALE_LABELS: dict[str, str] = {
    StaleReason.SOURCE: "Source changed",
    StaleReason.UNCONFIRMED: "Due to be confirmed",
    StaleReason.INPUT: "Input changed",
}
_ALARMING = {"reads_like_order", "grants_rights", "hidden_characters", "quarantined", "listed_term"}
_NOTABLE = {"change_pending": "blue", "conflict": "orange", "high_consequence": "orange", "shared": "orange"}
_NOTABLE |= dict.fromkeys([*Ruling.values, "ends_verified"], "orange")
_INVISIBLE = regex.compile(r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cf}\p{Co}]--[\t\n\r]]", regex.VERSION1)


@register.filter
def marks(record: Record) -> str:
    """The status, and the quarantine that stands beside it."""
    badges = [status_badge(record.status), *([badge("Quarantined", "red", "biohazard")] * bool(record.quarantine_id))]
    return format_html_join(" ", "{}", ([each] for each in badges))


@register.filter
def kind_badges(record: Record) -> str:
    return format_html_join(" ", "{}", ([badge(Sensitive(kind).label, "purple")] for kind in record.sensitive))


@register.filter
def start(text: str, length: int = 160) -> str:
    return Truncator(text[: length * 4]).chars(length)


@register.filter
def reasons_of(record: Record) -> list[dict[str, str]]:
    """Why it was held, the most alarming first."""
    codes = sorted(record.reasons, key=lambda code: (code not in _ALARMING, -REASONS[code][0]))
    return [
        {
            "badge": badge(REASON_LABELS[code], "red" if code in _ALARMING else _NOTABLE.get(code, "grey")),
            "meaning": REASONS[code][1],
        }
        for code in codes
    ]


@register.filter
def stale_badge(record: Record) -> str:
    return badge(_STALE_LABELS[record.stale_reason], "orange")


@register.filter
def diff_to(before: str, after: str) -> Diff:
    return word_diff(before, after)


@register.filter
def revealed(text: str) -> str:
    """The text with each invisible character spelled out, as `⟨U+200B⟩`."""
    return _INVISIBLE.sub(lambda match: f"⟨U+{ord(match[0]):04X}⟩", text)
