"""A privacy officer tests the connectors, in Chromium."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import axe_violations, photograph
from tests.erasing import erase
from tests.retention.connectors.entries import entry
from tests.retention.connectors.servers import SECRET, Receiver, serving

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


def test_a_repaired_connector_passes_its_test(open_tab, scene, settings, tmp_path, run_jobs):
    notes = tmp_path / "notes.sqlite3"
    with serving(Receiver) as shop:
        shop.messages, shop.status = [], 204
        settings.CONNECTORS_FILE.write_text(
            entry("sql", name="crm-notes", label="CRM notes", path=notes, table="notes", column="customer_id")
            + entry("webhook", name="shop", label="Web shop", url=shop.url, secret=SECRET)
            + entry("manual", name="calls", label="Call recordings", instructions="Ask the call centre to delete them.")
        )
        scene.write()
        erase(scene)
    page = open_tab(user=scene.member("privacy_officer").user)
    page.goto("/")
    page.locator(".notice", has_text="CRM notes is failing").get_by_role("link", name="Connectors").click()
    row = page.locator(".connector", has_text="CRM notes")
    expect(row).to_contain_text("1 erasure waits for it")
    assert axe_violations(page) == []
    photograph(page, "connectors")

    with closing(sqlite3.connect(notes)) as database:
        database.execute("CREATE TABLE notes (customer_id)")
    page.get_by_role("button", name="Test CRM notes").click()
    expect(page.get_by_text("CRM notes passed its test.")).to_be_visible()
    expect(row).to_contain_text("Working")
