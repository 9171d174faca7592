"""Having a requester told by mail how their request goes."""

from typing import Any

from django import forms
from django.contrib import messages

from memory_admin.dashboard.requests.access import OfAccessRequest
from memory_admin.dashboard.requests.erasure import OfErasure
from memory_admin.dashboard.views import Action, FormPage
from memory_admin.portal import languages
from retention.models.erasure import AccessRequest, ErasureRequest
from retention.requests import notices


class NoticeForm(forms.Form):
    address = forms.EmailField(
        max_length=254, help_text="Check that it is the requester's. It is kept until the last notice is sent."
    )
    language = forms.ChoiceField(choices=languages.choices)


class Notify(FormPage):
    title = "Notify the requester"
    lead = "They get a mail now, and one when the request is extended, rejected or completed."
    form_class, submit_label = NoticeForm, "Send notices"
    privacy_request: ErasureRequest | AccessRequest

    def get_initial(self) -> dict[str, Any]:
        request = self.privacy_request
        if recipient := notices.recipient_of(request):
            return {"address": recipient.address, "language": recipient.language}
        if isinstance(request, ErasureRequest):
            known = request.identifiers.get("emails", [])
        else:
            known = request.customer.emails if request.customer else []
        return {"address": next(iter(known), ""), "language": languages.ENGLISH}

    def act(self, form: NoticeForm) -> str:
        notices.notify(self.privacy_request, **form.cleaned_data, actor=self.actor)
        messages.success(self.request, "The requester will be notified.")
        return str(self.cancel_url)


class Stop(Action):
    privacy_request: ErasureRequest | AccessRequest

    def act(self) -> None:
        notices.stop_notifying(self.privacy_request, actor=self.actor)
        messages.success(self.request, "No more notices are sent, and the address is deleted.")


class NotifyOfErasure(OfErasure, Notify):
    pass


class NotifyOfAccess(OfAccessRequest, Notify):
    pass


class StopOfErasure(OfErasure, Stop):
    pass


class StopOfAccess(OfAccessRequest, Stop):
    pass
