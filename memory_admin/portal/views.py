"""The customer's own page. The link is the credential, and no GET changes anything."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone, translation
from django.utils.translation import gettext, gettext_lazy, gettext_noop
from django.views import View, csrf

from memory_admin.portal import languages
from memory_admin.portal.report import report_response
from memory_admin.portal.wording import GROUPS, IN_USE, OWN_PAGE, in_group, refusal
from records.actor import Actor
from records.db.dialect import id_list
from records.errors import NotFound, Problem
from records.lookup import get_record
from records.models import Purpose, Record, RecordQuerySet
from records.purposes import allows, purposes_of
from records.vocabulary import State
from records.writing.correct import Correction, correct
from retention.access.forget_requests import ask_to_forget
from retention.access.portal_links import open_link
from retention.access.requests import disclose
from retention.consent import record_answer
from retention.erasure.intake import open_erasure
from retention.forget import forget, needs_an_operator
from retention.reach import reach_of
from retention.requests.lookup import for_ids
from retention.withheld import withheld_from

PER_PAGE = 25


class OwnPage(View):
    """Messages are stored in English, and translated when they are shown."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.secret, language = kwargs.pop("secret"), languages.of_visitor(request)
        with translation.override(language):
            try:
                self.link = open_link(self.secret)
            except NotFound:
                return render(request, "portal/gone.html", status=404)
            self.customer, self.actor = self.link.customer, Actor.for_customer(self.link.customer)
            self.home = languages.page_of(self.secret)
            with timezone.override(self.customer.workspace.zone):
                response = self._respond(request, **kwargs)
        if languages.named_in(request):  # for this link alone, since a browser may be shared
            response.set_cookie(settings.LANGUAGE_COOKIE_NAME, language, path=self.home, httponly=True, samesite="Lax")
        return response

    def _respond(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            return super().dispatch(request, **kwargs)
        except NotFound:
            messages.info(request, gettext_noop("That is no longer stored."))
        except Problem as problem:
            messages.error(request, refusal(problem))
        return redirect(self.home)

    def show(self, template: str, **context: Any) -> HttpResponse:
        return render(self.request, f"portal/{template}.html", {"view": self, "customer": self.customer, **context})

    def done(self, message: str) -> HttpResponse:
        messages.success(self.request, message)
        return redirect(self.home)

    @cached_property
    def withheld(self) -> frozenset[UUID]:
        return withheld_from(self.customer).records

    @property
    def records(self) -> RecordQuerySet:
        records = Record.objects.filter(customer=self.customer)
        return records.exclude(id__in=id_list(list(self.withheld))) if self.withheld else records

    def record(self, id: UUID) -> Record:
        if id in self.withheld:
            raise NotFound("There is no such record.")
        return get_record(self.actor, id)

    @property
    def purposes(self) -> Any:
        return purposes_of(self.actor).filter(withheld=False)

    @property
    def erasure(self) -> Any:
        return for_ids(self.customer.workspace, [self.customer.external_id]).order_by("due_on").first()


class Home(OwnPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        now, records = timezone.now(), self.records
        group = next((each for each in GROUPS if each.name == request.GET.get("show")), IN_USE)
        counts = records.aggregate(**{each.name: Count("id", filter=in_group(each, now)) for each in GROUPS})
        listed = records.filter(in_group(group, now)).select_related("forget_request").order_by("-created_at", "-id")
        answers = {each.purpose_id: each for each in self.customer.consents.filter(stands=True)}
        standing = [(each, answers.get(each.id)) for each in self.purposes]
        return self.show(
            "home",
            group=group,
            tabs=[(each, counts[each.name]) for each in GROUPS],
            page=Paginator(listed, PER_PAGE).get_page(request.GET.get("page")),
            purposes=[(each, said, allows(each.basis, said.given if said else None)) for each, said in standing],
            erasure=self.erasure,
        )


class Download(OwnPage):
    def post(self, request: HttpRequest) -> HttpResponse:
        form = "json" if request.POST.get("download") == "json" else "html"
        return report_response(disclose(self.customer, actor=self.actor), form)


class Forget(OwnPage):
    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        record = self.record(id)
        if hasattr(record, "forget_request"):
            return redirect(self.home)
        reach = reach_of(self.customer.workspace, [record.id])
        return self.show(
            "forget",
            record=record,
            is_request=needs_an_operator(self.customer, reach.everything),
            versions=len(reach.versions - self.withheld),
            derived=len(reach.derived - self.withheld),
        )

    def post(self, request: HttpRequest, id: UUID) -> HttpResponse:
        record = self.record(id)
        if needs_an_operator(self.customer, reach_of(self.customer.workspace, [record.id]).everything):
            if ask_to_forget(id, self.link.regime, actor=self.actor).declined_at:
                return redirect(self.home)
            return self.done(gettext_noop("We have your request. Our staff will decide on it."))
        if forget(id, actor=self.actor).held:
            return self.done(
                gettext_noop("It is no longer used. We have to keep it for now, and will delete it when we may.")
            )
        return self.done(gettext_noop("It is forgotten, and deleted for good."))


class Answer(OwnPage):
    """A yes is one button. A no deletes, so it is confirmed first."""

    def purpose(self, id: UUID) -> Purpose:
        purpose = self.purposes.filter(id=id).first()
        if purpose is None or not purpose.is_refusable:
            raise NotFound("There is no such purpose.")
        return purpose

    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        purpose = self.purpose(id)
        return self.show("refuse", purpose=purpose, count=self.records.filter(purpose=purpose.name).count())

    def post(self, request: HttpRequest, id: UUID) -> HttpResponse:
        purpose, answer = self.purpose(id), request.POST.get("answer")
        if answer not in ("yes", "no"):
            return redirect(self.home)
        answered = record_answer(None, purpose.name, answer == "yes", OWN_PAGE, actor=self.actor)
        if answer == "yes":
            return self.done(gettext_noop("Thank you. You can change your mind here at any time."))
        if answered.forgetting.held - self.withheld:
            return self.done(
                gettext_noop("It is no longer used. We have to keep it for now, and will delete it when we may.")
            )
        return self.done(gettext_noop("We have stopped, and deleted the notes that we kept for this."))


class CorrectionForm(forms.Form):
    text = forms.CharField(
        label=gettext_lazy("What should it say?"),
        max_length=2000,
        widget=forms.Textarea({"rows": 4}),
        # Django's own wording of these is missing in some of the languages.
        error_messages={
            "required": gettext_lazy("Please write what it should say."),
            "max_length": gettext_lazy("That is too long."),
            "null_characters_not_allowed": gettext_lazy("Null characters cannot be stored."),
        },
    )


class Correct(OwnPage):
    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        record = self.record(id)
        return self.show("correct", record=record, form=CorrectionForm(initial={"text": record.text}))

    def post(self, request: HttpRequest, id: UUID) -> HttpResponse:
        record, form = self.record(id), CorrectionForm(request.POST)
        if form.is_valid() and form.cleaned_data["text"] == record.text:
            form.add_error("text", gettext("That is what it says now."))
        if form.is_valid():
            try:
                written = correct(id, Correction(text=form.cleaned_data["text"]), actor=self.actor)
            except Problem as problem:
                form.add_error("text", gettext(refusal(problem)))
            else:
                if written.record.state == State.ACCEPTED:
                    return self.done(gettext_noop("Corrected."))
                return self.done(gettext_noop("Thank you. Our staff will check your correction."))
        return self.show("correct", record=record, form=form)


class Erase(OwnPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        return redirect(self.home) if self.erasure else self.show("erase")

    def post(self, request: HttpRequest) -> HttpResponse:
        if not self.erasure:
            open_erasure([], self.link.regime, actor=self.actor)
        return redirect(self.home)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """The dashboard's page for this speaks English, and of signing in."""
    if not (request.resolver_match and request.resolver_match.namespace == "portal"):
        return csrf.csrf_failure(request, reason)
    with translation.override(languages.of_visitor(request)):
        return render(request, "portal/no_cookie.html", status=403)
