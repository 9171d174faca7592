"""The Effect page, and the share of runs that are drawn for the baseline."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from math import ceil
from typing import Any

from django import forms
from django.contrib import messages
from django.urls import reverse_lazy
from django.utils import dateformat

from memory_admin.dashboard.charts import BarChart, Series
from memory_admin.dashboard.views import FormPage, Page
from records.permissions import Permission
from records.runs.effect import Counted, count_runs, effect_of
from records.runs.interval import FEWEST_RUNS, Arm, Effect
from records.runs.share import MAX_SHARE, set_share

CHARTED_DAYS = 90
UNEVEN_REPORTING = 0.1  # the gap between the arms' shares of runs without an outcome, from which the page warns


class PeriodForm(forms.Form):
    since = forms.DateField(required=False, label="From (UTC)", widget=forms.DateInput({"type": "date"}))
    before = forms.DateField(required=False, label="Before (UTC)", widget=forms.DateInput({"type": "date"}))
    drawn_only = forms.BooleanField(required=False, label="Leave out runs whose arm the caller chose")


@dataclass(frozen=True)
class Span:
    """An estimate and its interval, as percentages of the width of a plot."""

    low: float
    at: float
    high: float


class EffectPage(Page):
    template_name = "runs/effect.html"
    title = "Effect"
    lead = "Whether runs succeed more often with memory than in the baseline, which gets only what binds."

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        form = PeriodForm(self.request.GET)
        counted = count_runs(self.actor, **form.cleaned_data) if form.is_valid() else []
        effect = effect_of(counted)
        arms = {"With memory": effect.with_memory, "Baseline": effect.without_memory}
        return super().get_context_data(
            form=form,
            effect=effect,
            fewest=FEWEST_RUNS,
            arms=[(name, arm, _span_of_rate(arm)) for name, arm in arms.items()],
            is_unevenly_reported=_is_unevenly_reported(effect),
            both_arms=_days_of_both_arms(counted),
            chart=_chart(counted) if counted else None,
            **_plot_of_difference(effect),
            **kwargs,
        )


def _span_of_rate(arm: Arm) -> Span | None:
    low, high = arm.interval
    return None if arm.rate is None else Span(100 * low, 100 * arm.rate, 100 * high)


def _plot_of_difference(effect: Effect) -> dict[str, Any]:
    """Zero is in the middle, and the ends are at the next ten points beyond the interval."""
    if effect.interval is None or effect.difference is None:
        return {}
    low, high = effect.interval
    reach = ceil(10 * max(-low, high)) / 10
    return {"reach": reach, "span": Span(*(50 + 50 * each / reach for each in (low, effect.difference, high)))}


def _is_unevenly_reported(effect: Effect) -> bool:
    arms = effect.with_memory, effect.without_memory
    if min(each.runs for each in arms) < FEWEST_RUNS:
        return False
    first, second = (each.unreported / (each.runs + each.unreported) for each in arms)
    return abs(first - second) >= UNEVEN_REPORTING


def _days_of_both_arms(counted: list[Counted]) -> dict[str, str]:
    """The period of the baseline runs, if over a tenth of the others lie outside it and so had other conditions."""
    if not (days := [each.day for each in counted if each.baseline]):
        return {}
    first, last = min(days), max(days)
    others = [each for each in counted if not each.baseline]
    outside = sum(each.runs for each in others if not first <= each.day <= last)
    if 10 * outside <= sum(each.runs for each in others):
        return {}
    return {"since": str(first), "before": str(last + timedelta(days=1))}


def _chart(counted: list[Counted]) -> BarChart:
    runs: Counter[tuple[date, bool]] = Counter()
    for each in counted:
        runs[each.day, each.baseline] += each.runs
    first, last = counted[0].day, counted[-1].day
    days = [last - timedelta(days=back) for back in reversed(range(min((last - first).days + 1, CHARTED_DAYS)))]
    series = [
        Series("With memory", [runs[day, False] for day in days], "blue"),
        Series("Baseline", [runs[day, True] for day in days], "orange"),
    ]
    return BarChart("Runs by day", [dateformat.format(day, "j M") for day in days], series)


class ShareForm(forms.Form):
    share = forms.DecimalField(
        label="Share of runs, in percent",
        min_value=0,
        max_value=round(100 * MAX_SHARE),
        help_text="0 switches the draw off. A run that has started keeps its arm.",
    )


class SetShare(FormPage):
    template_name = "runs/baseline.html"
    title = "Baseline"
    lead = "Runs that are drawn for the baseline go without optional memory, to show what it adds."
    permission = Permission.MANAGE_POLICIES
    form_class = ShareForm
    cancel_url = reverse_lazy("runs:effect")

    def get_initial(self) -> dict[str, Any]:
        return {"share": Decimal(f"{100 * self.workspace.baseline_share:g}")}

    def act(self, form: ShareForm) -> str:
        set_share(float(form.cleaned_data["share"] / 100), actor=self.actor)
        messages.success(self.request, "Saved. It applies to runs that start from now on.")
        return "runs:effect"
