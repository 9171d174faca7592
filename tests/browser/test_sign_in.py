import pytest
from playwright.sync_api import expect

from records.models import Workspace
from tests.accounts.provider import configure, identity_provider
from tests.accounts.shortcuts import EMAIL, PASSWORD, ada, code_for
from tests.browser.conftest import axe_violations, photograph

pytestmark = pytest.mark.browser


def look(page, heading):
    expect(page.get_by_role("heading", name=heading, level=1)).to_be_visible()
    assert axe_violations(page) == []
    photograph(page, f"sign-in-{heading.lower().replace(' ', '-')}")


def test_an_invited_person_joins_sets_up_two_steps_and_signs_in_again(open_tab, scene):
    admin, page = open_tab(user=scene.member().user), open_tab()
    admin.goto("/settings/team/invite/")
    admin.get_by_label("E-mail address").fill(EMAIL)
    admin.get_by_label("Privacy officer").check()
    admin.get_by_role("button", name="Invite").click()
    look(admin, "Team")
    Workspace.objects.update(require_totp=True)

    page.goto(admin.get_by_label("Invitation link").input_value())
    page.get_by_label("Your name").fill("Ada")
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.get_by_role("button", name="Join").click()
    look(page, "Set up two-step sign-in")
    key = page.locator("#totp-key").inner_text()
    page.get_by_label("code").last.fill(code_for(key))
    page.keyboard.press("Enter")
    look(page, "Your recovery codes")
    page.get_by_role("link", name="New codes").click()
    look(page, "Make new recovery codes")
    for path, heading in {
        "2fa/deactivate": "Turn off two-step sign-in",
        "password/change": "Change your password",
        "reauthenticate": "Confirm that it is you",
    }.items():
        page.goto(f"/accounts/{path}/")
        look(page, heading)

    page.goto("/")
    page.get_by_role("button", name="Ada").click()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("E-mail address").fill(EMAIL)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    look(page, "Enter your code")
    page.get_by_label("Code").fill(code_for(key, ahead=30))
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Ada Privacy officer")).to_be_visible()


def test_single_sign_on_passes_the_content_security_policy(open_tab, workspace, settings, monkeypatch):
    ada(workspace)
    page = open_tab()
    with identity_provider() as provider:
        configure(settings, monkeypatch, provider.environment)
        provider.person = {"sub": "1815", "email": EMAIL, "email_verified": True}
        page.goto("/audit/")
        look(page, "Sign in")
        page.get_by_role("link", name="Continue with Northwind ID").click()
        expect(page.get_by_role("heading", name="Audit")).to_be_visible()
    page.faults.remove(next(fault for fault in page.faults if f"{provider.url}/authorization" in fault))
