"""The administrator's and the agent developer's main tasks, and the frame's own behaviour."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from memory_admin.accounts.actions import add_member
from memory_admin.dashboard.settings.snippets import snippets_for
from records.credentials import create_key
from tests.browser.conftest import axe_violations, photograph

pytestmark = pytest.mark.browser

RUNNERS = {"Python": [sys.executable, "-c"]}


def run(name, code):
    command = [*RUNNERS.get(name, ["bash", "-ec"]), code]
    return subprocess.run(
        command, env=os.environ | {"no_proxy": "*"}, capture_output=True, text=True, check=True
    ).stdout


def test_a_newcomer_gets_from_the_checklist_to_a_first_record(open_tab, scene):
    page = open_tab(user=scene.member().user)
    page.goto("/")
    assert axe_violations(page) == []
    photograph(page, "overview-new")
    page.get_by_role("link", name="Pick fields").click()
    page.get_by_role("button", name="Add language").click()
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name="Create a key").click()
    page.get_by_label("Name", exact=True).fill("Support agent")
    page.get_by_label("Purposes").fill("support")
    page.get_by_role("button", name="Create the key").click()
    expect(page.get_by_text("Waiting for this key's first call")).to_be_visible()
    assert axe_violations(page) == []
    photograph(page, "key-created")

    assert run("curl", page.get_by_role("tabpanel").locator("pre").inner_text()).count("delivery on Saturdays") == 2
    page.get_by_role("tab", name="MCP").click()
    assert '"mat_' in run("MCP", page.get_by_role("tabpanel").locator("pre").inner_text())
    page.get_by_role("link", name="See what it wrote").click()
    expect(page.get_by_text("Asked about delivery on Saturdays")).to_be_visible()


def test_every_roles_snippets_run_as_they_stand(live_server, scene):
    odd = 'it\'s "$(odd)" \\ é'
    for role in ("source", "agent", "operator", "reader"):
        key, secret = create_key(role, role, purposes=[odd], systems=[odd] * (role == "source"), actor=scene.system)
        for snippet in snippets_for(key, live_server.url, secret)[:2]:
            printed = run(snippet.name, snippet.code)
            assert ("has_more" if role == "reader" else "Saturdays") in printed  # a reader has written nothing
            assert "detail" not in printed
    assert set(scene.workspace.records.values_list("purpose", flat=True)) == {odd}
    for role, expected in (("auditor", "broken_at"), ("privacy", "results")):
        key, secret = create_key(role, role, actor=scene.system)
        assert all(expected in run(each.name, each.code) for each in snippets_for(key, live_server.url, secret))


def test_an_administrator_sets_the_policy_a_field_and_the_team_and_revokes_a_key(open_tab, scene):
    scene.write()
    scene.member("viewer")
    page = open_tab(user=scene.member().user)
    page.goto("/settings/")
    page.get_by_label("Fact from customer").select_option("typed")
    page.get_by_role("button", name="Save the policy").click()
    expect(page.get_by_text("Changed 1 cell.")).to_be_visible()

    page.get_by_role("link", name="Fields", exact=True).click()
    page.get_by_role("link", name="Declare a field").click()
    page.get_by_label("Key", exact=True).fill("shirt.size")
    expect(page.get_by_label("JSON Schema")).to_be_hidden()
    page.get_by_label("Options").fill("S\nM\nL")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("S, M, L")).to_be_visible()
    assert scene.write(category="fact", authority="customer", key="shirt.size", value="M").status == "active"

    page.get_by_role("link", name="Team").click()
    page.get_by_role("link", name="viewer@northwind.example").click()
    page.get_by_label("Reviewer").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("is now reviewer")).to_be_visible()

    page.get_by_role("link", name="Keys").click()
    page.get_by_role("link", name="agent key").click()
    page.get_by_role("button", name="Revoke").click()
    assert axe_violations(page) == []
    page.get_by_role("button", name="Cancel").click()
    assert scene.workspace.keys.get().revoked_at is None
    page.get_by_role("button", name="Revoke").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("no longer work")).to_be_visible()


def test_searching_filtering_and_switching_leave_nothing_in_the_browser(open_tab, scene, outsider):
    scene.write("C-7", text="Moved to Хуҷанд")
    user = scene.member().user
    add_member(outsider.workspace, user.email, "viewer")
    page = open_tab(user=user)
    page.goto("/w/northwind/audit/")
    page.get_by_label("Customer id").fill("C-7")
    page.wait_for_url("**/audit/?customer=C-7")
    expect(page.locator("#results tbody tr")).to_have_count(1)
    page.go_back()
    expect(page.locator("#results tbody tr")).to_have_count(3)
    assert "C-7" not in page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}])")

    page.get_by_role("heading", name="Audit").click()
    page.keyboard.type("/Khujand\n")
    expect(page.get_by_text("Moved to Хуҷанд")).to_be_visible()
    page.get_by_role("button", name="Northwind Memory Admin").click()
    page.get_by_role("link", name="Contoso").click()
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()


def test_the_error_pages_are_accessible(open_tab, scene):
    page = open_tab(user=scene.member("viewer").user)
    for path, status in {"/search/?q=%00": 400, "/settings/keys/": 403, "/nowhere/": 404}.items():
        assert page.goto(path).status == status
        assert axe_violations(page) == []
    page.faults[:] = [fault for fault in page.faults if "responded with a status of 40" not in fault]
