"""Revealing, as a reviewer does it."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import axe_violations, photograph
from tests.dashboard.memories import candidate
from tests.dashboard.test_masks import labelled

pytestmark = pytest.mark.browser


def test_the_bar_reveals_what_the_filtered_list_has_and_no_more(open_tab, scene):
    labelled(scene.write(text="Is allergic to peanuts")), labelled(scene.write("C-2", text="Has asthma"))
    labelled(candidate(scene, "Uses a wheelchair", "C-3")), scene.write(text="Likes the side gate")
    page = open_tab(user=scene.member("reviewer").user)
    bar = page.get_by_role("complementary", name="Sensitive records")
    page.goto("/review/")
    photograph(page, "masks-review")
    page.goto("/records/")
    expect(bar).to_contain_text("3 sensitive records are masked")
    assert axe_violations(page) == []
    photograph(page, "masks-records")

    page.get_by_label("Search", exact=True).fill("peanuts")
    expect(bar).to_contain_text("1 sensitive record is masked")
    bar.get_by_role("button", name="Reveal").dblclick()
    expect(page.locator("main")).to_contain_text("peanuts")
    assert "q=peanuts" in page.url
    page.goto("/records/")
    expect(bar).to_contain_text("2 sensitive records are masked")
    bar.get_by_role("button", name="Mask again").click()
    expect(page.locator("main")).not_to_contain_text("peanuts")

    page.goto("/audit/reads/?customer=C-1&way=reveal")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.goto("/audit/reads/")
    photograph(page, "masks-reads")
