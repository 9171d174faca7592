"""The queue, under the habits of people who work fast."""

import pytest
from django.conf import settings
from playwright.sync_api import expect

from tests.browser.conftest import photograph
from tests.browser.test_review import let_it_save, open_queue, pane, press, statuses  # noqa: F401
from tests.cast import days, fresh
from tests.dashboard.memories import candidate, recalled

pytestmark = pytest.mark.browser


@pytest.fixture
def queue(open_queue):  # noqa: F811
    return open_queue


def test_a_double_click_decides_one_record(queue, scene):
    waiting = [candidate(scene) for _ in range(3)]
    page = queue()
    box = pane(page).get_by_role("button", name="Approve").bounding_box()
    page.mouse.dblclick(box["x"] + 20, box["y"] + 10)
    let_it_save(page)
    assert statuses(*waiting) == ["active", "candidate", "candidate"]
    pane(page).get_by_role("button", name="Approve").click()
    let_it_save(page)
    assert statuses(*waiting) == ["active", "active", "candidate"]


def test_typing_after_r_is_the_reason(queue, scene):
    first, second = candidate(scene), candidate(scene)
    page = queue()
    page.keyboard.type("rspam\n")
    let_it_save(page)
    assert (statuses(first, second), fresh(first).note) == (["rejected", "candidate"], "spam")


@pytest.mark.parametrize("fault", ["did not answer", "session has ended"])
def test_a_link_does_not_lead_away_from_a_decision_that_was_not_saved(queue, scene, fault):
    record = candidate(scene)
    page = queue()
    if fault == "did not answer":
        page.route("**/review/decide/", lambda route: route.fulfill(status=503))
    else:
        page.context.clear_cookies(name=settings.SESSION_COOKIE_NAME)
    press(page, "a")
    page.get_by_role("link", name="Records", exact=True).click()
    expect(page.locator("[data-notices]")).to_contain_text(fault, timeout=8000)
    assert statuses(record) == ["candidate"]
    page.faults[:] = [each for each in page.faults if "503" not in each]


def test_a_decision_that_was_lost_as_the_page_closed_is_reported_on_the_next(queue, scene):
    saved, lost = candidate(scene), candidate(scene)
    page = queue()
    press(page, "a")
    let_it_save(page)
    cookies = page.context.cookies()
    page.context.clear_cookies(name=settings.SESSION_COOKIE_NAME)
    press(page, "a")
    page.goto("/records/")
    page.context.add_cookies(cookies)
    page.goto("/records/")
    page.clock.run_for(2000)
    expect(page.get_by_role("alert")).to_contain_text("Not saved: 1 of your last decisions", timeout=8000)
    assert statuses(saved, lost) == ["active", "candidate"]


def test_the_pane_follows_an_approval_of_a_rival(queue, scene):
    candidate(scene, "Lives in York", key="home")
    earlier = candidate(scene, "Lives in Leeds", key="home", valid_from=days(-1))
    page = queue()
    press(page, "a")
    page.clock.run_for(200)
    expect(pane(page)).to_contain_text("It would go into the history", timeout=8000)
    press(page, "a")
    let_it_save(page)
    assert (statuses(earlier), recalled(scene)) == (["superseded"], ["Lives in York"])


def test_what_a_change_ends_follows_its_date(open_tab, scene):
    scene.write(text="Lives in Ghent", key="home", valid_from=days(-30))
    current = scene.write(text="Lives in Leeds", key="home", value={"city": "Leeds"})
    page = open_tab(user=scene.member("reviewer").user)
    page.goto(f"/records/{current.id}/replace/")
    expect(page.locator("#effect")).not_to_contain_text("Ghent")
    page.get_by_label("Valid from").fill(f"{days(-14):%Y-%m-%dT%H:%M}")
    expect(page.locator("#effect")).to_contain_text("Ghent", timeout=8000)
    photograph(page, "change")
    page.get_by_label("What to remember").fill("Lives in Porto")
    page.get_by_label("Source ref").fill("T-1")
    page.get_by_role("button", name="Record the change").click()
    page.get_by_role("link", name="Undo").click()
    photograph(page, "undo")
    assert recalled(scene) == ["Lives in Porto"]
    page.get_by_role("button", name="Undo the change").click()
    expect(page.get_by_text("The change was undone.")).to_be_visible()
    assert recalled(scene) == ["Lives in Leeds"]
    page.get_by_role("link", name="Correct", exact=True).click()
    photograph(page, "correct")
