"""An import from the upload to the records, with a real server and a real worker on Redis."""

import json

import pytest
from playwright.sync_api import expect

from tests.installation import ADMIN_EMAIL, ADMIN_PASSWORD
from tests.records.importing.files import as_csv

pytestmark = pytest.mark.browser

ROWS = [
    ["Kunde", "Notiz", "Datum"],
    *([f"K-{each % 9}", f"Tür {each} öffnet spät", "23.10.2025"] for each in range(300)),
]
TABLE = as_csv([*ROWS, ["", "Für wen?", ""]], ";").encode("cp1252")
PATIENCE = 90_000


def choose(page, content):
    page.locator("input[type=file]").set_input_files({"name": "notizen.csv", "mimeType": "text/csv", "buffer": content})


@pytest.mark.services
@pytest.mark.process
def test_upload_match_dry_run_import_and_quarantine(open_tab, install):
    installation = install(redis=True, MEMORY_ADMIN_MAX_IMPORT_BYTES="100000")
    installation.start("worker")
    installation.serve()
    page = open_tab()
    page.set_default_timeout(PATIENCE)
    page.goto(f"{installation.url}/imports/new/")
    page.locator("[name=login]").fill(ADMIN_EMAIL)
    page.locator("[name=password]").fill(ADMIN_PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url("**/imports/new/")

    choose(page, b"a" * 100_001)
    expect(page.get_by_text("Over the limit of 0.1 MB")).to_be_visible()
    choose(page, TABLE)
    page.get_by_role("button", name="Upload and continue").click()

    page.get_by_label("Kunde").select_option("customer")
    page.get_by_label("Encoding").select_option("windows-1251")
    page.get_by_text("Tьr 0").wait_for()
    page.get_by_label("Encoding").select_option("windows-1252")
    page.get_by_text("Tür 0").wait_for()
    page.get_by_label("Notiz", exact=True).select_option("text")
    page.get_by_label("Datum").select_option("valid_from")
    page.get_by_role("button", name="Start the dry run").click()

    page.get_by_role("button", name="Import 300 records").click()
    page.get_by_role("link", name="See the records").wait_for()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert '302,"customer: is empty' in download.value.path().read_text()
    assert list((installation.home / "uploads" / "imports").iterdir()) == []

    finished = page.url
    page.get_by_role("link", name="Quarantine this import").click()
    page.get_by_role("button", name="Quarantine 300 records").click()
    page.wait_for_url(lambda url: "/new/" not in url)
    page.goto(finished)
    expect(page.get_by_role("link", name="in quarantine")).to_be_visible()

    page.goto(f"{installation.url}/imports/export/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the records").click()
    records = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert (len(records), records[0]["text"], records[0]["quarantined"]) == (300, "Tür 0 öffnet spät", True)
    page.faults[:] = [each for each in page.faults if not each.startswith(f"asked for {installation.url}")]
