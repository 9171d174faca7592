"""One decision on many records: those that were ticked, or all that a filter matches."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from memory_admin.dashboard.forms import in_labels
from memory_admin.dashboard.review.queues import CANDIDATES, REJECTION_REASONS, STALE, Queue
from memory_admin.dashboard.views import Action, FormPage
from records.actor import Actor
from records.errors import Invalid
from records.permissions import Permission
from records.review import decisions
from records.review.stale import confirm, let_go, settle_many
from records.validation import MAX_NOTE_LENGTH

MOST_AT_ONCE = 5000  # a request should end before a proxy gives up on it
SAMPLE = 8
DONE = {"approve": "Approved", "reject": "Rejected", "confirm": "Confirmed", "let_go": "Let go of"}


def ticked_ids(request: HttpRequest) -> list[UUID]:
    try:
        ids = [UUID(each) for each in request.POST.getlist("ids")]
    except ValueError:
        raise Invalid.at("ids", "must be ids of records.") from None
    if not ids:
        raise Invalid("Tick at least one record first.")
    return ids


class DecideSelection(Action):
    permission = Permission.REVIEW

    def act(self) -> None:
        # A button has one value, so a rejection's carries its reason.
        decision, _, reason = self.request.POST.get("decision", "").partition(":")
        if decision not in CANDIDATES.decisions | STALE.decisions:
            raise Invalid.at("decision", "is not a decision that can be made in bulk.")
        _decide(self.request, self.actor, ticked_ids(self.request), decision, reason, was_read=True)


class DecideAllForm(forms.Form):
    seen_at = forms.DateTimeField(widget=forms.HiddenInput)
    reason = forms.CharField(
        required=False, max_length=MAX_NOTE_LENGTH, widget=forms.TextInput({"list": "rejection-reasons"})
    )


class DecideAll(FormPage):
    permission = Permission.REVIEW
    template_name = "review/all.html"
    form_class = DecideAllForm
    queue: Queue = CANDIDATES

    def load(self) -> None:
        given = self.request.GET.copy()
        self.decision = given.pop("decision", [""])[0]
        if self.decision not in self.queue.decisions:
            raise Invalid.at("decision", f"must be one of {', '.join(self.queue.decisions)}.")
        self.matching = self.queue.filtered(self.workspace, given).qs
        self.title = f"{self.queue.decisions[self.decision]}: all that match"
        self.cancel_url = f"{reverse('review:stale' if self.queue is STALE else 'review:index')}?{given.urlencode()}"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        seen_at = timezone.now()
        count = self.matching.count()
        return super().get_context_data(
            seen_at=seen_at.isoformat(),
            count=count,
            deciding=min(count, MOST_AT_ONCE),
            label=self.queue.decisions[self.decision],
            sample=self.matching[:SAMPLE],
            rejection_reasons=REJECTION_REASONS,
            **kwargs,
        )

    def act(self, form: DecideAllForm) -> str:
        # What joined the queue after the page was shown is not part of what the reviewer agreed to.
        seen = self.matching.filter(**{f"{self.queue.since}__lte": form.cleaned_data["seen_at"]})
        ids = list(seen.order_by(self.queue.since, "id").values_list("id", flat=True)[:MOST_AT_ONCE])
        _decide(self.request, self.actor, ids, self.decision, form.cleaned_data["reason"], was_read=False)
        return str(self.cancel_url)


def _decide(
    request: HttpRequest, actor: Actor, ids: Sequence[UUID], decision: str, reason: str, *, was_read: bool
) -> None:
    if decision == "approve":
        result = decisions.approve_many(ids, actor=actor, verify=was_read)
    elif decision == "reject":
        result = decisions.reject_many(ids, reason, actor=actor, was_read=was_read)
    else:
        result = settle_many(ids, confirm if decision == "confirm" else let_go, actor=actor)
    if result.decided or not result.skipped:
        messages.success(request, f"{DONE[decision]} {len(result.decided):,} record{pluralize(len(result.decided))}.")
    causes = Counter(
        "Someone decided first." if problem.code == "already_decided" else in_labels(problem)
        for problem in result.skipped.values()
    )
    for cause, count in causes.most_common(3):
        messages.warning(request, f"Left {count:,} unchanged. {cause}")
