"""One customer's answers and restrictions."""

from datetime import datetime, time
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.urls import reverse
from django.utils import timezone

from memory_admin.dashboard.customers.changes import OneCustomer
from memory_admin.dashboard.customers.views import CustomerTab
from memory_admin.dashboard.forms import DateInput
from memory_admin.dashboard.records.fields import TextField
from memory_admin.dashboard.retention.wording import counted
from memory_admin.dashboard.views import FormPage
from records.errors import NotFound
from records.permissions import Permission
from records.purposes import allows, purposes_of
from records.validation import MAX_KEY_LENGTH
from retention.consent import answers_of, covered_by_a_no, record_answer
from retention.reach import reach_of
from retention.restrictions import place_restriction

MOST_SHOWN = 50


class ConsentTab(CustomerTab):
    template_name = "customers/consent.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        customer = self.customer
        standing = {each.purpose_id: each for each in customer.consents.filter(stands=True)}
        stored = dict(customer.records.filter(hidden_at=None).values_list("purpose").annotate(Count("id")))
        in_grace = dict(customer.records.exclude(delete_after=None).values_list("purpose", "id"))
        purposes: list[Any] = list(purposes_of(self.actor))
        for purpose in purposes:
            purpose.answer = standing.get(purpose.id)
            purpose.is_allowed = allows(purpose.basis, purpose.answer and purpose.answer.given)
            purpose.stored, purpose.in_grace = stored.get(purpose.name, 0), in_grace.get(purpose.name)
        history = list(
            answers_of(self.actor).filter(customer=customer).order_by("-answered_at", "-id")[: MOST_SHOWN + 1]
        )
        return super().get_context_data(
            purposes=purposes,
            history=history[:MOST_SHOWN],
            has_more=len(history) > MOST_SHOWN,
            all_restrictions=customer.restrictions.order_by("-placed_at")[:MOST_SHOWN],
            **kwargs,
        )


class ConsentFormPage(OneCustomer, FormPage):
    def load(self) -> None:
        super().load()
        self.cancel_url = reverse("customers:consent", args=[self.customer.id])

    def stored(self) -> dict[str, Any]:
        return {}  # an answer or a restriction is added, and replaces nothing


class AnswerForm(forms.Form):
    source = forms.CharField(
        max_length=MAX_KEY_LENGTH, help_text="Where the customer said so: a form, a call, a letter."
    )
    answered_at = forms.DateField(
        label="Answered on", required=False, widget=DateInput, help_text="Empty means now. The latest answer stands."
    )


class RecordAnswer(ConsentFormPage):
    template_name = "customers/answer.html"
    permission = Permission.RECORD_CONSENT
    given = True

    def load(self) -> None:
        super().load()
        if not (purpose := purposes_of(self.actor).filter(id=self.kwargs["purpose"]).first()):
            raise NotFound("There is no such purpose.")
        self.purpose, self.is_destructive = purpose, not self.given
        # A no that stands is repeated as it is, which deletes what it still covers.
        standing_no = self.customer.consents.filter(purpose=purpose, stands=True, given=False)
        self.confirmed = None if self.given else standing_no.first()
        self.title = "Record a yes" if self.given else "Confirm the no" if self.confirmed else "Record a no"
        self.submit_label = self.title.replace(" a ", " the ")

    def get_form_class(self) -> type[forms.Form]:
        return forms.Form if self.confirmed else AnswerForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        reach = None if self.given else reach_of(self.workspace, covered_by_a_no(self.customer, self.purpose))
        return super().get_context_data(reach=reach, **kwargs)

    def act(self, form: forms.Form) -> str:
        day = form.cleaned_data.get("answered_at")
        source = self.confirmed.source if self.confirmed else form.cleaned_data["source"]
        # Of one day's answers, the one that is entered last stands.
        at = timezone.make_aware(datetime.combine(day, time.max)) if day and day != timezone.localdate() else None
        done = record_answer(
            self.customer.external_id, self.purpose.name, self.given, source, answered_at=at, actor=self.actor
        )
        if not done.consent.stands:
            messages.warning(self.request, "It is on file, but a later answer stands, so nothing has changed.")
        elif self.given:
            messages.success(self.request, "The yes is on file.")
        else:
            held = f" A legal hold keeps {len(done.forgetting.held):,} hidden." if done.forgetting.held else ""
            deleted = counted(len(done.forgetting.deleted), "record")
            messages.success(self.request, f"The no is on file, and deleted {deleted}.{held}")
        return str(self.cancel_url)


class RestrictionForm(forms.Form):
    reason = TextField(
        rows=3, help_text="Such as which record they contest. The customer's copy of their data shows it."
    )


class Restrict(ConsentFormPage):
    template_name = "customers/restrict.html"
    permission = Permission.RESTRICT
    title = "Restrict the customer"
    lead = "Until it is lifted, agents get none of their records, nothing new is stored, and sweeps delete nothing."
    form_class, submit_label = RestrictionForm, "Place the restriction"

    def act(self, form: RestrictionForm) -> str:
        place_restriction(self.customer.external_id, form.cleaned_data["reason"], actor=self.actor)
        messages.success(self.request, "The customer is restricted.")
        return str(self.cancel_url)
