"""A member's own name, time zone and ways to sign in."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django import forms
from django.conf import settings
from django.contrib import messages

from memory_admin.accounts.models import User
from memory_admin.accounts.sign_in import changing_account
from memory_admin.dashboard.settings.workspace import zone_choices
from memory_admin.dashboard.views import FormPage
from records.validation import clean_name


class AccountForm(forms.Form):
    name = forms.CharField(required=False, max_length=150, help_text="Your team sees it beside what you decide.")
    time_zone = forms.ChoiceField(
        choices=lambda: [("", "The workspace's"), *zone_choices()],
        required=False,
        help_text="The dashboard shows you times in it.",
    )


class OwnAccount(FormPage):
    template_name = "settings/account.html"
    title = "Your account"
    form_class = AccountForm

    def load(self) -> None:
        assert isinstance(self.request.user, User)
        self.user = self.request.user
        self.lead = self.user.email

    def lock(self) -> AbstractContextManager[object]:
        return nullcontext()  # renaming locks all the user's workspaces, in an order of its own

    def get_initial(self) -> dict[str, Any]:
        return {"name": self.user.name, "time_zone": self.user.time_zone}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        has_password = settings.PASSWORD_SIGN_IN and self.user.has_usable_password()
        return super().get_context_data(has_totp=is_mfa_enabled(self.user), has_password=has_password, **kwargs)

    def act(self, form: AccountForm) -> str:
        name = clean_name("name", form.cleaned_data["name"], required=False)
        if name != self.user.name:  # the audit log shows people by it
            with changing_account(self.user, "member.renamed"):
                self.user.name = name
                self.user.save(update_fields=["name"])
        self.user.time_zone = form.cleaned_data["time_zone"]
        self.user.save(update_fields=["time_zone"])
        messages.success(self.request, "Saved.")
        return "settings:account"
