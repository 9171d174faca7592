import base64
import re
import time

from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP as Generator
from django.test import Client
from django.urls import reverse

from memory_admin.accounts.actions import add_member

EMAIL, PASSWORD = "ada@northwind.example", "a long enough passphrase"
TOTP_KEY = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"


def ada(workspace, role="reviewer"):
    return add_member(workspace, EMAIL, role, PASSWORD, "Ada").user


def sign_in(client=None, email=EMAIL, password=PASSWORD, **extra):
    return (client or Client()).post(
        reverse("account_login"), {"login": email, "password": password}, follow=True, **extra
    )


def is_in(client):
    return client.get(reverse("settings:account")).status_code == 200


def turn_on_totp(user):
    TOTP.activate(user, TOTP_KEY)
    return RecoveryCodes.activate(user).get_unused_codes()


def code_for(key=TOTP_KEY, ahead=0):
    """As an authenticator app works it out."""
    return Generator(base64.b32decode(key), 6, SHA1(), 30).generate(time.time() + ahead).decode()


def link_in(text):
    return re.search(r"https?://[^\s\"]+/accounts/[^\s\"]+", text)[0]
