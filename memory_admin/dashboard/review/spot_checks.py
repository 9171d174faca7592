"""Spot checks: a verdict on a record that agents use."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from memory_admin.accounts.session import seat_of
from memory_admin.cursors import BadCursor, page_after
from memory_admin.dashboard.counts import count_up_to
from memory_admin.dashboard.forms import in_labels
from memory_admin.dashboard.records.changes import OneRecord
from memory_admin.dashboard.records.fields import edit_of
from memory_admin.dashboard.review.decisions import DecisionForm, Result, answer, refusal_of
from memory_admin.dashboard.review.tabs import ReviewPage
from memory_admin.dashboard.review.views import PER_PAGE, Item
from memory_admin.dashboard.views import Page, page
from records.actor import Actor
from records.errors import Invalid, NotFound, Problem
from records.lookup import get_record
from records.models import Occasion, Record
from records.permissions import Permission
from records.review import spot_checks
from records.review.plan import plan_of
from records.review.similar import similar_to
from records.review.spot_checks import Verdict
from records.runs.outcomes import times_reported
from records.writing.correct import Correction

ORDER = ("created_at", "id")
WRONG_SHOWN = 20


class SpotChecksPage(ReviewPage):
    template_name = "review/spot_checks.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        waiting = spot_checks.waiting(self.workspace).select_related("customer").order_by(*ORDER)
        try:
            found, after = page_after(self.request.GET.get("after", ""), waiting, ORDER, PER_PAGE)
        except BadCursor:
            raise Invalid.at("after", "is not a place in this queue. Open the queue again.") from None
        reports = times_reported(found)
        wrong = spot_checks.wrong_and_in_use(self.workspace)
        return super().get_context_data(
            items=[(Item(each), Occasion(vars(each)["occasion"]), reports.get(each.id, 0)) for each in found],
            after=after,
            plan=plan_of(self.workspace),
            wrong=list(wrong.select_related("customer").order_by(*ORDER)[:WRONG_SHOWN]),
            wrong_count=count_up_to(wrong),
            **kwargs,
        )


class SpotCheckContext(OneRecord, Page):
    template_name = "review/context.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        happened = _what_happened(self.request, self.record)
        return {"happened": happened} if happened else {"similar": similar_to(self.record)}


class VerdictForm(DecisionForm):
    decision = forms.ChoiceField(choices=[*Verdict.choices, ("correct", "correct")])


@page(Permission.REVIEW)
def decide(request: HttpRequest, actor: Actor) -> HttpResponse:
    return answer(request, lambda given: _result_of(request, VerdictForm(given), actor))


def _result_of(request: HttpRequest, form: VerdictForm, actor: Actor) -> Result:
    if not form.is_valid():
        return refusal_of(form)
    given = form.cleaned_data
    try:
        record = get_record(actor, given["id"])
        if given["decision"] in Verdict.values:
            spot_checks.settle(record.id, given["decision"], actor=actor)
        elif (edit := edit_of(record, given["text"], given["value"], given["keep_value"])) != Correction():
            spot_checks.settle(record.id, Verdict.WRONG, actor=actor, correction=edit)
        else:
            raise Invalid("Nothing differs from the record. Change it, or say that it is right.")
    except NotFound:
        return {"saved": False, "waiting": False, "detail": "It has been deleted. Your decision changed nothing."}
    except Problem as problem:
        if happened := _what_happened(request, record):
            return {"saved": False, "waiting": False, "detail": f"{happened} Your decision changed nothing."}
        return {"saved": False, "waiting": True, "detail": in_labels(problem)}
    return {"saved": True}


def _what_happened(request: HttpRequest, record: Record) -> str:
    """Empty while the record waits for its check."""
    if spot_checks.waiting(record.workspace).filter(id=record.id).exists():
        return ""
    check, seat = record.spot_checks.order_by("asked_at").last(), seat_of(request)
    if not (check and check.verdict):
        return "Agents no longer get it, so it needs no check."
    name = seat.names.get(check.decided_by) if seat and check.decided_by else None
    return f"{name or 'Someone'} found it {check.verdict}."
