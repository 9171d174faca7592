import socket

import pytest
import time_machine
from django.test import Client
from django.urls import reverse

from memory_admin.accounts.invitations import invite
from memory_admin.accounts.models import Membership, User
from tests.accounts.shortcuts import EMAIL, PASSWORD, ada, is_in, link_in, sign_in
from tests.cast import days

JOINING = {"name": "Ada", "password": PASSWORD}


def invitation_link(scene, role="reviewer"):
    return reverse("account_join", args=[invite(EMAIL, role, actor=scene.actor())[1]])


def role_of(scene):
    return (
        Membership.objects.filter(workspace=scene.workspace, user__email=EMAIL).values_list("role", flat=True).first()
    )


def test_without_mail_the_link_is_shown_and_works_once(client, scene):
    form = {"email": EMAIL.upper(), "role": "viewer"}
    link = link_in(scene.client().post(reverse("settings:invite"), form, follow=True).text)
    assert "is invited to" in client.get(link).text
    assert "too common" in client.post(link, JOINING | {"password": "password123"}).text
    assert role_of(scene) is None
    client.post(link, JOINING)
    assert role_of(scene) == "viewer"
    assert is_in(client)
    assert Client().post(link, JOINING).status_code == 404
    assert EMAIL not in str(list(scene.workspace.audit_events.values()))


def test_with_mail_only_the_invited_person_sees_the_link(scene, settings, mailoutbox):
    settings.EMAIL_URL = "memorymail://"
    page = scene.client().post(reverse("settings:invite"), {"email": EMAIL, "role": "viewer"}, follow=True)
    assert "/join/" not in page.text
    assert mailoutbox[0].to == [EMAIL]
    Client().post(link_in(mailoutbox[0].body), JOINING)
    assert role_of(scene) == "viewer"


def test_when_mail_fails_the_link_is_shown(scene, settings):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.EMAIL_URL, settings.EMAIL_BACKEND = "smtp://", "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = closed.getsockname()
        page = scene.client().post(reverse("settings:invite"), {"email": EMAIL, "role": "viewer"}, follow=True)
    assert "did not take the message" in page.text
    assert "/join/" in link_in(page.text)


@pytest.mark.parametrize("end", ["expired", "withdrawn", "renewed"])
def test_a_link_that_has_ended_admits_nobody(client, scene, end):
    link = invitation_link(scene)
    if end == "withdrawn":
        scene.client().post(reverse("settings:invitation_withdraw", args=[scene.workspace.invitations.get().id]))
    if end == "renewed":
        invitation_link(scene)
    with time_machine.travel(days(8 if end == "expired" else 0)):
        assert client.post(link, JOINING).status_code == 404
    assert role_of(scene) is None


def test_a_link_never_opens_or_changes_an_existing_account(client, scene, outsider):
    ada(outsider.workspace)
    link = invitation_link(scene)
    for someone in (client, scene.client()):
        someone.post(link, {"name": "Mallory", "password": "a password of my own"})
    assert not is_in(client)
    assert role_of(scene) is None

    sign_in(client)
    assert client.post(link, follow=True).context["workspace"] == scene.workspace
    assert role_of(scene) == "reviewer"


def test_a_name_from_a_loaded_export_can_be_claimed(client, scene):
    former = User(email=EMAIL)
    former.set_unusable_password()
    former.save()
    Membership.past_and_present.create(workspace=scene.workspace, user=former, role="viewer", left_at=days(-1))
    client.post(invitation_link(scene), JOINING)
    assert Membership.objects.get(user=former).role == "reviewer"


def test_a_member_is_not_invited_again(scene):
    ada(scene.workspace)
    assert (
        "already on the team"
        in scene.client().post(reverse("settings:invite"), {"email": EMAIL, "role": "viewer"}).text
    )


def test_a_new_role_and_a_removal_hold_from_the_next_page(client, scene):
    user = ada(scene.workspace, "administrator")
    sign_in(client)
    assert client.get(scene.url("settings:keys")).status_code == 200
    scene.client().post(reverse("settings:member", args=[user.id]), {"role": "viewer"})
    assert client.get(scene.url("settings:keys")).status_code == 403
    scene.client().post(reverse("settings:member_remove", args=[user.id]))
    assert "You are in no workspace" in client.get(reverse("settings:team")).text
    assert "Ada" in scene.client().get(reverse("audit:index") + f"?actor={user.id}").text


@pytest.mark.parametrize("name", ["member", "member_remove"])
def test_the_last_administrator_stays(scene, name):
    url = reverse(f"settings:{name}", args=[scene.actor().id])
    assert "needs an administrator" in scene.client().post(url, {"role": "viewer", "next": "/audit/"}, follow=True).text
    assert Membership.objects.get().role == "administrator"
