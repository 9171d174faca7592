import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_a_developer_tries_a_route_from_the_reference_page(open_tab, api):
    api.agent.write(text="Has a side gate")
    page = open_tab()
    response = page.goto("/api/v1/docs")
    assert "default-src 'self'" in response.headers["content-security-policy"]
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".modal-ux input").fill(api.reader.secret)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()

    recall = page.locator(".opblock", has=page.locator('[data-path="/api/v1/recall"]'))
    recall.locator(".opblock-summary-control").click()
    recall.get_by_role("button", name="Try it out").click()
    recall.locator("textarea").fill('{"customer": "C-1"}')
    recall.get_by_role("button", name="Execute").click()
    expect(recall.locator(".live-responses-table")).to_contain_text("Has a side gate", timeout=30_000)
