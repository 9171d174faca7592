"""How many writes are spot-checked, and when reviewers are reminded."""

from typing import Any

from records.actor import Actor
from records.change import Change, change
from records.errors import Invalid
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import ReviewPlan, Workspace
from records.permissions import Permission

LIMITS = {"sample_percent": (0, 100), "samples_a_day": (0, 1000), "remind_after_days": (1, 90)}


def plan_of(workspace: Workspace) -> ReviewPlan:
    """Unsaved, if the workspace has none yet. Save it only inside a change."""
    stored = ReviewPlan.objects.filter(workspace=workspace).first()
    return stored or ReviewPlan(workspace=workspace, sampled_until=workspace.created_at)


def set_plan(*, actor: Actor, **settings: float) -> None:
    """Takes any of the settings in `LIMITS`."""
    actor.require(Permission.MANAGE_POLICIES)
    for name, value in settings.items():
        least, most = LIMITS[name]
        if not least <= value <= most:
            raise Invalid.at(name, f"must lie between {least} and {most:,}.")
    with change(actor) as tx:
        plan = plan_of(tx.workspace)
        if changed := {name: value for name, value in settings.items() if getattr(plan, name) != value}:
            vars(plan).update(changed)
            plan.save()
            details: dict[str, Any] = {name: f"{value:g}" for name, value in changed.items()}
            tx.ledger("review_plan", settings=changed)
            tx.audit("review_plan.changed", **details)


@replays("review_plan")
def _set_plan_again(tx: Change, step: Step) -> None:
    plan = plan_of(tx.workspace)
    vars(plan).update(step.data["settings"])
    plan.save()
