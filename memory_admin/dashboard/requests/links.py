"""Giving a customer a link to their own page."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone, translation

from memory_admin.accounts.links import absolute
from memory_admin.dashboard.results import go_to_result
from memory_admin.dashboard.views import Action, FormPage
from memory_admin.mail import send_promptly
from memory_admin.portal import languages
from records.customers.details import get_customer
from records.permissions import Permission
from retention.access.portal_links import DEFAULT_HOURS, MAX_HOURS, issue_link, revoke_links
from retention.requests.lookup import usual_regime
from retention.requests.regimes import NAMED_REGIMES


class LinkForm(forms.Form):
    hours = forms.TypedChoiceField(
        label="Works for",
        choices=[(1, "An hour"), (24, "A day"), (DEFAULT_HOURS, "7 days"), (MAX_HOURS, "30 days")],
        coerce=int,
    )
    regime = forms.ChoiceField(
        label="Law", choices=NAMED_REGIMES, help_text="Sets the due date if they ask to be erased there."
    )
    language = forms.ChoiceField(
        choices=lambda: [("", "Their browser's"), *languages.choices()],
        required=False,
        help_text="Of the page and the mail. They can change it on the page.",
    )
    send_to = forms.ChoiceField(
        label="Send it to",
        required=False,
        help_text="Agents can change a customer's addresses. Check that it is theirs.",
    )


class NewLink(FormPage):
    template_name = "requests/link.html"
    permission = Permission.HANDLE_REQUESTS
    title = "A link to their own page"
    lead = "There they can see, correct or forget what is held, give or withdraw consent, and ask to be erased."
    form_class, submit_label = LinkForm, "Make a link"

    def load(self) -> None:
        self.customer = get_customer(self.actor, self.kwargs["id"])

    def get_initial(self) -> dict[str, Any]:
        return {"hours": DEFAULT_HOURS, "regime": usual_regime(self.workspace)}

    def stored(self) -> dict[str, Any]:
        return {}  # the initial values are only suggestions

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        if settings.EMAIL_URL and self.customer.emails:
            form.fields["send_to"].choices = [("", "Nobody: show it to me"), *((a, a) for a in self.customer.emails)]
        else:
            del form.fields["send_to"]
        return form

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        live = self.customer.portal_links.filter(expires_at__gt=timezone.now()).order_by("-created_at")
        made = live.filter(id=self.result["link"]).first() if self.result else None
        return super().get_context_data(customer=self.customer, links=live, link=made, **kwargs)

    def act(self, form: LinkForm) -> HttpResponse | str:
        send_to, language = form.cleaned_data.pop("send_to", ""), form.cleaned_data.pop("language")
        link, secret = issue_link(self.customer.id, **form.cleaned_data, actor=self.actor)
        made = {"link": link, "address": absolute(self.request, languages.page_of(secret, language))}
        if send_to:
            with translation.override(language or languages.ENGLISH):
                subject = translation.gettext("What %(name)s remembers about you") % {"name": self.workspace.name}
                text = render_to_string("portal/invitation.txt", made | {"workspace": self.workspace})
            if send_promptly(subject, text, send_to):
                messages.success(self.request, "The link was sent.")
                return self.request.path
            messages.warning(self.request, "The mail could not be sent. Pass the link on yourself.")
        return go_to_result(self.request, self.request.path, link=link.id, address=made["address"])


class Revoke(Action):
    permission = Permission.HANDLE_REQUESTS

    def act(self) -> str:
        revoke_links(self.kwargs["id"], actor=self.actor)
        messages.success(self.request, "No link to this customer's page works any longer.")
        return reverse("requests:link", args=[self.kwargs["id"]])
