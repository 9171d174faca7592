"""What ends when someone's rights or sign-in change, and the events that such changes leave."""

import socket
import time
from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client
from django.urls import reverse

from memory_admin.accounts.actions import add_member, change_role, remove_member
from memory_admin.accounts.actors import actor_for_member
from memory_admin.accounts.invitations import invite, open_invitation
from memory_admin.accounts.models import Invitation, Membership
from memory_admin.accounts.sign_in import PASSWORD_RESET, set_password
from records.errors import Forbidden, NotFound
from retention.access.portal_links import issue_link, open_link
from tests.accounts.shortcuts import (
    ACCOUNT_CHANGES,
    EMAIL,
    NEW_PASSWORD,
    ada,
    choose_password,
    is_in,
    reset_link,
    signed_in,
    turn_on_totp,
)
from tests.scene import Tab

LOSSES = {
    "removed": lambda user, scene: remove_member(user, actor=scene.actor()),
    "lowered": lambda user, scene: change_role(user, "reviewer", actor=scene.actor()),
}


@pytest.fixture
def mallory(scene):
    return add_member(scene.workspace, "mallory@northwind.example", "administrator")


@pytest.mark.parametrize("loss", LOSSES)
def test_an_invitation_ends_with_its_makers_rights(scene, mallory, loss):
    _, theirs = invite("mallory@home.example", "administrator", actor=actor_for_member(mallory))
    _, others = invite("new@northwind.example", "viewer", actor=scene.actor())
    assert open_invitation(theirs)
    LOSSES[loss](mallory.user_id, scene)
    assert open_invitation(theirs) is None
    assert open_invitation(others)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_reset_link_ends_with_its_makers_rights(scene, mallory, loss):
    user, browser = ada(scene.workspace), Tab(scene.workspace, mallory.user)
    theirs, others = reset_link(browser, user), reset_link(scene.client(), scene.member("viewer").user)
    LOSSES[loss](mallory.user_id, scene)
    assert not choose_password(theirs)
    assert not choose_password(theirs.replace(f".{mallory.user_id.hex}", ""))
    assert not choose_password(theirs.replace(mallory.user_id.hex, scene.actor().id.hex))
    assert choose_password(others)
    add_member(scene.workspace, mallory.user.email, "administrator")
    assert not choose_password(theirs)


def test_a_reset_link_ends_with_the_next_one(scene):
    user = ada(scene.workspace)
    first, second = (reset_link(scene.client(), user) for _ in range(2))
    assert (choose_password(first), choose_password(second)) == (False, True)


def test_a_reset_link_ends_when_its_makers_account_is_taken_back(scene, mallory):
    link = reset_link(Tab(scene.workspace, mallory.user), ada(scene.workspace))
    set_password(mallory.user, NEW_PASSWORD, PASSWORD_RESET)
    assert not choose_password(link)


def test_a_reset_link_does_not_reach_a_workspace_that_the_member_joins_later(scene, outsider):
    link = reset_link(scene.client(), ada(scene.workspace))
    ada(outsider.workspace)
    assert not choose_password(link)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_link_to_a_customers_page_ends_with_its_makers_rights(scene, mallory, loss):
    customer = scene.write().customer_id
    theirs, others = (issue_link(customer, actor=each)[1] for each in (actor_for_member(mallory), scene.actor()))
    LOSSES[loss](mallory.user_id, scene)
    assert open_link(others)
    with pytest.raises(NotFound):
        open_link(theirs)


def test_a_request_that_was_under_way_at_the_removal_invites_nobody(scene, mallory):
    actor = actor_for_member(mallory)
    remove_member(mallory.user_id, actor=scene.actor())
    with pytest.raises(Forbidden):
        invite("mallory@home.example", "administrator", actor=actor)


def test_the_upgrade_ends_the_invitations_of_former_administrators(scene, mallory):
    invite("mallory@home.example", "administrator", actor=actor_for_member(mallory))
    invite(EMAIL, "viewer", actor=scene.actor())
    Invitation.objects.update(made_by=None)
    Membership.objects.filter(id=mallory.id).update(role="viewer")
    import_module("memory_admin.accounts.migrations.0003_find_invitation_makers").find_makers(apps, None)
    assert list(Invitation.objects.values_list("email", "made_by")) == [(EMAIL, scene.actor().id)]


@pytest.mark.parametrize("action", ACCOUNT_CHANGES)
def test_a_change_to_an_account_is_an_event_in_each_workspace(scene, outsider, action):
    user = ada(scene.workspace)
    ada(outsider.workspace)
    add_member(outsider.workspace, scene.member().user.email, "administrator")
    codes = [] if action == "two_step_enabled" else turn_on_totp(user)
    ACCOUNT_CHANGES[action](scene, user, signed_in(user), codes)
    for workspace in (scene.workspace, outsider.workspace):
        events = workspace.audit_events.filter(action=f"member.{action}")
        assert [each.details for each in events] == [{"user": str(user.id)}]
    shown = scene.client().get(reverse("audit:index") + "?topic=team").text
    assert f"Member {action.replace('two_step', 'two-step sign-in').replace('_', ' ')}" in shown


@pytest.mark.parametrize("action", [each for each in ACCOUNT_CHANGES if each not in ("renamed", "recovery_code_used")])
def test_a_change_to_the_sign_in_ends_the_other_sessions(scene, action):
    user = ada(scene.workspace)
    codes = [] if action == "two_step_enabled" else turn_on_totp(user)
    own, other = signed_in(user), signed_in(user)
    assert is_in(other)
    ACCOUNT_CHANGES[action](scene, user, own, codes)
    assert not is_in(other)
    assert is_in(own) == (action not in ("password_reset", "two_step_reset"))


def test_a_silent_mail_server_holds_up_no_page_and_reveals_no_account(scene, settings):
    ada(scene.workspace)
    administrator = scene.client()

    def seconds_for(client, name, **form):
        start = time.monotonic()
        return client.post(reverse(name), form, follow=name == "settings:invite"), time.monotonic() - start

    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.EMAIL_URL, settings.EMAIL_BACKEND = "smtp://", "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = silent.getsockname()
        assert settings.EMAIL_TIMEOUT
        unknown, _ = seconds_for(Client(), "account_reset_password", email="no@one.example")
        known, seconds = seconds_for(Client(), "account_reset_password", email=EMAIL)
        assert (known["Location"], seconds < 2) == (unknown["Location"], True)
        page, seconds = seconds_for(administrator, "settings:invite", email="new@northwind.example", role="viewer")
        assert ("/join/" in page.text, seconds < 10) == (True, True)
