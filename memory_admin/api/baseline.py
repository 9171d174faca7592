"""The share of runs that get no optional memory, and how those went beside the others."""

from dataclasses import asdict

from django.urls import path

from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.inputs import Body, Boolean, Number, Query
from memory_admin.api.shapes import Reply, about, optional
from records.actor import Actor
from records.permissions import Permission
from records.runs.effect import count_runs, effect_of
from records.runs.interval import FEWEST_RUNS, Verdict
from records.runs.share import MAX_SHARE, set_share


class Share(Body):
    share: Number = about("Of new runs whose arm the caller leaves open.", ge=0, le=MAX_SHARE)


class EffectQuery(Query):
    drawn_only: Boolean = optional("Leaves out the runs whose arm the caller chose.")


class ArmReply(Reply):
    runs: int = about("Those with an outcome.")
    successes: int
    unreported: int = about("Runs with no outcome.")


class EffectReply(Reply):
    share: float
    with_memory: ArmReply
    without_memory: ArmReply
    difference: float | None = about("Of the success rates, in favour of memory. Null while an arm has no outcome.")
    interval: list[float] | None = about("The difference's lower and upper bound, at 95%.")
    verdict: Verdict = about(f"`too_few` until each arm has {FEWEST_RUNS} runs with an outcome.")


class Baseline(ApiView):
    @route(
        "Compare runs with and without memory", query=EffectQuery, replies={200: EffectReply}, needs=Permission.INSPECT
    )
    def get(self, query: Fields) -> Fields:
        return _effect(self.actor, query)

    @route("Set the share of baseline runs", body=Share, replies={200: EffectReply}, needs=Permission.MANAGE_POLICIES)
    def put(self, body: Fields) -> Fields:
        """A run that has started keeps its arm."""
        set_share(body["share"], actor=self.actor)
        return _effect(self.actor, {})


def _effect(actor: Actor, query: Fields) -> Fields:
    effect = effect_of(count_runs(actor, **query))
    return asdict(effect) | {
        "share": actor.workspace.baseline_share,
        "difference": effect.difference,
        "interval": effect.interval and list(effect.interval),
        "verdict": effect.verdict,
    }


urlpatterns = [path("baseline", Baseline.as_view())]
