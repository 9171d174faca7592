"""A privacy officer's and a customer's main tasks, in Chromium."""

import json
import re

import pytest
from django.conf import settings
from playwright.sync_api import expect

from retention.erasure import signing
from retention.erasure.intake import open_erasure
from tests.browser.conftest import axe_violations, photograph
from tests.cast import exists, fresh
from tests.erasing import EMAIL, NAME, describe, verified

pytestmark = pytest.mark.browser
PATIENCE = 30_000


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).click()


def test_from_an_email_address_to_the_printed_receipt(open_tab, scene, run_jobs):
    describe(scene)
    own = [scene.write(), scene.write("web-77", text=f"Signed up as {EMAIL}"), scene.write("app-5")]
    certain = scene.write("C-2", text=f"Send the gift note to {EMAIL.upper()}")
    doubtful, namesake = (
        scene.write("C-2", text=f"Lives with {NAME}"),
        scene.write("C-3", text=f"Reads {NAME}'s novels"),
    )
    page = open_tab(user=scene.member("privacy_officer").user)

    page.goto("/requests/")
    press(page, "Open an erasure request")
    for term, ids in ((EMAIL, ("C-1", "web-77")), ("app-5", ("app-5",))):
        page.get_by_label("E-mail address, phone number, name or id").fill(term)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        for each in ids:
            page.get_by_role("checkbox", name=each).check()
    expect(page.get_by_label("Addresses and numbers")).to_have_value("")
    press(page, "Open the request")
    press(page, "Identity is verified")
    expect(page.get_by_text("The customer is restricted")).to_be_visible(timeout=PATIENCE)
    assert scene.recallable("web-77") == set()

    press(page, "See what would be erased")
    page.get_by_role("checkbox", name="Lives with").check()
    assert not page.get_by_label("Tick all").is_checked()
    page.get_by_role("checkbox", name="None of these").check()
    expect(page.get_by_role("checkbox", name="Lives with")).not_to_be_checked()
    page.get_by_role("checkbox", name="Lives with").check()
    expect(page.get_by_role("checkbox", name="None of these")).not_to_be_checked()
    press(page, "Approve and erase")
    with page.expect_navigation():
        page.get_by_role("dialog").get_by_role("button", name="Erase").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Running")
    assert all(map(exists, own))
    run_jobs()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Completed", timeout=PATIENCE)  # with no reload
    assert not any(map(exists, own))
    texts = [fresh(each).text for each in (certain, doubtful, namesake)]
    assert texts == ["Send the gift note to [redacted]", "Lives with [redacted]", namesake.text]

    page.goto("/requests/receipts/")
    page.get_by_role("searchbox", name="Search", exact=True).fill(EMAIL)
    page.wait_for_url(re.compile("q="))
    page.get_by_role("table").get_by_role("link", name=re.compile("^[0-9A-F]{8}$")).click()
    with page.expect_download() as download:
        press(page, "Signed JSON")
    receipt = signing.verify(download.value.path().read_bytes(), signing.public_key(settings.RECEIPT_KEY))
    assert axe_violations(page) == []

    page.emulate_media(media="print")
    paper = page.locator("body").inner_text()
    assert "3 records were erased. 2 mentions elsewhere were redacted" in paper
    assert all(each in paper for each in (receipt["signature"], *(line["detail"] for line in receipt["remains"])))
    assert not any(each in paper for each in ("Legal holds", "Signed JSON", NAME, EMAIL, "web-77"))
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
    page.emulate_media(media="screen")
    page.evaluate("addEventListener('beforeprint', () => { window.printed = true })")
    press(page, "Print")
    page.wait_for_function("() => window.printed")


