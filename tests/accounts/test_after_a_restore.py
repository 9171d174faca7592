"""A restore undoes no decision about the team."""

import io
from dataclasses import fields, replace

import pytest
from django.test import Client
from django.urls import reverse

from memory_admin.accounts.actions import change_role, remove_member
from memory_admin.accounts.invitations import accept_as_new_user, invite, open_invitation, withdraw_invitation
from memory_admin.accounts.models import Membership
from memory_admin.exports import load_export, workspace_lines
from records.actor import Actor
from records.errors import NotFound
from records.models import Workspace
from records.workspaces import Preferences, set_preferences
from retention.access.portal_links import issue_link, open_link, revoke_links
from retention.backups import replay_ledger
from tests.accounts.shortcuts import (
    ACCOUNT_CHANGES,
    EMAIL,
    NEW_PASSWORD,
    PASSWORD,
    ada,
    choose_password,
    code_for,
    is_in,
    opens,
    reset_link,
    signed_in,
    turn_on_totp,
)
from tests.retention.backups.conftest import after_the_backup, backend, ledger, uncompacted  # noqa: F401

# ruff: noqa: F811


@pytest.fixture(autouse=True)
def administrator(ledger, scene):
    return scene.actor()


def role_of(user):
    return Membership.objects.filter(user=user).values_list("role", flat=True).first()


@pytest.mark.parametrize("role", [None, "viewer"])
def test_a_removal_and_a_lower_role_hold(scene, after_the_backup, role):
    user = ada(scene.workspace, "administrator")
    _, secret = invite("ada@home.example", "administrator", actor=replace(scene.actor(), id=user.id))
    with after_the_backup():
        change_role(user.id, role, actor=scene.actor()) if role else remove_member(user.id, actor=scene.actor())
    assert role_of(user) == "administrator"
    replay_ledger()
    assert (role_of(user), open_invitation(secret)) == (role, None)


def test_a_handover_leaves_the_workspace_its_new_administrator(scene, after_the_backup, administrator):
    user = ada(scene.workspace)
    with after_the_backup():
        remove_member(user.id, actor=administrator)
        ada(scene.workspace, "administrator")
        remove_member(administrator.id, actor=administrator)
    replay_ledger()
    assert (role_of(user), role_of(administrator.id)) == ("administrator", None)


@pytest.mark.parametrize("end", ["withdrawn", "renewed", "used"])
def test_an_invitation_that_ended_admits_nobody(scene, after_the_backup, end):
    invitation, secret = invite(EMAIL, "viewer", actor=scene.actor())
    with after_the_backup():
        if end == "withdrawn":
            withdraw_invitation(invitation.id, actor=scene.actor())
        elif end == "renewed":
            invite(EMAIL, "viewer", actor=scene.actor())
        else:
            accept_as_new_user(invitation, "Ada", PASSWORD)
    assert open_invitation(secret)
    replay_ledger()
    assert open_invitation(secret) is None


@pytest.mark.parametrize("action", ["password_changed", "password_reset"])
def test_a_replaced_password_opens_nothing_and_a_new_link_helps(scene, after_the_backup, ledger, tmp_path, action):
    user = ada(scene.workspace)
    own, other = signed_in(user), signed_in(user)
    old_link = reset_link(scene.client(), user)
    with after_the_backup():
        ACCOUNT_CHANGES[action](scene, user, own, [])
    replay_ledger()
    assert (opens(), is_in(other), choose_password(old_link)) == (False, False, False)
    assert choose_password(reset_link(scene.client(), user))
    assert opens(password=NEW_PASSWORD)
    written = "".join(path.read_text() for path in tmp_path.rglob("*.json"))
    assert str(user.id) in written
    assert [each for each in (EMAIL, "Ada", "md5$") if each in written] == []


@pytest.mark.parametrize("had_one", [False, True])
def test_neither_the_old_second_factor_nor_none_opens_an_account_that_got_a_new_one(scene, after_the_backup, had_one):
    user = ada(scene.workspace)
    codes = turn_on_totp(user) if had_one else []
    own = signed_in(user)
    with after_the_backup():
        for action in ["two_step_disabled"] * had_one + ["two_step_enabled"]:
            ACCOUNT_CHANGES[action](scene, user, own, codes)
    replay_ledger()
    assert [code for code in ("", code_for(), *codes[:1]) if opens(code=code)] == []
    ACCOUNT_CHANGES["two_step_reset"](scene, user, Client(), codes)
    assert opens()


@pytest.mark.parametrize("action", ["recovery_codes_renewed", "recovery_code_used"])
def test_a_recovery_code_that_was_used_or_replaced_stays_void(scene, after_the_backup, action):
    user = ada(scene.workspace)
    codes, own = turn_on_totp(user), signed_in(user)
    with after_the_backup():
        ACCOUNT_CHANGES[action](scene, user, own, codes)
    replay_ledger()
    assert not opens(code=codes[0])
    assert opens(code=codes[1]) == (action == "recovery_code_used")
    assert opens(code=code_for())


def test_a_workspace_still_requires_two_step_sign_in(scene, after_the_backup):
    now = Preferences(**{each.name: getattr(scene.workspace, each.name) for each in fields(Preferences)})
    with after_the_backup():
        set_preferences(replace(now, require_totp=True), actor=scene.actor())
    replay_ledger()
    assert Workspace.objects.get().require_totp
    assert scene.client().get(reverse("settings:team"))["Location"] == scene.url("mfa_activate_totp")


def test_a_revoked_link_to_a_customers_page_stays_revoked(scene, after_the_backup):
    link, secret = issue_link(scene.write().customer_id, actor=scene.actor())
    with after_the_backup():
        revoke_links(link.customer_id, actor=scene.actor())
    assert open_link(secret)
    replay_ledger()
    with pytest.raises(NotFound):
        open_link(secret)


def test_loading_an_export_replays_nothing_about_the_team(scene, run_jobs):
    user = ada(scene.workspace)
    export = io.BytesIO(b"".join(workspace_lines(Actor.system(scene.workspace))))
    change_role(user.id, "administrator", actor=scene.actor())
    ACCOUNT_CHANGES["password_changed"](scene, user, signed_in(user), [])
    run_jobs()
    copy = Workspace.objects.create(slug="copy", name="Copy")
    load_export(export, Actor.system(copy))
    assert not Membership.objects.filter(workspace=copy).exists()
    assert opens(password=NEW_PASSWORD)


def test_a_reset_link_that_the_next_one_ended_stays_ended(scene, after_the_backup):
    user = ada(scene.workspace)
    link = reset_link(scene.client(), user)
    with after_the_backup():
        reset_link(scene.client(), user)
    replay_ledger()
    assert (choose_password(link), opens()) == (False, True)
