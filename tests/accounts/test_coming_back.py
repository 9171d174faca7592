from django.test import Client
from django.urls import reverse

from memory_admin.accounts.actions import remove_member
from memory_admin.accounts.invitations import invite, withdraw_invitation
from tests.accounts.shortcuts import EMAIL, NEW_PASSWORD, ada, choose_password, is_in, reset_link, sign_in


def removed(scene):
    user = ada(scene.workspace)
    remove_member(user.id, actor=scene.system)
    return user


def test_a_removed_member_who_forgot_the_password_rejoins_without_mail(scene):
    user = removed(scene)
    reset = reverse("settings:member_reset_password", args=[user.id])
    assert scene.client().post(reset, follow=True).text.count("/accounts/password/reset/key/") == 0
    secret = invite(EMAIL, "viewer", actor=scene.actor())[1]
    assert reset in scene.client().get(reverse("settings:team")).text
    assert choose_password(reset_link(scene.client(), user))
    own = Client()
    sign_in(own, password=NEW_PASSWORD)
    own.post(reverse("account_join", args=[secret]))
    assert is_in(own)
    assert scene.workspace.audit_events.filter(action="member.reset_link_made").exists()


def test_the_reset_link_ends_with_the_invitation(scene):
    user = removed(scene)
    invitation = invite(EMAIL, "viewer", actor=scene.actor())[0]
    link = reset_link(scene.client(), user)
    withdraw_invitation(invitation.id, actor=scene.actor())
    assert not choose_password(link)


def test_it_takes_an_administrator_of_every_workspace_that_they_left(scene, outsider):
    user = removed(scene)
    removed(outsider)
    invite(EMAIL, "viewer", actor=scene.actor())
    page = scene.client().post(reverse("settings:member_reset_password", args=[user.id]), follow=True)
    assert "that you do not administer" in page.text


def test_an_invitation_does_not_revive_a_reset_link_from_before_the_removal(scene):
    link = reset_link(scene.client(), ada(scene.workspace))
    removed(scene)
    invite(EMAIL, "viewer", actor=scene.actor())
    assert not choose_password(link)
