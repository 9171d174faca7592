"""One erasure request: its steps, its preview, and the buttons that move it on."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from memory_admin.dashboard.requests.forms import RejectionForm
from memory_admin.dashboard.requests.steps import approvals_of, job_steps, store_rows
from memory_admin.dashboard.views import Action, FormPage, MemberView, Page
from records.errors import Invalid
from records.permissions import Permission
from retention.connectors.status import copies_of, declared_copies
from retention.erasure import intake, job
from retention.erasure.approval import approve_erasure
from retention.erasure.mentions import RECORDS
from retention.erasure.preview import count_outside, preview_erasure
from retention.erasure.reinstate import reinstate
from retention.holds import Holds
from retention.models.connector import CopyErasure
from retention.models.erasure import UNAPPROVED, ErasureStatus, RequestSubject
from retention.requests.lookup import get_erasure, marks_of, next_to_approve

POLL_SECONDS: dict[str, int] = {ErasureStatus.RUNNING: 1, ErasureStatus.WAITING: 2, ErasureStatus.HELD: 10}
CERTAIN_SHOWN = 100  # they need no decision; every doubtful one is shown


class OfErasure(MemberView):
    permission = Permission.HANDLE_REQUESTS
    cancel_url: Any

    def load(self) -> None:
        self.erasure = get_erasure(self.actor, self.kwargs["id"])
        self.cancel_url = reverse("requests:detail", args=[self.erasure.id])


class Detail(OfErasure, Page):
    template_name = "requests/erasure.html"
    permission = Permission.INSPECT

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        work = self.erasure.carried_out_by
        copies = copies_of(work.id)
        state = self.workspace.fingerprint(
            "progress", work.status, work.step, work.error, [(each.status, each.attempts) for each in copies]
        )
        if request.headers.get("HX-Request") and request.GET.get("seen") == state:
            return HttpResponse(status=204)  # redrawing would take the focus, and close an open dialog's form
        subjects = self.erasure.subjects.filter(kind=RequestSubject.Kind.ID).prefetch_related("customer")
        stored = {customer.external_id for each in subjects if (customer := each.customer_if_stored)}
        marks = marks_of(self.erasure) if work.status == ErasureStatus.COMPLETED else []
        context = self.get_context_data(
            erasure=self.erasure,
            work=work,
            state=state,
            poll_seconds=POLL_SECONDS.get(work.status),
            steps=job_steps(work),
            stores=store_rows(work.counts, work.held),
            copies=copies,
            can_retry=any(each.status == CopyErasure.Status.FAILING and each.retry_at for each in copies),
            subjects=subjects,
            other_ids=[each for each in self.erasure.identifiers.get("ids", []) if each not in stored],
            approvals=approvals_of(work),
            holds=Holds.active(self.workspace).rows.filter(id__in=work.blocking_holds),
            is_erased=any(mark.reinstated_at is None for mark in marks),
            reinstated_at=max((mark.reinstated_at for mark in marks if mark.reinstated_at), default=None),
            next_request=None if work.status in UNAPPROVED else next_to_approve(self.erasure),
        )
        return self.render_to_response(context)


class ApprovalForm(forms.Form):
    digest = forms.CharField(widget=forms.HiddenInput)


class Preview(OfErasure, FormPage):
    template_name = "requests/preview.html"
    title = "What would be erased"
    form_class = ApprovalForm

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().get(request) if self.erasure.status in UNAPPROVED else redirect(self.cancel_url)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        preview = preview_erasure(self.erasure.id, actor=self.actor)
        approvals = approvals_of(self.erasure) if self.erasure.approved_digest == preview.digest else []
        is_own_approval = any(each.id == self.actor.id for each in approvals)
        stores = store_rows(preview.counts, preview.held)
        first_ticks = self.erasure.ticked if approvals else []
        certain = [each for each in preview.mentions if not each.doubts]
        doubtful = [each for each in preview.mentions if each.doubts]
        shown = (*doubtful, *certain[:CERTAIN_SHOWN])
        prefetch_related_objects([each.row for each in shown if each.place is RECORDS], "customer")
        return super().get_context_data(
            erasure=self.erasure,
            preview=preview,
            person=preview.target.person,
            stores=stores,
            empty_stores=[each.label for each in stores[1:] if not (each.count or each.held)],
            certain=certain[:CERTAIN_SHOWN],
            certain_count=len(certain),
            doubtful=doubtful,
            ticked=set(self.request.POST.getlist("redact") if self.request.POST else first_ticks),
            first_approval=approvals[0] if approvals else None,
            is_own_approval=is_own_approval,
            starts=not self.workspace.require_second_approver or (bool(approvals) and not is_own_approval),
            has_copies=bool(declared_copies(self.workspace)),
            **kwargs,
        )

    def act(self, form: ApprovalForm) -> str:
        try:
            ticked = {UUID(each) for each in self.request.POST.getlist("redact")}
        except ValueError:
            raise Invalid("A tick is not among the preview's mentions.") from None
        approved = approve_erasure(self.erasure.id, form.cleaned_data["digest"], redact=ticked, actor=self.actor)
        if approved.status == ErasureStatus.VERIFIED:
            messages.info(self.request, "Your approval is noted. The erasure starts when a second person approves.")
        return self.cancel_url


class PreviewOfCopies(OfErasure, Page):
    """Loaded after the preview, since another server may be slow."""

    template_name = "requests/preview_copies.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return {"copies": count_outside(self.erasure.id, actor=self.actor)}


class Verify(OfErasure, Action):
    def act(self) -> str:
        intake.verify_identity(self.erasure.id, actor=self.actor)
        messages.success(self.request, "The customer is restricted: nothing of theirs is recalled or stored.")
        return self.cancel_url


class Extend(OfErasure, Action):
    def act(self) -> str:
        due_on = intake.extend_erasure(self.erasure.id, actor=self.actor).due_on
        messages.success(self.request, f"The request is now due on {due_on.day} {due_on:%B %Y}.")
        return self.cancel_url


class Reject(OfErasure, FormPage):
    title = "Reject the erasure request"
    lead = "Nothing is erased, and the customer's restriction is lifted."
    form_class, submit_label, is_destructive = RejectionForm, "Reject the request", True

    def act(self, form: RejectionForm) -> str:
        intake.reject_erasure(self.erasure.id, form.cleaned_data["reason"], actor=self.actor)
        return self.cancel_url


class RetryCopies(OfErasure, Action):
    def act(self) -> str:
        job.retry_copies(self.erasure.id, actor=self.actor)
        messages.info(self.request, "The failing copies are being tried again.")
        return self.cancel_url


class ConfirmCopy(OfErasure, Action):
    def act(self) -> str:
        job.confirm_copy(self.erasure.id, self.kwargs["name"], actor=self.actor)
        return self.cancel_url


class Reinstate(OfErasure, Action):
    def act(self) -> str:
        reinstate(self.erasure.id, actor=self.actor)
        messages.success(self.request, "The customer is reinstated. They start empty.")
        return self.cancel_url
