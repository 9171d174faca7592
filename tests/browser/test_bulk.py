"""Fixing a wrong phrase for 200 customers, and importing customers, in Chromium."""

import pytest
from playwright.sync_api import expect

from records.models import Customer, Record
from records.writing.write import write_records
from retention.bulk.job import run_fix
from retention.expiry.deletion_date import deletion_dates_of
from retention.expiry.policies import PolicyDraft, save_policy
from retention.expiry.rulebook import Rulebook
from retention.models import BulkFix
from tests.cast import draft, fresh

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


def test_a_wrong_phrase_is_found_previewed_and_corrected_for_200_customers(open_tab, scene):
    save_policy(PolicyDraft(name="Notes", authority="model", verified=False, max_age_days=90), actor=scene.operator)
    drafts = [draft(f"C-{n}", text="Was told that returns are free for 60 days", authority="model") for n in range(200)]
    wrong = [each.record for each in write_records(drafts, actor=scene.agent)]
    summary = scene.write("C-0", category="summary", text="Expects a long return period", derived_from=(wrong[0].id,))
    page = open_tab(user=scene.member().user)
    page.goto("/records/")
    page.locator(".filters [name=q]").fill("60 days")
    expect(page.get_by_text("All that match")).to_be_visible()
    page.get_by_role("button", name="Replace a phrase").click()
    page.get_by_label("Replace it with").fill("30 days")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".figures dd")).to_have_text(["200", "200", "1"])
    expect(page.locator(".diff-after")).to_contain_text("free for 30 days")
    page.get_by_label("Add the wrong phrase").check()
    page.get_by_role("button", name="Correct 200 records").dblclick()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_fix(str(BulkFix.objects.get().id))
    expect(page.get_by_text("200 records were corrected.")).to_be_visible()
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)

    right, book = list(Record.objects.filter(text__contains="30 days")), Rulebook.of(scene.workspace)
    before, after = deletion_dates_of(wrong, book), deletion_dates_of(right, book)
    assert {each.replaces_id: after[each.id].goes_at for each in right} == {id: at.goes_at for id, at in before.items()}
    assert fresh(summary).status == "stale"
    assert "listed_term" in scene.write("C-new", text="Has 60 days to return it").reasons
    page.go_back()
    expect(page.get_by_text("There is nothing to change.")).to_be_visible()


def test_only_the_ticked_are_forgotten(open_tab, scene):
    for text in ("Has a dog", "Has a cat"):
        scene.write(text=text)
    page = open_tab(user=scene.member("reviewer").user)
    page.goto("/records/")
    page.get_by_label("Select Has a cat").check()
    expect(page.get_by_text("The ticked:")).to_be_visible()
    page.get_by_role("button", name="Forget").click()
    page.get_by_role("button", name="Forget 1 record").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_fix(str(BulkFix.objects.get().id))
    assert [each.text for each in Record.objects.all()] == ["Has a dog"]


def test_a_file_of_customers_is_checked_and_then_imported(open_tab, scene):
    page = open_tab(user=scene.member().user)
    page.goto("/customers/")
    page.get_by_role("link", name="Import customers").click()
    table = b"id,name,email,zip\nC-1,Ann Lee,ann@post.example,1\nC-2,Bo,nothing,2\n"
    page.get_by_label("File", exact=True).set_input_files({"name": "crm.csv", "mimeType": "text/csv", "buffer": table})
    expect(page.locator(".figures dd")).to_have_text(["1", "0", "0", "1"])
    assert not Customer.objects.exists()
    page.get_by_role("button", name="Import", exact=True).dblclick()
    expect(page.get_by_text("The file was imported")).to_be_visible()
    expect(page.locator("#report")).to_contain_text("Row 3")
    assert Customer.objects.get().name == "Ann Lee"
