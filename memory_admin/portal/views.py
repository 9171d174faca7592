"""The customer's own page. The link is the credential, and no GET changes anything."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views import View

from memory_admin.dashboard.forms import add_problem
from memory_admin.portal.report import report_response
from memory_admin.portal.wording import GROUPS, IN_USE, in_group
from records.actor import Actor
from records.errors import NotFound, Problem
from records.lookup import get_record
from records.vocabulary import Outcome
from records.writing.correct import Correction, correct
from retention.access.portal_links import open_link
from retention.access.requests import disclose
from retention.erasure.intake import open_erasure
from retention.forget import forget
from retention.reach import reach_of
from retention.requests.lookup import for_ids

PER_PAGE = 25
# The actions word their refusals for developers and operators.
REFUSALS = {
    "correct_at_source": "This comes from our own systems, so it has to be corrected there. Please contact us.",
    "customer_restricted": "The use of your notes is restricted, so nothing new is stored about you.",
    "no_consent": "You have not agreed to this purpose, so nothing new is stored for it.",
    "not_current": "This is no longer in use, so there is nothing to correct.",
    "quarantined": "This is not in use while our staff check it, so it cannot be corrected now.",
    "policy_refuse": "This kind of note cannot be corrected here. You can forget it instead.",
}


class OwnPage(View):
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.secret = kwargs.pop("secret")
        try:
            self.link = open_link(self.secret)
        except NotFound:
            return render(request, "portal/gone.html", status=404)
        self.customer, self.actor = self.link.customer, Actor.for_customer(self.link.customer)
        self.home = reverse("portal:home", args=[self.secret])
        with timezone.override(self.customer.workspace.zone):
            try:
                return super().dispatch(request, *args, **kwargs)
            except NotFound:
                messages.info(request, "That is no longer stored.")
            except Problem as problem:
                messages.error(request, REFUSALS.get(problem.code, problem.detail))
            return redirect(self.home)

    def show(self, template: str, **context: Any) -> HttpResponse:
        return render(self.request, f"portal/{template}.html", {"view": self, "customer": self.customer, **context})

    @property
    def erasure(self) -> Any:
        return for_ids(self.customer.workspace, [self.customer.external_id]).order_by("due_on").first()


class Home(OwnPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        now, records = timezone.now(), self.customer.records
        group = next((each for each in GROUPS if each.name == request.GET.get("show")), IN_USE)
        counts = records.aggregate(**{each.name: Count("id", filter=in_group(each, now)) for each in GROUPS})
        listed = records.filter(in_group(group, now)).order_by("-created_at", "-id")
        return self.show(
            "home",
            group=group,
            tabs=[(each, counts[each.name]) for each in GROUPS],
            page=Paginator(listed, PER_PAGE).get_page(request.GET.get("page")),
            erasure=self.erasure,
        )


class Download(OwnPage):
    def post(self, request: HttpRequest) -> HttpResponse:
        form = "json" if request.POST.get("download") == "json" else "html"
        return report_response(disclose(self.customer, actor=self.actor), form)


class Forget(OwnPage):
    def get(self, request: HttpRequest, id: Any) -> HttpResponse:
        record = get_record(self.actor, id)
        return self.show("forget", record=record, reach=reach_of(self.customer.workspace, [record.id]))

    def post(self, request: HttpRequest, id: Any) -> HttpResponse:
        done = forget(id, actor=self.actor)
        if done.held:
            messages.success(
                request, "It is no longer used. We have to keep it for now, and will delete it when we may."
            )
        else:
            messages.success(request, "It is forgotten, and deleted for good.")
        return redirect(self.home)


class CorrectionForm(forms.Form):
    text = forms.CharField(label="What should it say?", max_length=2000, widget=forms.Textarea({"rows": 4}))


class Correct(OwnPage):
    def get(self, request: HttpRequest, id: Any) -> HttpResponse:
        record = get_record(self.actor, id)
        return self.show("correct", record=record, form=CorrectionForm(initial={"text": record.text}))

    def post(self, request: HttpRequest, id: Any) -> HttpResponse:
        record, form = get_record(self.actor, id), CorrectionForm(request.POST)
        if form.is_valid() and form.cleaned_data["text"] == record.text:
            form.add_error("text", "That is what it says now.")
        if form.is_valid():
            try:
                written = correct(id, Correction(text=form.cleaned_data["text"]), actor=self.actor)
            except Problem as problem:
                problem.detail = REFUSALS.get(problem.code, problem.detail)
                add_problem(form, problem)
            else:
                waits = written.outcome != Outcome.ACCEPTED
                messages.success(request, "Thank you. Our staff will check your correction." if waits else "Corrected.")
                return redirect(self.home)
        return self.show("correct", record=record, form=form)


class Erase(OwnPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        return redirect(self.home) if self.erasure else self.show("erase")

    def post(self, request: HttpRequest) -> HttpResponse:
        if not self.erasure:
            open_erasure([], self.link.regime, actor=self.actor)
        return redirect(self.home)
