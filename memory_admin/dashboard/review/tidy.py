"""Tidy: the pairs that the judge proposed, and a reviewer's choice on each."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils import dateformat, timezone

from memory_admin.accounts.session import seat_of
from memory_admin.cursors import BadCursor, page_after
from memory_admin.dashboard.forms import in_labels
from memory_admin.dashboard.review.decisions import Result, answer, refusal_of
from memory_admin.dashboard.review.tabs import ReviewPage
from memory_admin.dashboard.review.views import PER_PAGE
from memory_admin.dashboard.views import Page, page
from records.actor import Actor
from records.errors import Invalid, NotFound, Problem
from records.models import Pair
from records.permissions import Permission
from records.tidy import pairs
from records.tidy.switch import judge_of
from records.vocabulary import Keep


@dataclass(frozen=True)
class Item:
    pair: Pair

    @property
    def why_not(self) -> dict[str, str]:
        return {keep: pairs.why_not([self.pair.older, self.pair.newer], keep) for keep in Keep.values}


class TidyPage(ReviewPage):
    template_name = "review/tidy.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        waiting = pairs.waiting(self.workspace)
        try:
            found, after = page_after(self.request.GET.get("after", ""), waiting, pairs.ORDER, PER_PAGE)
        except BadCursor:
            raise Invalid.at("after", "is not a place in this queue. Open the queue again.") from None
        items = list(map(Item, found))
        return super().get_context_data(items=items, after=after, judge=judge_of(self.workspace), **kwargs)


class PairContext(Page):
    """Fetched when a reviewer turns to a pair: whether it still waits."""

    template_name = "review/context.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return {"happened": _what_happened(self.request, pairs.get_pair(self.actor, self.kwargs["id"]))}


class ChoiceForm(forms.Form):
    id = forms.UUIDField()
    decision = forms.ChoiceField(choices=Keep.choices)


@page(Permission.REVIEW)
def decide(request: HttpRequest, actor: Actor) -> HttpResponse:
    return answer(request, lambda given: _result_of(request, ChoiceForm(given), actor))


def _result_of(request: HttpRequest, form: ChoiceForm, actor: Actor) -> Result:
    if not form.is_valid():
        return refusal_of(form)
    pair_id: UUID = form.cleaned_data["id"]
    try:
        pairs.settle(pair_id, form.cleaned_data["decision"], actor=actor)
    except Problem as problem:
        happened = "One of the two records has been deleted."
        with suppress(NotFound):
            happened = _what_happened(request, pairs.get_pair(actor, pair_id))
        detail = f"{happened} Your decision changed nothing." if happened else in_labels(problem)
        return {"saved": False, "waiting": not happened, "detail": detail}
    return {"saved": True}


def _what_happened(request: HttpRequest, pair: Pair) -> str:
    """Why it has left Tidy. Empty while it waits."""
    if pair.decided_at:
        seat = seat_of(request)
        name = seat.names.get(pair.decided_by) if seat and pair.decided_by else None
        when = dateformat.format(timezone.localtime(pair.decided_at), "j M, H:i")
        return f"{name or 'Someone'} settled this pair: {pair.get_kept_display().lower()} ({when})."
    is_waiting = pairs.waiting(pair.workspace).filter(pk=pair.pk).exists()
    return "" if is_waiting else "One of the two records is no longer in use."
