"""From a failed run to the record that misled it, its correction, and the other runs that got it, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.memories import recalled
from tests.dashboard.runs import converse

pytestmark = pytest.mark.browser


def test_a_failed_run_leads_to_the_wrong_record_and_the_other_runs_that_got_it(open_tab, scene):
    scene.write(text="Has a dog")
    converse(scene, "C-1", "chat-before", "success")
    wrong = scene.write(text="Parcels go to number 12")
    converse(scene, "C-1", "chat-other", "success")
    converse(scene, "C-1", "chat-spoiled", "failure", wrong=[wrong])
    page = open_tab(scene.workspace, "reviewer")
    page.goto("/runs/")
    page.get_by_label("Outcome").select_option("failure")
    expect(page.locator("#results tbody tr")).to_have_count(1)
    page.get_by_role("link", name="chat-spoiled").click()
    run_page = page.url

    page.locator("section", has_text="misled it").get_by_role("link", name="Correct").click()
    affected = page.locator("section", has_text="Runs that got the wrong version")
    expect(affected.locator(".record-line a")).to_have_text(["chat-spoiled", "chat-other"])
    page.get_by_label("Text").fill("Parcels go to number 21")
    page.get_by_label("Reason").fill("Digits swapped")
    page.get_by_role("button", name="Save the correction").dblclick()
    expect(page.locator("main")).to_contain_text("The record was corrected")
    assert sorted(recalled(scene, "C-1")) == ["Has a dog", "Parcels go to number 21"]

    affected.get_by_role("link", name="List them").click()
    expect(page.locator("#results tbody td:first-child")).to_have_text(["chat-spoiled", "chat-other"])
    page.goto(run_page)
    expect(page.locator("section", has_text="misled it")).to_contain_text("to: Parcels go to number 21")
