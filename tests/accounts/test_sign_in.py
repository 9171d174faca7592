import io
from datetime import timedelta

import httpx
import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.accounts.shortcuts import (
    EMAIL,
    NEW_PASSWORD,
    PASSWORD,
    ada,
    choose_password,
    is_in,
    link_in,
    sign_in,
    turn_on_totp,
)
from tests.installation import ADMIN_EMAIL, ADMIN_PASSWORD, free_port, wait_for


def test_signing_in_and_out(client, workspace):
    user = ada(workspace)
    assert "is wrong" in sign_in(client, password="not it").text
    assert not is_in(client)
    sign_in(client, email=EMAIL.upper())
    assert is_in(client)
    assert workspace.audit_events.get(action="member.signed_in").actor_id == user.id
    client.post(reverse("account_logout"))
    assert not is_in(client)


@pytest.mark.parametrize("path", ["signup/", "email/", "3rdparty/signup/"])
def test_there_is_no_sign_up(client, db, path):
    assert client.post(f"/accounts/{path}", {"email": EMAIL, "password1": PASSWORD}).status_code == 404


def test_five_wrong_passwords_from_anywhere_lock_the_account_for_a_while(client, workspace):
    ada(workspace)
    for attempt in range(5):
        sign_in(password="not it", REMOTE_ADDR=f"192.0.2.{attempt}", HTTP_HOST=f"localhost:{8000 + attempt}")
    assert "Too many failed attempts" in sign_in(client).text
    assert not is_in(client)
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        sign_in(client)
        assert is_in(client)


@pytest.mark.process
@pytest.mark.services
def test_web_processes_share_the_count_of_attempts(install):
    site, other_port = install(redis=True), free_port()
    site.start("serve", "--port", other_port)
    site.serve()
    first, site.url = site.url, f"http://127.0.0.1:{other_port}"
    wait_for(site.is_up, "the second server")

    def attempt(url, password):
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as browser:
            token = browser.get("/accounts/login/").cookies["csrftoken"]
            form = {"login": ADMIN_EMAIL, "password": password, "csrfmiddlewaretoken": token}
            return browser.post("/accounts/login/", data=form)

    assert attempt(site.url, ADMIN_PASSWORD).is_redirect
    for url in (first, first, first, site.url, site.url):
        assert "is wrong" in attempt(url, "not it").text
    assert "Too many failed attempts" in attempt(first, ADMIN_PASSWORD).text


def test_a_reset_link_comes_by_mail_works_once_and_ends_other_sessions(client, workspace, settings, mailoutbox):
    settings.PUBLIC_URL = "http://localhost"
    ada(workspace)
    sign_in(client)
    answers = [Client().post(reverse("account_reset_password"), {"email": each}) for each in (EMAIL, "no@one.example")]
    assert answers[0]["Location"] == answers[1]["Location"]
    (mail,) = wait_for(lambda: mailoutbox, "the mail")
    link = link_in(mail.body)
    assert link.startswith("http://localhost/accounts/")
    assert choose_password(link)
    assert not choose_password(link)
    assert not is_in(client)
    sign_in(client, password=NEW_PASSWORD)
    assert is_in(client)


def test_without_mail_the_reset_page_says_whom_to_ask(client, db):
    assert "sends no mail" in client.get(reverse("account_reset_password")).text


def test_an_administrator_hands_over_a_reset_link(client, scene):
    user = ada(scene.workspace)
    page = scene.client().post(reverse("settings:member_reset_password", args=[user.id]), follow=True)
    assert choose_password(link_in(page.text))
    sign_in(client, password=NEW_PASSWORD)
    assert is_in(client)


@pytest.mark.parametrize("name", ["member_reset_password", "member_reset_two_step"])
def test_an_administrator_cannot_take_over_an_account_that_opens_another_workspace(scene, outsider, name):
    user = ada(scene.workspace)
    ada(outsider.workspace)
    turn_on_totp(user)
    page = scene.client().post(reverse(f"settings:{name}", args=[user.id]), {"next": "/settings/team/"}, follow=True)
    assert "do not administer" in page.text
    assert "/reset/key/" not in page.text
    assert user.authenticator_set.exists()


def test_the_server_lets_a_locked_out_administrator_back_in(client, workspace):
    turn_on_totp(ada(workspace, "administrator"))
    output = io.StringIO()
    call_command("reset_sign_in", EMAIL, "--two-step", stdout=output)
    assert choose_password(output.getvalue().strip())
    sign_in(client, password=NEW_PASSWORD)
    assert is_in(client)
    with pytest.raises(CommandError, match="No workspace has a member"):
        call_command("reset_sign_in", "no@one.example")


def test_changing_ones_password(client, workspace):
    ada(workspace)
    sign_in(client)
    form = {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    assert client.post(reverse("account_change_password"), form)["Location"] == reverse("settings:account")
    assert "is wrong" in sign_in().text
