"""Every page in Chromium: accessible in both themes, no wider than a phone, and each script in its own direction."""

import pytest

from tests.browser.conftest import axe_violations, photograph
from tests.pages import ARABIC, AREAS, area

pytestmark = pytest.mark.browser

LEFT_TO_RIGHT = """phrase => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
    while (texts.nextNode()) {
        const {data, parentElement: holder} = texts.currentNode;
        if (data.trim().startsWith(phrase) && holder.checkVisibility() && getComputedStyle(holder).direction !== "rtl")
            found.push(holder.outerHTML);
    }
    return found;
}"""


@pytest.mark.parametrize("name", AREAS)
def test_every_page(open_tab, scene, name):
    pages = [visit for visit in area(name).visits(scene) if visit.is_page and visit.post is None]
    member, visitor = open_tab(user=scene.member().user), open_tab()
    faults = []
    for number, visit in enumerate(pages):
        page = member if visit.permission else visitor
        page.set_viewport_size({"width": 1440, "height": 900})
        page.goto(visit.url)
        faults += axe_violations(page)
        faults += [f"{visit.url} reads left to right: {html}" for html in page.evaluate(LEFT_TO_RIGHT, ARABIC)]
        photograph(page, f"{name}-{number}-{visit.name.replace(':', '-')}")
        page.set_viewport_size({"width": 390, "height": 900})
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        if page.evaluate("document.documentElement.scrollWidth") > 390:
            faults.append(f"{visit.url} is wider than a phone")
        if page.evaluate("document.querySelector('x-probe') !== null"):
            faults.append(f"{visit.url} shows markup as markup")
    assert faults == []


def test_persian_reads_right_to_left_too(open_tab, scene):
    persian = "پرسید چراغ کی موجود می\u200cشود"
    record = scene.write(text=persian)
    page = open_tab(user=scene.member().user)
    for url in ("/records/", f"/records/{record.id}/"):
        page.goto(url)
        assert persian in page.inner_text("main")
        assert page.evaluate(LEFT_TO_RIGHT, persian) == []
