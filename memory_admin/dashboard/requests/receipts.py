"""A receipt on paper and as a file, and checking one that someone hands back."""

from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse

from memory_admin.dashboard.requests.erasure import OfErasure
from memory_admin.dashboard.views import FormPage, Page, page
from memory_admin.portal import languages
from memory_admin.portal.report import json_file
from memory_admin.receipts import verify_own
from records.actor import Actor
from records.errors import Invalid
from records.permissions import Permission
from retention.erasure import signing
from retention.erasure.receipt import get_receipt
from retention.erasure.shredders import LABELS
from retention.models.erasure import ErasureRequest
from retention.requests.lookup import get_erasure
from retention.requests.regimes import Regime


class Receipt(OfErasure, Page):
    """Shows the signed document and nothing else, so that the paper and the file say the same."""

    template_name = "requests/receipt.html"
    permission = Permission.INSPECT

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        receipt = get_receipt(self.erasure.id, actor=self.actor)
        counts, held, found = receipt["counts"], receipt["held"], receipt["check"]["found"]
        names = dict.fromkeys([*(name for name in LABELS if name in counts), *counts])
        stores = [(LABELS.get(name, name), counts[name], held.get(name, 0), found.get(name, 0)) for name in names]
        middle = (len(stores) + 1) // 2
        return super().get_context_data(
            erasure=_owner_of_receipt(self.erasure),
            receipt=receipt,
            language=languages.named_in(self.request) or languages.ENGLISH,
            regime=Regime(receipt["regime"]).label,
            is_day_only="T" not in receipt["received_at"],
            halves=(stores[:middle], stores[middle:]),
            **kwargs,
        )


@page()
def download(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    reference = _owner_of_receipt(get_erasure(actor, id)).reference
    return json_file(get_receipt(id, actor=actor), f"erasure-receipt-{reference}.json")


def _owner_of_receipt(request: ErasureRequest) -> ErasureRequest:
    """The first release signed none for a request that another answered."""
    return request if request.receipt else request.carried_out_by


class ReceiptForm(forms.Form):
    file = forms.FileField(label="Receipt", widget=forms.FileInput({"accept": ".json"}), help_text="The JSON file.")


class Check(FormPage):
    template_name = "requests/check_receipt.html"
    title = "Check a receipt"
    lead = "Whether this installation signed it, and nothing in it has changed since."
    form_class, submit_label = ReceiptForm, "Check the signature"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(public_key=signing.public_key(settings.RECEIPT_KEY), **kwargs)

    def act(self, form: ReceiptForm) -> HttpResponse:
        if form.cleaned_data["file"].size > signing.MAX_BYTES:
            raise Invalid.at("file", f"is over {signing.MAX_BYTES:,} bytes, so it is not a receipt.")
        receipt = verify_own(form.cleaned_data["file"].read())
        return self.render_to_response(self.get_context_data(form=ReceiptForm(), receipt=receipt))
