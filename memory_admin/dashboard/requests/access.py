"""One access request, and the copy that answers it."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import translation

from memory_admin.dashboard.requests.forms import RejectionForm
from memory_admin.dashboard.views import Action, FormPage, MemberView, Page, page
from memory_admin.portal import languages
from memory_admin.portal.report import report_response
from records.actor import Actor
from records.permissions import Permission
from retention.access import requests
from retention.access.withholding import withheld_by
from retention.requests.lookup import get_access_request
from retention.requests.notices import recipient_of


class OfAccessRequest(MemberView):
    permission = Permission.HANDLE_REQUESTS
    cancel_url: Any
    privacy_request: Any

    def load(self) -> None:
        self.access = self.privacy_request = get_access_request(self.actor, self.kwargs["id"])
        self.cancel_url = reverse("requests:access", args=[self.access.id])


class Detail(OfAccessRequest, Page):
    template_name = "requests/access.html"
    permission = Permission.INSPECT

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        records = self.access.customer.records.count() if self.access.customer else 0
        state = {"verified": "next", "completed": "done"}.get(self.access.status, "ahead")
        withheld = len(withheld_by(self.access).records)
        recipient = recipient_of(self.access)
        return super().get_context_data(
            access=self.access,
            records=records,
            withheld=withheld,
            state=state,
            language=recipient and recipient.language,
            **kwargs,
        )


class Verify(OfAccessRequest, Action):
    def act(self) -> str:
        requests.verify_access_request(self.access.id, actor=self.actor)
        return self.cancel_url


class Extend(OfAccessRequest, Action):
    def act(self) -> str:
        due_on = requests.extend_access_request(self.access.id, actor=self.actor).due_on
        messages.success(self.request, f"The request is now due on {due_on.day} {due_on:%B %Y}.")
        return self.cancel_url


class Complete(OfAccessRequest, Action):
    def act(self) -> str:
        requests.complete_access_request(self.access.id, actor=self.actor)
        return self.cancel_url


class Reject(OfAccessRequest, FormPage):
    title = "Reject the access request"
    form_class, submit_label, is_destructive = RejectionForm, "Reject the request", True

    def act(self, form: RejectionForm) -> str:
        requests.reject_access_request(self.access.id, form.cleaned_data["reason"], actor=self.actor)
        return self.cancel_url


@page(Permission.HANDLE_REQUESTS)
def report(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    copy = requests.answer_access_request(id, actor=actor)
    with translation.override(languages.named_in(request) or languages.ENGLISH):
        return report_response(copy, request.GET.get("download", ""))
