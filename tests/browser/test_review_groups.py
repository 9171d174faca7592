"""Groups and spot checks, from the keyboard."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_review import let_it_save, open_queue, pane, press, statuses  # noqa: F401
from tests.cast import fresh
from tests.dashboard.memories import asked_about, recalled, write_many

pytestmark = pytest.mark.browser


def test_a_group_is_decided_only_after_its_ticked_rows_were_on_the_screen(open_queue, scene):  # noqa: F811
    spared, *others = write_many(scene, 25, category="fact")
    page = open_queue(path="/review/groups/")
    pane(page).get_by_role("checkbox").first.uncheck()
    press(page, "a")
    expect(pane(page)).to_contain_text("There are more rows")
    expect(pane(page).get_by_text(others[-1].text)).to_be_in_viewport()
    press(page, "a")
    expect(page.get_by_role("link", name="Candidates 1")).to_be_visible()
    press(page, "u", "1")
    let_it_save(page)
    assert statuses(spared, *others) == ["candidate", *["rejected"] * 24]


def test_spot_checks_are_settled_corrected_and_led_on_to_forgetting(open_queue, scene):  # noqa: F811
    right, _, wrong = asked_about(scene, *write_many(scene, 3))
    page = open_queue(path="/review/spot-checks/")
    press(page, "a", "e")
    pane(page).get_by_label("Text").fill("As it was said")
    press(page, "Control+Enter", "f")
    page.wait_for_url(f"**/{wrong.id}/forget/")
    assert fresh(right).verified
    assert set(recalled(scene)) == {right.text, "As it was said", wrong.text}
    page.goto("/review/spot-checks/")
    expect(page.get_by_text("Found wrong, and still in use: 1")).to_be_visible()
    page.goto("/settings/")
    expect(page.get_by_text("2 of 3 wrong")).to_be_visible()
