"""An administrator's and a reviewer's work on retention, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from retention.expiry.sweep import resume
from retention.holds import place_hold
from retention.models import Policy, SweepRun
from tests.browser.conftest import axe_violations, photograph
from tests.cast import days, exists, fresh
from tests.retention.expiry.shortcuts import add_policy, swept

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


def test_from_a_starting_point_through_the_preview_to_a_finished_sweep(open_tab, scene, run_jobs):
    old, newer, held = (
        scene.write(name, authority="model", text=f"Note on {name}", stored_at=days(-age))
        for name, age in (("C-1", 100), ("C-2", 50), ("C-3", 100))
    )
    place_hold("A dispute", customer="C-3", actor=scene.operator)
    page = open_tab(user=scene.member().user)
    page.goto("/retention/")
    page.get_by_role("link", name="Unverified model notes").click()
    expect(page.locator("[data-figure]")).to_have_text(["1", "1", "0", "1"])
    page.get_by_label("Maximum age").fill("120")
    expect(page.locator("[data-figure]")).to_have_text(["0", "2", "0", "0"])
    expect(page.locator("#preview canvas")).to_have_attribute("height", re.compile(r"\d+"))  # once it is drawn

    page.get_by_label("Maximum age").fill("30")
    expect(page.locator("#preview")).to_contain_text("This change deletes 2 more records")
    expect(page.locator("#preview .samples").first).to_contain_text("Note on C-2")
    with page.expect_navigation():
        page.get_by_label("Maximum age").press("Enter")
    assert not Policy.objects.exists()
    page.get_by_role("button", name="Save the policy").click()
    expect(page.locator("#results")).to_contain_text("30 days after first stored")

    page.get_by_role("link", name="Sweeps").click()
    page.get_by_role("button", name="Run now").click()
    expect(page.locator("#sweep-state")).to_contain_text("Waiting for a worker")
    SweepRun.objects.update(step="records", due=2000, checked=1000)
    expect(page.locator("#sweep-state")).to_contain_text("Deleting records: 1,000 of 2,000")
    assert axe_violations(page) == []
    photograph(page, "retention-progress")
    SweepRun.objects.update(step="", due=0, checked=0)
    resume(scene.workspace)
    expect(page.locator("[data-figure=deleted]")).to_have_text("2")
    expect(page.locator("#results")).to_contain_text("Completed")
    assert (exists(old), exists(newer), exists(held)) == (False, False, True)


def test_a_reviewer_extends_one_record_and_deletes_a_selection(open_tab, scene):
    add_policy(scene, max_age_days=0, action="review")
    kept, *doomed = (scene.write(text=f"Note {number}") for number in range(3))
    swept(scene)
    page = open_tab(user=scene.member("reviewer").user)
    page.goto("/retention/decisions/")

    page.get_by_role("row", name="Note 0").get_by_role("link", name="Extend").click()
    page.get_by_label("An order, case or dispute is open").check()
    page.get_by_role("button", name="Extend 1 record").click()
    expect(page.locator("#messages")).to_contain_text("Extended 1 record by 365 days.")

    page.get_by_label("Select this page").check()
    page.get_by_role("button", name="Delete selected").click()
    page.get_by_label("No longer needed").check()
    page.get_by_role("button", name="Delete 2 records").click()
    expect(page.locator("#results")).to_contain_text("No record waits for a decision")
    assert fresh(kept).keep_until > days(364)
    assert not any(map(exists, doomed))
