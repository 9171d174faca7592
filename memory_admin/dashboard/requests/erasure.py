"""One erasure request: its steps, and the buttons that move it on."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memory_admin.dashboard.requests.forms import RejectionForm
from memory_admin.dashboard.requests.steps import approvals_in, job_steps, store_rows
from memory_admin.dashboard.views import Action, FormPage, MemberView, Page
from records.permissions import Permission
from retention.connectors.status import copies_of
from retention.erasure import intake, job
from retention.erasure.reinstate import reinstate
from retention.holds import Holds
from retention.models.connector import CopyErasure
from retention.models.erasure import UNAPPROVED, ErasureStatus, RequestSubject
from retention.requests.lookup import get_erasure, marks_of, next_to_approve, restricting

POLL_SECONDS: dict[str, int] = {ErasureStatus.RUNNING: 1, ErasureStatus.WAITING: 2, ErasureStatus.HELD: 10}


class OfErasure(MemberView):
    permission = Permission.HANDLE_REQUESTS
    cancel_url: Any
    privacy_request: Any

    def load(self) -> None:
        self.erasure = self.privacy_request = get_erasure(self.actor, self.kwargs["id"])
        self.cancel_url = reverse("requests:detail", args=[self.erasure.id])


class Detail(OfErasure, Page):
    template_name = "requests/erasure.html"
    permission = Permission.INSPECT

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        work = self.erasure.carried_out_by
        copies = copies_of(work.id)
        state = self.workspace.fingerprint(
            "progress",
            work.status,
            work.step,
            work.error,
            bool(work.proposal),
            [(each.status, each.attempts) for each in copies],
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
            approvals=approvals_in(work.approvals),
            holds=Holds.active(self.workspace).rows.filter(id__in=work.blocking_holds),
            is_erased=any(mark.reinstated_at is None for mark in marks),
            reinstated_at=max((mark.reinstated_at for mark in marks if mark.reinstated_at), default=None),
            next_request=None if work.status in UNAPPROVED else next_to_approve(self.erasure),
        )
        return self.render_to_response(context)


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
    form_class, submit_label, is_destructive = RejectionForm, "Reject the request", True

    def load(self) -> None:
        super().load()
        ids = self.erasure.identifiers.get("ids", [])
        others = restricting(self.workspace, ids).exclude(id=self.erasure.id)
        if references := ", ".join(each.reference for each in others.order_by("id")):
            who = "The customer stays" if len(ids) == 1 else "An id that another request names stays"
            self.lead = f"Nothing is erased. {who} restricted, because of request {references}."
        elif self.erasure.verified_at:
            self.lead = "Nothing is erased, and the customer's restriction is lifted."
        else:
            self.lead = "Nothing is erased. This request has not restricted the customer."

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
