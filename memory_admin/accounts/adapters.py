"""Where allauth's defaults do not suit a closed system."""

import time
from typing import Any

from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.signals import authentication_failed, authenticator_used
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse

from memory_admin.accounts import second_factors, sign_in
from memory_admin.accounts.links import absolute, password_reset_path
from memory_admin.accounts.models import User
from memory_admin.mail import send_unseen

RESET_SUBJECT, RESET_MESSAGE = "[Memory Admin] Reset your password", "account/email/password_reset_key_message.txt"
UNSPOKEN = ("logged_in.txt", "logged_out.txt", "account_connected.txt")  # the next page says as much


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The e-mail address or the password is wrong.",
        "too_many_login_attempts": "Too many failed attempts. Wait five minutes, then try again.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        email = credentials.get("email", "")
        try:
            user = super().authenticate(request, **credentials) if settings.PASSWORD_SIGN_IN else None
        except ValidationError:
            sign_in.note_failed_sign_in(email, "too_many_attempts")
            raise
        if user is None:
            sign_in.note_failed_sign_in(email, "wrong_password")
        return user

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """allauth's own includes the Host header, so each made-up port would get five more guesses."""
        return credentials.get("email", "").lower()

    def post_login(self, request: HttpRequest, user: User, **options: Any) -> HttpResponse:
        sign_in.note_account_event(user, "member.signed_in")
        request.session.clear_expired()
        return super().post_login(request, user, **options)

    def is_reauthentication_required(self, *, app: str) -> bool:
        """Signing in counts as proof for a while, and single sign-on may leave a user nothing else to prove it by."""
        since = time.time() - app_settings.REAUTHENTICATION_TIMEOUT
        is_fresh = any(proof["at"] > since for proof in get_authentication_records(self.request, self.request.user))
        can_prove = bool(self.get_reauthentication_methods(self.request.user))
        return can_prove and not is_fresh and super().is_reauthentication_required(app=app)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("settings:account")

    def get_reset_password_from_key_url(self, key: str) -> str:
        return absolute(self.request, password_reset_path(key))

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        link = {"password_reset_url": context["password_reset_url"]}
        send_unseen(lambda: EmailMessage(RESET_SUBJECT, render_to_string(RESET_MESSAGE, link), to=[email]))

    def add_message(self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kw: Any) -> None:
        if not message_template.endswith(UNSPOKEN):
            super().add_message(request, level, message_template, *args, **kw)


class SecondFactorAdapter(DefaultMFAAdapter):
    error_messages = DefaultMFAAdapter.error_messages | {
        "cannot_delete_authenticator": "One of your workspaces requires two-step sign-in, so it stays on.",
        "incorrect_code": "That code is wrong, or was already used.",
    }

    def encrypt(self, text: str) -> str:
        return second_factors.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return second_factors.decrypt(encrypted_text)

    def can_delete_authenticator(self, authenticator: Authenticator) -> bool:
        return not authenticator.user.memberships.filter(workspace__require_totp=True).exists()


@receiver(authentication_failed)
def _note_wrong_code(user: User, **_: Any) -> None:
    sign_in.note_failed_sign_in(user.email, "wrong_code")


@receiver(authenticator_used)
def _note_recovery_code(user: User, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.RECOVERY_CODES:
        sign_in.note_recovery_code_used(user, Authenticator.objects.get(id=authenticator.id))
