from typing import Any

from allauth.account import forms as account
from allauth.core import context
from allauth.mfa.base import forms as second_factor
from allauth.mfa.totp.forms import ActivateTOTPForm
from allauth.mfa.totp.internal.auth import SECRET_SESSION_KEY, get_totp_secret
from django import forms
from django.contrib.auth.password_validation import validate_password

from memory_admin.accounts import sign_in

PASSWORD_RULES = "At least 10 characters, and not a common one."
LABELS = {
    "login": "E-mail address",
    "email": "E-mail address",
    "oldpassword": "Current password",
    "password1": "New password",
    "password2": "New password again",
}


class Reworded(forms.Form):
    """One of allauth's forms in the dashboard's words, without placeholders that repeat the labels."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.label = LABELS.get(name, field.label)
            field.help_text = PASSWORD_RULES if name == "password1" else ""
            field.widget.attrs.pop("placeholder", None)
        next(iter(self.fields.values())).widget.attrs["autofocus"] = True


class SignInForm(Reworded, account.LoginForm): ...


class PasswordProofForm(Reworded, account.ReauthenticateForm): ...


class ChangePasswordForm(Reworded, account.ChangePasswordForm):
    def save(self) -> None:
        sign_in.set_password(self.user, self.cleaned_data["password1"], sign_in.PASSWORD_CHANGED)


class AskForResetForm(Reworded, account.ResetPasswordForm): ...


class ResetPasswordForm(Reworded, account.ResetPasswordKeyForm):
    def save(self) -> None:
        sign_in.set_password(self.user, self.cleaned_data["password1"], sign_in.PASSWORD_RESET)


class CodeForm(Reworded, second_factor.AuthenticateForm): ...


class CodeProofForm(Reworded, second_factor.ReauthenticateForm): ...


class FirstCodeForm(Reworded, ActivateTOTPForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """allauth makes a new secret at each look, which would void the one that was just scanned."""
        secret = get_totp_secret()
        super().__init__(*args, **kwargs)
        self.secret = context.request.session[SECRET_SESSION_KEY] = secret


class JoinForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=150, widget=forms.TextInput({"autocomplete": "name"}))
    password = forms.CharField(
        label="Choose a password",
        strip=False,
        max_length=1000,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=PASSWORD_RULES,
    )
