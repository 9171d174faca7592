"""An administrator's switch for the judge, and its daily budget."""

from datetime import date

from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict, Invalid
from records.extraction import chat_model
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import Judge, Workspace
from records.permissions import Permission

MAX_DAILY_BUDGET = 100_000


def judge_of(workspace: Workspace) -> Judge:
    """As it stands today, in the workspace's time zone."""
    judge = Judge.objects.filter(workspace=workspace).first() or Judge(workspace=workspace)
    today: date = timezone.localdate(timezone=workspace.zone)
    if judge.spent_on is None or judge.spent_on < today:
        judge.spent, judge.spent_on = 0, today
    return judge


def set_judge(is_on: bool, daily_budget: int, *, actor: Actor) -> None:
    actor.require(Permission.ADMINISTER)
    if not 1 <= daily_budget <= MAX_DAILY_BUDGET:
        raise Invalid.at("daily_budget", f"must lie between 1 and {MAX_DAILY_BUDGET:,}.")
    with change(actor) as tx:
        judge = judge_of(tx.workspace)
        if is_on and not judge.is_on and not chat_model.is_configured():
            raise Conflict("No chat model is configured.", code="extraction_not_configured", field="is_on")
        if (judge.is_on, judge.daily_budget) != (is_on, daily_budget):
            Judge.objects.update_or_create(
                workspace=tx.workspace, defaults={"is_on": is_on, "daily_budget": daily_budget}
            )
            tx.ledger("judge", is_on=is_on, daily_budget=daily_budget)
            tx.audit("judge.changed", is_on=is_on, daily_budget=daily_budget)


@replays("judge")
def _set_judge_again(tx: Change, step: Step) -> None:
    Judge.objects.update_or_create(workspace=tx.workspace, defaults=step.data)
