"""Describing a customer, and closing and reopening their cases."""

from typing import Any

from django import forms
from django.contrib import messages
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.functional import Promise

from memory_admin.dashboard.records.fields import TextField
from memory_admin.dashboard.views import Action, FormPage, MemberView
from records.customers.cases import close_case, reopen_case
from records.customers.details import describe_customer, get_customer
from records.customers.overwriting import LISTS
from records.permissions import Permission
from records.validation import MAX_NAME_LENGTH


class OneCustomer(MemberView):
    cancel_url: str | Promise

    def load(self) -> None:
        self.customer = get_customer(self.actor, self.kwargs["id"])
        self.cancel_url = reverse("customers:detail", args=[self.customer.id])


class LinesField(TextField):
    def clean(self, value: Any) -> list[str]:
        return [line for line in super().clean(value).split("\n") if line.strip()]


class CustomerForm(forms.Form):
    name = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    aliases = LinesField(required=False, rows=2, label="Other names and spellings", help_text="One on each line.")
    emails = LinesField(required=False, rows=2, label="E-mail addresses", help_text="One on each line.")
    phones = LinesField(required=False, rows=2, label="Phone numbers", help_text="One on each line.")


class EditCustomer(OneCustomer, FormPage):
    permission = Permission.DESCRIBE_CUSTOMERS
    template_name = "customers/edit.html"
    form_class = CustomerForm
    title = "Edit name and contacts"
    lead = "Search and privacy requests find the customer by these, and by any address or number that you replace."

    def get_initial(self) -> dict[str, Any]:
        return {"name": self.customer.name} | {name: "\n".join(getattr(self.customer, name)) for name in LISTS}

    def act(self, form: CustomerForm) -> str:
        describe_customer(self.customer.external_id, actor=self.actor, **form.cleaned_data)
        messages.success(self.request, "The name and contacts were saved.")
        return str(self.cancel_url)


class CloseCase(OneCustomer, Action):
    permission = Permission.CLOSE_CASES

    def act(self) -> str:
        ended = close_case(self.customer.external_id, self.request.POST.get("case", ""), actor=self.actor)
        said = f"The case is closed, which ended {ended:,} record{pluralize(ended)}. Nothing was deleted."
        messages.success(self.request, said)
        return str(self.cancel_url)


class ReopenCase(OneCustomer, Action):
    permission = Permission.CLOSE_CASES

    def act(self) -> str:
        reopen_case(self.customer.external_id, self.request.POST.get("case", ""), actor=self.actor)
        messages.success(self.request, "The case takes new records again. Those that ended with it stay ended.")
        return str(self.cancel_url)
