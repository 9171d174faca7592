from threading import Lock

import httpx
import pytest
from django.urls import reverse

from memory_admin.accounts.invitations import accept_as_new_user, invite
from memory_admin.accounts.models import Membership, User
from records.db.waiting import this_thread
from tests.accounts.provider import Handler, configure, identity_provider
from tests.accounts.shortcuts import EMAIL, PASSWORD, ada, code_for, is_in, sign_in, turn_on_totp


@pytest.fixture
def provider(settings, monkeypatch, db):
    with identity_provider() as provider:
        configure(settings, monkeypatch, provider.environment)
        provider.person = {"sub": "1815", "email": EMAIL.title(), "email_verified": True, "name": "Ada Lovelace"}
        yield provider


def come_through(client, query=""):
    there = client.get(reverse("account_single_sign_on") + query)["Location"]
    return client.get(httpx.get(there, trust_env=False).headers["Location"], follow=True)


def test_a_member_signs_in_and_lands_where_they_were_going(client, workspace, provider):
    ada(workspace)
    assert "Continue with Northwind ID" in client.get(reverse("account_login")).text
    assert come_through(client, "?next=/settings/team/").request["PATH_INFO"] == "/w/northwind/settings/team/"
    assert workspace.audit_events.filter(action="member.signed_in").count() == 1


def test_the_account_follows_the_subject_when_the_address_changes(client, workspace, provider):
    ada(workspace)
    come_through(client)
    client.logout()
    provider.person["email"] = "countess@northwind.example"
    come_through(client)
    assert is_in(client)


def test_an_invited_person_joins_with_the_invited_role(client, scene, provider):
    invite(EMAIL, "privacy_officer", actor=scene.actor())
    come_through(client)
    member = Membership.objects.get(user__email=EMAIL)
    assert (member.role, member.user.name, member.user.has_usable_password()) == (
        "privacy_officer",
        "Ada Lovelace",
        False,
    )
    assert is_in(client)


def test_a_stranger_gets_no_account(client, provider):
    assert "You have not been invited" in come_through(client).text
    assert not User.objects.exists()


@pytest.mark.parametrize("known_as", ["member", "invited"])
def test_an_unverified_address_opens_nothing_unless_the_provider_is_trusted(
    client, scene, provider, settings, monkeypatch, known_as
):
    ada(scene.workspace) if known_as == "member" else invite(EMAIL, "viewer", actor=scene.actor())
    del provider.person["email_verified"]
    come_through(client)
    assert not is_in(client)
    configure(settings, monkeypatch, {"MEMORY_ADMIN_OIDC_TRUST_EMAIL": "true"})
    come_through(client)
    assert is_in(client)


@pytest.mark.parametrize("known_as", ["member", "invited"])
@pytest.mark.parametrize(("part", "claim"), [("person", False), ("person", "false"), ("odd_claims", False)])
def test_trusting_the_provider_does_not_overrule_its_no(
    client, scene, provider, settings, monkeypatch, known_as, part, claim
):
    ada(scene.workspace) if known_as == "member" else invite(EMAIL, "viewer", actor=scene.actor())
    configure(settings, monkeypatch, {"MEMORY_ADMIN_OIDC_TRUST_EMAIL": "true"})
    del provider.person["email_verified"]
    getattr(provider, part)["email_verified"] = claim
    come_through(client)
    assert not is_in(client)


def test_a_password_set_through_a_link_goes_when_the_address_is_proved(client, scene, provider):
    user = accept_as_new_user(invite(EMAIL, "viewer", actor=scene.actor())[0], "Not Ada", PASSWORD)
    come_through(client)
    user.refresh_from_db()
    assert is_in(client)
    assert not user.has_usable_password()
    events = set(scene.workspace.audit_events.values_list("action", flat=True))
    assert events >= {"member.single_sign_on_linked", "member.password_dropped"}


@pytest.mark.parametrize("claims", [{"aud": "another client"}, {"iss": "https://other.example"}, {"exp": 1}])
def test_a_token_that_is_not_for_us_is_refused(client, workspace, provider, claims):
    ada(workspace)
    provider.odd_claims = claims
    assert "Single sign-on did not work" in come_through(client).text
    assert not is_in(client)


def test_cancelling_leads_back_and_a_provider_that_is_down_is_explained(client, provider):
    provider.refusal = {"error": "access_denied"}
    assert come_through(client).request["PATH_INFO"] == reverse("account_login")
    provider.shutdown()
    provider.server_close()
    assert "Single sign-on did not work" in client.get(reverse("account_single_sign_on")).text


def test_the_second_factor_is_still_asked_for(client, workspace, provider):
    turn_on_totp(ada(workspace))
    assert come_through(client).request["PATH_INFO"] == reverse("mfa_authenticate")
    client.post(reverse("mfa_authenticate"), {"code": code_for()})
    assert is_in(client)


def test_passwords_can_be_switched_off(client, scene, provider, settings, monkeypatch):
    ada(scene.workspace)
    configure(settings, monkeypatch, {"MEMORY_ADMIN_OIDC_ONLY": "true"})
    assert 'type="password"' not in sign_in(client).text
    _, secret = invite("new@example.com", "viewer", actor=scene.actor())
    client.post(reverse("account_join", args=[secret]), {"name": "New", "password": PASSWORD})
    assert not is_in(client)
    come_through(client)
    assert is_in(client)


def test_a_subject_counts_only_at_the_provider_that_gave_it(client, workspace, provider, settings, monkeypatch):
    ada(workspace)
    come_through(client)
    client.logout()
    with identity_provider() as other:
        configure(settings, monkeypatch, other.environment)
        other.person = provider.person | {"email": "stranger@post.example"}
        come_through(client)
        assert not is_in(client)
        other.person = provider.person | {"sub": "36"}
        come_through(client)
        assert is_in(client)


@pytest.mark.parametrize("subject", [{}, {"sub": None}, {"sub": ""}], ids=str)
def test_an_answer_without_a_subject_is_refused(client, workspace, provider, subject):
    ada(workspace)
    client.raise_request_exception = False
    provider.person, provider.odd_claims = {"email": EMAIL, "email_verified": True} | subject, {"sub": "1815"}
    assert "Single sign-on did not work" in come_through(client).text


@pytest.mark.parametrize("answer", [{}, []], ids=str)
def test_an_issuer_that_is_no_provider_is_explained(client, provider, monkeypatch, answer):
    client.raise_request_exception = False
    monkeypatch.setattr(Handler, "do_GET", lambda handler: handler.answer(answer))
    assert "Single sign-on did not work" in client.get(reverse("account_single_sign_on")).text


def test_a_request_that_waits_for_the_provider_leaves_its_thread_to_others(client, workspace, provider, monkeypatch):
    ada(workspace)
    aside, seen, answer = Lock(), [], Handler.answer
    monkeypatch.setattr(this_thread, "stepping_aside", lambda: aside)

    def watched(handler, *arguments, **headers):
        if "Location" not in headers:  # that one goes to the browser
            seen.append(aside.locked())
        answer(handler, *arguments, **headers)

    monkeypatch.setattr(Handler, "answer", watched)
    come_through(client)
    assert (set(seen), is_in(client)) == ({True}, True)
