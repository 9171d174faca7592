from datetime import timedelta

import time_machine
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from records.models import Workspace
from tests.accounts.shortcuts import PASSWORD, ada, code_for, is_in, sign_in, turn_on_totp


def require_totp(workspace):
    Workspace.objects.filter(id=workspace.id).update(require_totp=True)


def passes_with(code):
    client = Client()
    assert sign_in(client).request["PATH_INFO"] == reverse("mfa_authenticate")
    assert not is_in(client)
    client.post(reverse("mfa_authenticate"), {"code": code})
    return is_in(client)


def test_a_workspace_that_requires_it_shows_nothing_until_it_is_set_up(client, workspace):
    user = ada(workspace)
    require_totp(workspace)
    page = sign_in(client)
    assert page.request["PATH_INFO"] == "/w/northwind/accounts/2fa/activate/"
    assert client.get("/w/northwind/audit/?export=csv")["Location"] == page.request["PATH_INFO"]

    key = page.context["form"].secret
    codes = client.post(reverse("mfa_activate_totp"), {"code": code_for(key)}, follow=True).context["unused_codes"]
    assert is_in(client)
    stored = str(list(user.authenticator_set.values_list("data", flat=True))) + str(dict(client.session))
    assert [secret for secret in (key, *codes) if secret in stored] == []
    assert passes_with(code_for(key, ahead=30))

    assert "stays on" in client.post(reverse("mfa_deactivate_totp")).text
    assert user.authenticator_set.count() == 2


def test_each_code_works_once(workspace):
    recovery, code = turn_on_totp(ada(workspace))[0], code_for()
    assert [passes_with(each) for each in (code_for(ahead=600), code, code)] == [False, True, False]
    assert [passes_with(recovery), passes_with(recovery)] == [True, False]


def test_an_older_session_proves_itself_before_setting_it_up(client, workspace):
    ada(workspace)
    sign_in(client)
    with time_machine.travel(timezone.now() + timedelta(minutes=10)):
        asked = client.get(reverse("mfa_activate_totp"))["Location"]
        assert asked.startswith(reverse("account_reauthenticate"))
        assert "QR code" in client.post(asked, {"password": PASSWORD}, follow=True).text


def test_a_member_can_still_reach_a_workspace_that_does_not_require_it(client, workspace, outsider):
    ada(workspace)
    ada(outsider.workspace)
    require_totp(workspace)
    sign_in(client)
    assert 'href="/w/contoso/">Go to Contoso' in client.get("/w/northwind/", follow=True).text
    assert client.get("/w/contoso/").status_code == 200


def test_an_administrator_resets_a_lost_authenticator(client, scene):
    user = ada(scene.workspace)
    turn_on_totp(user)
    scene.client().post(reverse("settings:member_reset_two_step", args=[user.id]))
    sign_in(client)
    assert is_in(client)
    assert scene.workspace.audit_events.filter(action="member.two_step_reset").exists()
