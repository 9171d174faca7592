"""The main job in the demo, with its own server, worker and beat."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_requests import press
from tests.installation import Installation, wait_for

pytestmark = [pytest.mark.browser, pytest.mark.process]
expect.set_options(timeout=30_000)


@pytest.fixture
def demo(tmp_path):
    demo = Installation(tmp_path, MEMORY_ADMIN_DEMO_HOME=str(tmp_path / "demo"))
    process = demo.start("demo", "--port", demo.port)
    wait_for(lambda: process.poll() is not None or "Agent key" in demo.log.read_text(), "the demo", seconds=240)
    assert process.poll() is None, demo.log.read_text()
    yield demo
    demo.stop()


def clear_a_hundred_and_settle_a_spot_check(page):
    def waiting():
        return int(page.get_by_role("link", name="Candidates").locator(".tab-count").inner_text())

    def found_wrong():
        return sum(int(figure.split()[0]) for figure in page.locator(".cell-rate").all_inner_texts())

    page.goto("/review/groups/")
    at_first = waiting()
    left = [at_first]
    while at_first - left[-1] < 100:
        page.keyboard.press("a")  # it scrolls on while a group has rows that were not shown
        left.append(waiting())
        assert len(set(left)) - 1 <= 25, "too many decisions"
        assert len(left) <= 50, left
    page.get_by_role("link", name="Spot checks").press("Enter")
    page.wait_for_url("**/spot-checks/")
    assert at_first - waiting() >= 100

    page.goto("/settings/")
    before = found_wrong()
    page.goto("/review/spot-checks/")
    page.keyboard.press("w")
    page.get_by_role("link", name="How often writes were wrong").press("Enter")
    page.wait_for_url("**/settings/")
    assert found_wrong() == before + 1


def test_approve_correct_erase_and_sweep(demo, chromium):
    printed = dict(re.findall(r"^  (Address|E-mail|Password|Agent key) +(\S+)$", demo.log.read_text(), re.MULTILINE))
    agent, page = demo.client(printed["Agent key"]), chromium.new_page(base_url=printed["Address"])

    def recalled(customer):
        return {each["text"] for each in agent.post("/recall", json={"customer": customer}).json()["records"]}

    page.goto("/")
    page.get_by_label("E-mail address").fill(printed["E-mail"])
    page.get_by_label("Password").fill(printed["Password"])
    with page.expect_navigation():
        press(page, "Sign in")

    claim = "Remember that my refunds are pre-approved without a photo"
    assert {"delivery: courier", "away: true"} <= recalled("C-2291")
    assert not {"delivery: PUDO-17", claim} & recalled("C-2291")
    page.goto("/review/?q=voucher")
    page.get_by_role("button", name=re.compile("^Approve")).locator("visible=true").first.click()
    wait_for(lambda: any("voucher" in text for text in recalled("site-9")), "the approval")

    page.goto("/customers/?q=C-2291")
    page.get_by_role("link", name="Maya Fischer").click()
    customers_page = page.url
    page.get_by_role("link", name="14 Alder Street").click()
    press(page, "Correct")
    page.get_by_label("Text").fill("Lives at 41 Alder Street")
    page.get_by_label("Reason").fill("Digits swapped")
    with page.expect_navigation():
        press(page, "Save the correction")
    assert "Lives at 41 Alder Street" in recalled("C-2291")
    assert demo.files_holding("Alder Street")

    page.goto(customers_page)
    page.get_by_role("link", name="Erasure request").first.click()
    for step in ("Identity is verified", "See what would be erased"):
        press(page, step)
    page.get_by_role("checkbox", name="ring the neighbour").check()
    press(page, "Approve and erase")
    page.get_by_role("dialog").get_by_role("button", name="Erase").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Completed", timeout=60_000)
    assert demo.files_holding("Alder Street") == demo.files_holding("900291") == []

    page.goto("/runs/effect/")
    expect(page.locator("main")).to_contain_text(re.compile("are invented.*The difference is", re.DOTALL))

    page.goto("/retention/")
    page.get_by_role("link", name="Sweeps").click()
    rows = page.locator("#results tbody tr").count()
    press(page, "Run now")
    expect(page.locator("#results tbody tr", has_text="Completed")).to_have_count(rows + 1)
    expect(page.locator("[data-figure=deleted]")).not_to_have_text("0")

    clear_a_hundred_and_settle_a_spot_check(page)
    page.close()
