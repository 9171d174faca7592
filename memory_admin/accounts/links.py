"""Addresses that leave the dashboard, in mail or by hand."""

from uuid import UUID

from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from memory_admin.accounts.models import User
from memory_admin.accounts.reset_tokens import ResetTokens


def absolute(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def password_reset_key(user: User, maker: UUID | None) -> str:
    return f"{user_pk_to_url_str(user)}-{ResetTokens().make_token(user, maker)}"


def password_reset_path(key: str) -> str:
    user, _, token = key.partition("-")
    return reverse("account_reset_password_from_key", args=[user, token])
