"""The requests that were ticked in the list: what each would erase, and one approval for the plain ones."""

from collections import Counter
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.template.defaultfilters import pluralize
from django.urls import reverse, reverse_lazy

from memory_admin.dashboard.views import FormPage
from records.errors import Invalid, Problem
from records.permissions import Permission
from retention.connectors.status import declared_copies
from retention.erasure.preview import Preview
from retention.erasure.together import approve_together, preview_together
from retention.models.erasure import ErasureRequest, ErasureStatus


class TogetherForm(forms.Form):
    identity_verified = forms.BooleanField(label="I have verified the identity of each requester", required=False)


class ApproveTogether(FormPage):
    template_name = "requests/together.html"
    title = "Approve together"
    lead = "Each request gets its own check and receipt. One that changes meanwhile is left for you to look at again."
    permission = Permission.HANDLE_REQUESTS
    form_class = TogetherForm
    cancel_url = reverse_lazy("requests:index", query={"status": "open"})

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        previews = preview_together(set(map(_id, self.request.GET.getlist("request"))), actor=self.actor)
        prefetch_related_objects([each.target.request for each in previews], ErasureRequest.PERSON)
        plain = [each for each in previews if not (each.needs_officer or self._has_approved(each))]
        return super().get_context_data(
            plain=plain,
            left=[each for each in previews if each.needs_officer or self._has_approved(each)],
            records=sum(each.counts["records"] for each in plain),
            unverified=sum(each.target.request.status == ErasureStatus.RECEIVED for each in plain),
            copies=declared_copies(self.workspace),
            **kwargs,
        )

    def act(self, form: TogetherForm) -> str:
        shown = (each.partition(":") for each in self.request.POST.getlist("approve"))
        digests = {_id(request_id): digest for request_id, _, digest in shown}
        results = approve_together(digests, identity_verified=form.cleaned_data["identity_verified"], actor=self.actor)
        done = [each for each in results.values() if isinstance(each, ErasureRequest)]
        if started := sum(not each.proposal for each in done):
            messages.success(self.request, f"{started} request{pluralize(started, ' was,s were')} approved.")
        if noted := len(done) - started:
            messages.info(
                self.request, f"Your approval of {noted} request{pluralize(noted)} waits for a second person's."
            )
        refused = {request_id: each for request_id, each in results.items() if isinstance(each, Problem)}
        for cause, count in Counter(each.detail for each in refused.values()).items():
            messages.warning(self.request, f"{count} request{pluralize(count, ' was,s were')} not approved. {cause}")
        return reverse("requests:together", query={"request": list(refused)}) if refused else str(self.cancel_url)

    def _has_approved(self, preview: Preview) -> bool:
        return any(each["id"] == str(self.actor.id) for each in preview.proposal.get("approvals", ()))


def _id(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise Invalid("That is not a request's id. Tick the requests in the list.") from None
