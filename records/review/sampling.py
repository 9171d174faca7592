"""Draws the spot checks. A job does it, so that a write pays nothing."""

from datetime import datetime, timedelta
from random import Random, SystemRandom
from statistics import median

from django.utils import timezone

from records.actor import Actor
from records.change import change
from records.jobs import resuming_task
from records.models import Occasion, RecordQuerySet, ReviewPlan, Workspace
from records.review.plan import plan_of
from records.review.spot_checks import ask_for_checks, in_use
from records.vocabulary import Outcome
from records.writing.tallies import last_days, writes_by_day

LOOK_BACK = timedelta(days=1)  # after an upgrade, or a stop of the worker
MOST_CONSIDERED = 10_000  # in one run, which holds the workspace's lock


@resuming_task("records.draw_spot_checks")
def draw_everywhere() -> None:
    for workspace in Workspace.objects.all():
        if _not_yet_considered(plan_of(workspace), timezone.now()).exists():
            draw(workspace, SystemRandom())


def draw(workspace: Workspace, random: Random) -> None:
    """Gives each write since the last run its one chance."""
    with change(Actor.system(workspace)) as tx:
        plan, today = plan_of(tx.workspace), tx.now.astimezone(tx.workspace.zone).date()
        if plan.sampled_on != today:
            plan.sampled_on, plan.sampled = today, 0
        if (room := plan.samples_a_day - plan.sampled) > 0 and (chance := _chance(plan)):
            written = _not_yet_considered(plan, tx.now).order_by("-created_at").values_list("id", flat=True)
            drawn = [each for each in written[:MOST_CONSIDERED] if random.random() < chance]
            if drawn := random.sample(drawn, min(room, len(drawn))):
                ask_for_checks(tx, drawn, Occasion.SAMPLE)
                plan.sampled += len(drawn)
        plan.sampled_until = tx.now
        plan.save()


def _not_yet_considered(plan: ReviewPlan, now: datetime) -> RecordQuerySet:
    since = max(plan.sampled_until, now - LOOK_BACK)
    return in_use(plan.workspace).filter(verified=False, created_at__gt=since, created_at__lte=now)


def _chance(plan: ReviewPlan) -> float:
    """Lower in a busy workspace, whose day's checks would otherwise all be of its first minutes."""
    *past_week, _ = last_days(plan.workspace, 8)
    writes = writes_by_day(plan.workspace, past_week[0])
    usual = median(writes[day, Outcome.ACCEPTED] for day in past_week)
    return min(plan.sample_percent / 100, plan.samples_a_day / max(usual, 1))
