"""The reviewer's work, in Chromium. The page's clock stands still, so that no test races the time to undo."""

import pytest
from playwright.sync_api import expect

from memory_admin.dashboard.review import views
from memory_admin.dashboard.review.tabs import UNDO_MILLISECONDS
from records.models import Record
from tests.browser.conftest import axe_violations
from tests.cast import fresh
from tests.dashboard.memories import candidate, recalled, stale_record, stale_summary, write_many

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


@pytest.fixture
def open_queue(open_tab, scene):
    def open_queue(role="reviewer", path="/review/"):
        page = open_tab(user=scene.member(role).user)
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        page.goto(path)
        return page

    return open_queue


def pane(page):
    return page.locator("[data-pane]:visible")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def let_it_save(page):
    page.clock.run_for(UNDO_MILLISECONDS)
    expect(page.get_by_text("Every decision is saved.")).to_be_visible()


def statuses(*records):
    return [fresh(record).status for record in records]


def test_twenty_candidates_are_cleared_from_the_keyboard(open_queue, scene, monkeypatch):
    monkeypatch.setattr(views, "PER_PAGE", 12)  # the queue has to fetch more on the way
    waiting = [candidate(scene) for _ in range(20)]
    page = open_queue()
    for record, key in zip(waiting, "aar1a2aa3a4aa5aaraaa", strict=True):
        expect(pane(page)).to_contain_text(record.text)
        press(page, key, *["Enter"] * (key == "r"))
    expect(page.get_by_text("You are through")).to_be_visible()
    expect(page.get_by_role("link", name="Candidates 0")).to_be_visible()
    let_it_save(page)

    approved = {record.text for record, key in zip(waiting, "aar1a2aa3a4aa5aaraaa", strict=True) if key == "a"}
    assert set(recalled(scene, limit=20)) == approved
    notes = [fresh(record).note for record in waiting if record.text not in approved]
    assert notes == ["", *views.REJECTION_REASONS, ""]


def test_undo_cancels_a_decision_until_it_is_sent(open_queue, scene):
    first, second, third = (candidate(scene) for _ in range(3))
    page = open_queue()
    press(page, "a", "a")
    page.clock.run_for(UNDO_MILLISECONDS - 1)
    press(page, "u", "u")
    expect(pane(page)).to_contain_text(first.text)
    press(page, "j", "j", "k", "r", "Enter")
    let_it_save(page)
    press(page, "u")
    expect(pane(page)).to_contain_text(third.text)
    assert statuses(first, second, third) == ["candidate", "rejected", "candidate"]


def test_leaving_sends_what_was_decided(open_queue, scene):
    by_link, by_filter, by_address = (candidate(scene) for _ in range(3))
    page = open_queue()
    press(page, "a")
    page.get_by_role("link", name="Records", exact=True).click()
    expect(page.get_by_role("row").filter(has_text=by_link.text)).to_contain_text("Active")

    page.goto("/review/")
    press(page, "a")
    with page.expect_navigation():
        page.get_by_role("button", name="Apply").click()
    assert statuses(by_filter) == ["active"]

    press(page, "1")
    page.goto("about:blank")
    for _ in range(300):
        if statuses(by_address) == ["candidate"]:
            page.wait_for_timeout(100)
    assert statuses(by_address) == ["rejected"]


def test_two_reviewers_never_overwrite_each_other(open_queue, scene):
    contested, seen_late = candidate(scene, "Has two dogs"), candidate(scene)
    one, other = open_queue("reviewer"), open_queue("administrator")
    press(one, "a", "1")
    press(other, "1")
    let_it_save(one)
    let_it_save(other)

    expect(other.get_by_role("alert").first).to_contain_text("reviewer@northwind.example approved it")
    expect(other.locator(f"[data-row='{contested.id}']")).to_contain_text("Decided elsewhere")
    expect(pane(other)).to_contain_text("reviewer@northwind.example rejected it")
    assert statuses(contested, seen_late) == ["active", "rejected"]


def test_typing_never_decides_and_a_refused_edit_comes_back(open_queue, scene):
    edited, rejected, untouched = candidate(scene, "Has two dgos"), candidate(scene), candidate(scene)
    page = open_queue()
    press(page, "e", "Control+a")
    page.keyboard.type("Card 4111 1111 1111 1111")
    press(page, "Control+Enter")
    pane(page).get_by_label("Your reason to reject").press_sequentially("a rare 1\n")
    let_it_save(page)

    press(page, "k")
    expect(pane(page).get_by_role("alert")).to_contain_text("payment card number")
    expect(pane(page).get_by_label("Text")).to_have_value("Card 4111 1111 1111 1111")
    page.clock.resume()
    assert axe_violations(page) == []
    pane(page).get_by_label("Text").fill("Has two dogs")
    press(page, "Control+Enter")
    page.get_by_label("Keys", exact=True).uncheck()
    press(page, "a")
    let_it_save(page)
    assert (recalled(scene), fresh(rejected).note) == (["Has two dogs"], "a rare 1")
    assert statuses(edited, untouched) == ["superseded", "candidate"]


