"""What an erasure would do, and the decisions that its approval takes."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memory_admin.dashboard.requests.erasure import OfErasure
from memory_admin.dashboard.requests.steps import approvals_in, store_rows
from memory_admin.dashboard.views import FormPage, Page
from records.errors import Invalid
from retention.connectors.status import declared_copies
from retention.erasure.approval import approve_erasure
from retention.erasure.others import standing_of
from retention.erasure.places import RECORDS
from retention.erasure.preview import count_outside, preview_erasure
from retention.models.erasure import UNAPPROVED

CERTAIN_SHOWN = 100  # they need no decision; every doubtful one is shown
CHOICES = ("redact", "delete", "same_person")


class ApprovalForm(forms.Form):
    digest = forms.CharField(widget=forms.HiddenInput)


class Preview(OfErasure, FormPage):
    template_name = "requests/preview.html"
    title = "What would be erased"
    form_class = ApprovalForm

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().get(request) if self._is_open() else redirect(self.cancel_url)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if self._is_open():
            return super().post(request)
        messages.info(request, "This request had been decided already, so nothing was changed.")
        return redirect(self.cancel_url)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        preview = preview_erasure(self.erasure.id, actor=self.actor)
        proposal = preview.proposal
        approvals = approvals_in(proposal.get("approvals", []))
        is_own_approval = any(each.id == self.actor.id for each in approvals)
        stores = store_rows(preview.counts, preview.held)
        certain = [each for each in preview.mentions if not each.doubts]
        doubtful = preview.doubtful
        shown = (*doubtful, *certain[:CERTAIN_SHOWN])
        prefetch_related_objects([each.row for each in shown if each.place is RECORDS], "customer")
        return super().get_context_data(
            erasure=self.erasure,
            preview=preview,
            person=preview.target.person,
            stores=stores,
            empty_stores=[each.label for each in stores[1:] if not (each.count or each.held)],
            others=standing_of(self.workspace, preview.others),
            certain=certain[:CERTAIN_SHOWN],
            certain_count=len(certain),
            doubtful=doubtful,
            ticked=self._ticks(proposal.get("choices")),
            first_approval=approvals[0] if approvals else None,
            is_own_approval=is_own_approval,
            starts=not self.workspace.require_second_approver or (bool(approvals) and not is_own_approval),
            has_copies=bool(declared_copies(self.workspace)),
            **kwargs,
        )

    def act(self, form: ApprovalForm) -> str:
        ticks = self._ticks()
        try:
            redact, delete = ({UUID(each) for each in ticks[name]} for name in ("redact", "delete"))
        except ValueError:
            raise Invalid("A tick is not among the preview's mentions.") from None
        # Boxes that nobody touched are no decision: it takes a tick, or "None of these".
        answers = {"redact": redact or delete, "same_person": ticks["same_person"]}
        silent = {name for name, answer in answers.items() if not answer and name not in ticks["none"]}
        if silent.intersection(self.request.POST.getlist("asked")):
            raise Invalid("Decide first. In each list with a question, tick what applies, or “None of these”.")
        approved = approve_erasure(
            self.erasure.id,
            form.cleaned_data["digest"],
            redact=None if "redact" in silent else redact,
            delete=delete,
            same_person=None if "same_person" in silent else ticks["same_person"],
            actor=self.actor,
        )
        if approved.proposal:
            messages.info(self.request, "Your approval is noted. The erasure goes on when a second person approves.")
        return self.cancel_url

    def _is_open(self) -> bool:
        return self.erasure.status in UNAPPROVED or self.erasure.awaits_decision

    def _ticks(self, first_approvers: dict[str, list[str]] | None = None) -> dict[str, set[str]]:
        if self.request.POST or not first_approvers:
            return {name: set(self.request.POST.getlist(name)) for name in (*CHOICES, "none")}
        ticks = {name: set(first_approvers[name]) for name in CHOICES}
        return ticks | {"none": {name for name in CHOICES if not ticks[name]}}


class PreviewOfCopies(OfErasure, Page):
    """Loaded after the preview, since another server may be slow."""

    template_name = "requests/preview_copies.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return {"copies": count_outside(self.erasure.id, actor=self.actor)}
