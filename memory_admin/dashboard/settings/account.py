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
    wants_review_mail = forms.BooleanField(
        label="Mail me when something has waited too long for review",
        required=False,
        help_text="At most once a day for each workspace in which you may review. It holds only counts.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.EMAIL_URL:
            self.fields["wants_review_mail"].help_text = "None is sent until mail is set up for this installation."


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
        return {name: getattr(self.user, name) for name in AccountForm.base_fields}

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
        self.user.wants_review_mail = form.cleaned_data["wants_review_mail"]
        self.user.save(update_fields=["time_zone", "wants_review_mail"])
        messages.success(self.request, "Saved.")
        return "settings:account"
