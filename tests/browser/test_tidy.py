"""Tidy, and the same choice on a customer's page, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_review import let_it_save, open_queue, pane, press  # noqa: F401
from tests.dashboard.memories import recalled
from tests.records.tidy.proposed import moved

pytestmark = pytest.mark.browser


def test_pairs_are_settled_from_the_keyboard_and_a_second_tab_changes_nothing(open_queue, scene):  # noqa: F811
    customers = ("C-1", "C-2", "C-3")
    for customer in customers:
        moved(scene, customer)
    page, late = open_queue(path="/review/tidy/"), open_queue(path="/review/tidy/")
    expect(pane(page)).to_contain_text("Has moved to Porto")
    press(page, "o", "u", "n", "o", "b")
    expect(page.get_by_role("link", name="Tidy 0")).to_be_visible()
    let_it_save(page)
    press(late, "o")
    let_it_save(late)
    expect(late.locator("[data-notices]")).to_contain_text("settled this pair: kept the newer")
    assert [recalled(scene, customer) for customer in customers] == [
        ["Has moved to Porto"],
        ["Lives in Ghent"],
        ["Has moved to Porto", "Lives in Ghent"],
    ]


def test_ticked_records_are_compared_with_no_model(open_queue, scene):  # noqa: F811
    for text in ("Wants a courier", "Has a dog", "Likes the courier", "Now wants pickup"):
        scene.write(text=text)
    page = open_queue(path=f"/customers/{scene.customer().id}/")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("Tick at least 2 records")).to_be_visible()
    for text in ("Now wants pickup", "Wants a courier", "Likes the courier"):
        page.get_by_label(f"Compare {text}").check()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".record-text")).to_have_text(["Wants a courier", "Likes the courier", "Now wants pickup"])
    page.get_by_role("button", name="Keep the newest").dblclick()
    expect(page.get_by_text("2 records ended.")).to_be_visible()
    assert recalled(scene) == ["Now wants pickup", "Has a dog"]
    page.go_back()
    expect(page.get_by_text("no longer in use")).to_be_visible()