def test_an_officer_decides_on_other_ids_and_on_what_the_check_finds(open_tab, scene, run_jobs):
    describe(scene, aliases=["guest-4471"]), scene.write()
    describe(scene, "C-2", name="Timur Karimov", emails=[])
    describe(scene, "web-77", name="Dina Yusupova", phones=[])
    guest, brother = scene.write("guest-4471", text="Has diabetes"), scene.write("C-2")
    told = scene.write("ACME", text=f"{NAME} is pregnant, so her orders go to a colleague")
    late = scene.write("C-3", text="Was referred by Dina Yusupova")
    scene.write("C-3", text=f"Send the gift note to {EMAIL}")
    page = open_tab(user=scene.member("privacy_officer").user)
    page.goto(f"/requests/{verified(scene).id}/preview/")

    def approve():
        press(page, "Approve and erase")
        with page.expect_navigation():
            page.get_by_role("dialog").get_by_role("button", name="Erase").click()
        run_jobs()
        page.reload()

    press(page, "Approve and erase")
    expect(page.get_by_role("dialog")).to_be_hidden()  # nothing is decided yet
    for each in ("guest-4471", "web-77"):
        page.locator(f"[name=same_person][value={each}]").check()
    page.locator(f"[name=delete][value='{told.id}']").check()
    photograph(page, "erasure-others")
    approve()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Waiting")
    photograph(page, "erasure-waiting")
    press(page, "See what was found")
    page.get_by_role("checkbox", name="Was referred by").check()
    photograph(page, "erasure-found")
    approve()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Completed")
    assert [exists(each) for each in (guest, told, brother)] == [False, False, True]
    assert fresh(late).text == "Was referred by [redacted]"
    press(page, "Receipt")
    photograph(page, "erasure-receipt")


def test_a_customer_corrects_forgets_downloads_and_asks_to_be_erased(open_tab, scene):
    wrong, private = scene.write(text="Lives on the third floor"), scene.write(text="Is away in August")
    officer = open_tab(user=scene.member("privacy_officer").user)
    officer.goto(f"/requests/links/{describe(scene).id}/")
    press(officer, "Make a link")

    page = open_tab(width=390)
    page.goto(officer.locator("#address").inner_text())
    page.get_by_role("listitem").filter(has_text=private.text).get_by_role("link", name="Forget").click()
    press(page, "Forget it")
    page.get_by_role("listitem").filter(has_text=wrong.text).get_by_role("link", name="Correct").click()
    page.get_by_label("What should it say?").fill("Lives on the first floor")
    press(page, "Send the correction")
    with page.expect_download() as download:
        press(page, "JSON")
    held = {each["text"] for each in json.loads(download.value.path().read_text())["records"]}
    assert held == {wrong.text, "Lives on the first floor"}
    press(page, "Ask to be erased…")
    press(page, "Send the request")
    expect(page.get_by_text("We have your request")).to_be_visible(timeout=PATIENCE)

    officer.goto("/requests/")
    expect(officer.get_by_role("row").filter(has_text=NAME)).to_contain_text("The customer")


def test_plain_requests_are_verified_and_approved_together(open_tab, scene, run_jobs):
    describe(scene), scene.write("C-9", text=f"Lives with {NAME}")
    records = [scene.write(f"C-{n}") for n in range(1, 5)]
    for n in range(1, 5):
        open_erasure([f"C-{n}"], "gdpr", reference=f"ticket-88{n}", actor=scene.source)
    page = open_tab(user=scene.member("privacy_officer").user)
    page.goto("/requests/")
    page.get_by_label("Select this page").check()
    photograph(page, "requests-ticked")
    press(page, "Approve together…")
    expect(page.get_by_text("1 mention is doubtful")).to_be_visible()
    assert axe_violations(page) == []
    photograph(page, "requests-together")
    page.get_by_label("I have verified the identity").check()
    press(page, "Verify and approve 3 requests")
    page.get_by_role("dialog").get_by_role("button", name="Approve").dblclick()
    expect(page.get_by_text("3 requests were approved")).to_be_visible(timeout=PATIENCE)
    page.go_back()
    expect(page.get_by_role("button", name="Verify and approve")).to_have_count(0)
    run_jobs()
    assert list(map(exists, records)) == [True, False, False, False]
