"""A double click, a reload, Back and a second tab, as the browser really sends them."""

import time

import pytest
from playwright.sync_api import expect

from memory_admin.accounts.actions import add_member
from memory_admin.dashboard.settings import team
from tests.browser.conftest import axe_violations, photograph

pytestmark = pytest.mark.browser


def test_a_double_click_makes_one_link_and_a_reload_does_not_show_it_again(open_tab, scene, monkeypatch):
    page, invite, sent = open_tab(user=scene.member().user), team.invitations.invite, []
    monkeypatch.setattr(team.invitations, "invite", lambda **given: time.sleep(0.4) or invite(**given))
    page.on("request", lambda request: request.method == "POST" and sent.append(request))
    page.goto("/settings/team/invite/")
    page.get_by_label("E-mail address").fill("new@example.com")
    page.get_by_role("button", name="Invite").evaluate("it => { it.click(); setTimeout(() => it.click(), 150) }")
    expect(page.get_by_role("heading", name="Invitation link")).to_be_visible()
    assert (len(sent), scene.workspace.audit_events.filter(action="invitation.made").count()) == (2, 1)
    photograph(page, "invitation-link")
    page.reload()
    expect(page.get_by_role("heading", name="Invitation link")).to_have_count(0)


def test_an_old_tab_shows_the_conflict_and_stays_in_its_workspace_after_a_switch_and_back(open_tab, scene, outsider):
    add_member(outsider.workspace, scene.member().user.email, "administrator")
    mine, address = open_tab(user=scene.member().user), scene.url("settings:workspace")
    mine.goto(address)
    mine.goto(outsider.url("overview:index"))
    mine.go_back()
    other = mine.context.new_page()
    other.goto(address)
    other.get_by_label("Name", exact=True).fill("Northwind Traders")
    other.get_by_label("Backups are kept").fill("30")
    other.get_by_role("button", name="Save").click()
    expect(other.get_by_text("Saved.")).to_be_visible()

    mine.get_by_label("Name", exact=True).fill("Northwind Ltd")
    mine.get_by_role("button", name="Save").click()
    expect(mine.locator("#conflict")).to_contain_text("Name is now “Northwind Traders”")
    assert axe_violations(mine) == []
    photograph(mine, "conflict")
    mine.get_by_role("button", name="Save").click()
    expect(mine.get_by_text("Saved.", exact=True)).to_be_visible()
    for each in (scene, outsider):
        each.workspace.refresh_from_db()
    assert (scene.workspace.name, scene.workspace.backup_lifetime_days) == ("Northwind Ltd", 30)
    assert outsider.workspace.name == "Contoso"


def test_a_date_without_its_time_does_not_widen_a_quarantine(open_tab, scene):
    page = open_tab(scene.workspace)
    page.goto("/quarantine/new/")
    page.get_by_label("Source system").fill("chat")
    page.get_by_label("Written from").press_sequentially("01022020")
    page.get_by_role("button", name="Preview").click()
    assert "source_system=" not in page.url
    expect(page.get_by_label("Written from")).to_be_focused()
