"""From the list of likely duplicates to a merge and its undo, in Chromium."""

import pytest
from playwright.sync_api import expect

from records.customers.details import describe_customer
from tests.cast import days
from tests.dashboard.memories import recalled

pytestmark = pytest.mark.browser


def test_duplicates_are_merged_as_previewed_and_parted_again(open_tab, scene):
    for day, (customer, text) in enumerate((("C-1", "Ghent"), ("C-2", "Porto")), -2):
        describe_customer(customer, emails=["ann@post.example"], actor=scene.agent)
        scene.write(customer, key="town", text=text, valid_from=days(day))
    page = open_tab(scene.workspace, "reviewer")
    page.goto("/customers/")
    page.get_by_role("link", name="Likely duplicates").click()
    page.get_by_role("link", name="Preview a merge").click()
    expect(page.locator("main")).to_contain_text("Agents get Porto")

    scene.write("C-2", text="Has a dog")
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_role("alert")).to_contain_text("changed since you looked")
    assert recalled(scene, "C-1") == ["Ghent"]
    page.get_by_role("button", name="Merge").dblclick()
    expect(page.locator("main")).to_contain_text("Merged ids")
    assert (sorted(recalled(scene, "C-1")), recalled(scene, "C-2")) == (["Has a dog", "Porto"], [])

    page.get_by_role("link", name="Undo the merge of C-2").click()
    page.get_by_role("button", name="Undo the merge").click()
    expect(page.locator("body")).to_contain_text("2 records went back")
    assert (recalled(scene, "C-1"), sorted(recalled(scene, "C-2"))) == (["Ghent"], ["Has a dog", "Porto"])