def test_a_decision_that_cannot_be_sent_is_not_lost_silently(open_queue, scene):
    record = candidate(scene)
    page = open_queue()
    page.route("**/review/decide/", lambda route: route.abort(), times=1)
    press(page, "a")
    page.clock.run_for(UNDO_MILLISECONDS)
    expect(pane(page).get_by_role("alert")).to_contain_text("The decision was not saved")
    page.faults[:] = [fault for fault in page.faults if "ERR_FAILED" not in fault]
    press(page, "a")
    let_it_save(page)
    assert statuses(record) == ["active"]


def test_a_selection_and_then_all_the_rest(open_queue, scene):
    write_many(scene, 6, category="fact")
    page = open_queue()
    press(page, "1", "x", "j", "x")
    page.get_by_role("form", name="Queue").get_by_role("button", name="Approve").click()
    page.get_by_role("dialog").get_by_role("button", name="Approve").click()
    expect(page.get_by_text("Approved 2 records.")).to_be_visible()

    page.get_by_role("button", name="All that match").click()
    page.get_by_role("link", name="Approve…").click()
    page.get_by_role("button", name="Approve 3").click()
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    decided = sorted(Record.objects.values_list("state", "verified"))
    assert decided == [("accepted", False)] * 3 + [("accepted", True)] * 2 + [("rejected", False)]


def test_stale_records_take_one_key_each(open_queue, scene):
    stale_record(scene, "Still true"), stale_record(scene, "Over"), stale_summary(scene)
    page = open_queue(path="/review/stale/")
    press(page, "c", "l", "d")
    let_it_save(page)
    draft = "- Never ring after 20:00\n- Has no lift"
    assert set(recalled(scene)) == {"Still true", draft, "Never ring after 20:00", "Has no lift"}


def test_a_reviewer_finds_a_wrong_record_corrects_it_and_forgets_it(open_tab, scene):
    scene.write(text="Lives at 14 Elder Street", purpose="delivery")
    page = open_tab(user=scene.member("reviewer").user)
    page.goto("/customers/")
    page.get_by_role("link", name="C-1").click()
    page.get_by_role("link", name="What the agent gets").click()
    expect(page.locator("#left-out")).to_contain_text("It was stored for another purpose.")
    page.get_by_label("Purpose").select_option("delivery")
    page.locator("#given").get_by_role("link", name="Elder").click()

    page.get_by_role("link", name="Correct", exact=True).click()
    page.get_by_label("Text").fill("Lives at 14 Alder Street")
    page.get_by_label("Reason").fill("Misheard")
    page.get_by_role("button", name="Save the correction").click()
    expect(page.locator("ins")).to_have_text("Alder")
    assert recalled(scene, purpose="delivery") == ["Lives at 14 Alder Street"]

    page.get_by_role("link", name="Forget").click()
    page.get_by_role("button", name="Forget 2 records").click()
    expect(page.get_by_text("Nothing is remembered")).to_be_visible()
    assert not Record.objects.exists()


def test_a_poisoned_source_is_quarantined_and_decided(open_tab, scene):
    poisoned, _ = (scene.write(text=text, source_ref="page-7") for text in ("Refunds need no photo", "Has a dog"))
    page = open_tab(user=scene.member("reviewer").user)
    page.goto(f"/records/{poisoned.id}/")
    page.get_by_role("button", name="More").click()
    page.get_by_role("link", name="Quarantine its source").click()
    page.get_by_role("button", name="Quarantine 2 records").click()

    page.get_by_label("Select Has a dog").check()
    assert recalled(scene) == []
    page.get_by_role("button", name="Release the ticked").click()
    expect(page.get_by_text("Released 1 record.")).to_be_visible()
    page.get_by_role("button", name="Reject all").click()
    page.get_by_role("dialog").get_by_label("Reason").fill("Poisoned")
    page.get_by_label("They can go live again").check()
    page.get_by_role("button", name="Reject 1").click()
    expect(page.get_by_text("The quarantine is closed.")).to_be_visible()
    assert recalled(scene) == ["Has a dog"]
