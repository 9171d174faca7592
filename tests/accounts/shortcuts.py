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
NEW_PASSWORD = "another long passphrase"
NEW_PASSWORD_TWICE = {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
TOTP_KEY = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"


def ada(workspace, role="reviewer"):
    return add_member(workspace, EMAIL, role, PASSWORD, "Ada").user


def sign_in(client=None, email=EMAIL, password=PASSWORD, **extra):
    return (client or Client()).post(
        reverse("account_login"), {"login": email, "password": password}, follow=True, **extra
    )


def is_in(client):
    page = client.get(reverse("settings:account"), follow=True)
    return page.status_code == 200 and page.resolver_match.view_name == "settings:account"


def turn_on_totp(user):
    TOTP.activate(user, TOTP_KEY)
    return RecoveryCodes.activate(user).get_unused_codes()


def code_for(key=TOTP_KEY, ahead=0):
    """As an authenticator app works it out."""
    return Generator(base64.b32decode(key), 6, SHA1(), 30).generate(time.time() + ahead).decode()


def link_in(text):
    return re.search(r"https?://[^\s\"]+/accounts/[^\s\"]+", text)[0]


def opens(password=PASSWORD, code=""):
    client = Client()
    sign_in(client, password=password)
    if code:
        client.post(reverse("mfa_authenticate"), {"code": code})
    return is_in(client)


def signed_in(user):
    """A session that has just proved itself, as changing a second factor demands."""
    client = Client()
    client.force_login(user)
    client.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    return client


def reset_link(administrator, user):
    return link_in(administrator.post(reverse("settings:member_reset_password", args=[user.id]), follow=True).text)


def choose_password(link):
    client = Client()
    page = client.get(link, follow=True)
    if "already used" in page.text:
        return False
    client.post(page.request["PATH_INFO"], NEW_PASSWORD_TWICE)
    return True


def _enable_two_step(client):
    key = client.get(reverse("mfa_activate_totp")).context["form"].secret
    client.post(reverse("mfa_activate_totp"), {"code": code_for(key)})


# By its event's name, how each is made: with the scene, the user, their own browser and their recovery codes.
ACCOUNT_CHANGES = {
    "password_changed": lambda scene, user, own, codes: own.post(
        reverse("account_change_password"), {"oldpassword": PASSWORD, **NEW_PASSWORD_TWICE}
    ),
    "password_reset": lambda scene, user, own, codes: choose_password(reset_link(scene.client(), user)),
    "two_step_enabled": lambda scene, user, own, codes: _enable_two_step(own),
    "two_step_disabled": lambda scene, user, own, codes: own.post(reverse("mfa_deactivate_totp")),
    "two_step_reset": lambda scene, user, own, codes: scene.client().post(
        reverse("settings:member_reset_two_step", args=[user.id])
    ),
    "recovery_codes_renewed": lambda scene, user, own, codes: own.post(reverse("mfa_generate_recovery_codes")),
    "recovery_code_used": lambda scene, user, own, codes: opens(code=codes[0]),
    "renamed": lambda scene, user, own, codes: own.post(scene.url("settings:account"), {"name": "Countess"}),
}
