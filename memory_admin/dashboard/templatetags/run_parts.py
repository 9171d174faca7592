"""The small parts that show a run."""

from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.http import urlencode

from memory_admin.dashboard.templatetags.ui import badge
from memory_admin.home import DEMO_LOGIN
from records.models import Record, RecordQuerySet, Run, RunStep
from records.runs.lookup import latest_that_got

register = template.Library()

MOST_LISTED = 8
_OUTCOMES: dict[str, tuple[str, str]] = {
    Run.Outcome.SUCCESS: ("Succeeded", "green"),
    Run.Outcome.FAILURE: ("Failed", "red"),
    "": ("No outcome", "grey"),
}
_STEPS: dict[str, str] = {
    RunStep.Way.RECALL: "Recalled",
    RunStep.Way.PROFILE: "Got the profile",
    RunStep.Way.GET: "Fetched",
    RunStep.Way.RELATED: "Was shown as related",
    RunStep.Way.EXTRACTION: "Was shown for extraction",
    RunStep.Way.WRITE: "Wrote",
    RunStep.Way.CORRECT: "Wrote as a correction",
    RunStep.Way.OUTDATE: "Marked as outdated",
    RunStep.Way.FORGET: "Forgot",
}


@register.filter
def outcome_badge(run: Run) -> str:
    return badge(*_OUTCOMES[run.outcome])


@register.filter
def arm_badge(run: Run) -> str:
    label = "Baseline" if run.baseline else "With memory"
    return badge(f"{label}, chosen" if run.chosen else label, "orange" if run.baseline else "blue")


@register.filter
def step_label(way: str) -> str:
    return _STEPS[way]


@register.filter
def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


@register.filter
def points(difference: float) -> str:
    return f"{100 * difference:+z.1f}".replace("-", "\N{MINUS SIGN}")


@register.simple_tag
def is_demo() -> bool:
    return bool((settings.HOME / DEMO_LOGIN).exists())


@register.inclusion_tag("runs/that_got.html", takes_context=True)
def runs_that_got(context: Any, records: Record | RecordQuerySet, title: str, **listed_by: Any) -> dict[str, Any]:
    """A card with the latest of them. `listed_by` is the filter under which the list of runs has them all."""
    runs = latest_that_got(
        context["view"].actor, [records.id] if isinstance(records, Record) else records, MOST_LISTED + 1
    )
    return {
        "title": title,
        "runs": runs[:MOST_LISTED],
        "has_more": len(runs) > MOST_LISTED,
        "list_url": listed_by and f"{reverse('runs:index')}?{urlencode(listed_by)}",
        "days": context["view"].workspace.access_log_days,
    }
