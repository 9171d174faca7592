"""Chromium against a live server. A console error or a request to another host fails the test."""

import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.db import connections
from django.test import Client
from playwright.sync_api import sync_playwright

from memory_admin.accounts.actions import add_member
from tests.browser import CHROMIUM

# No page needs an emulated graphics card, and none lives long enough to repay optimising its scripts.
LEAN = ["--disable-gpu", "--disable-software-rasterizer", "--js-flags=--no-turbofan --no-maglev"]
THEMES = ("light", "dark")
# The themes differ only in colour, so the other rules need one run.
AXE_RULES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}
# Playwright's own ways to wait first load a large script into each page.
THEME_APPLIED = """async theme => {
    for (const started = performance.now(); document.documentElement.dataset.bsTheme !== theme; ) {
        if (performance.now() - started > 30000) throw new Error(`The page did not turn ${theme}`);
        await new Promise(requestAnimationFrame);
    }
}"""


@pytest.fixture(scope="package")
def chromium():
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django takes for asynchronous code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=LEAN)
        yield browser
        browser.close()
        connections.close_all()


@pytest.fixture
def open_tab(chromium, live_server):
    """`open_tab(workspace, role)` is a Playwright page signed in as ROLE@example.com; `open_tab()` is signed out.

    A test that provokes an error on purpose removes it from `page.faults`.
    """
    pages = []

    def open_tab(workspace=None, role="administrator", *, user=None, width=1440):
        context = chromium.new_context(base_url=live_server.url, viewport={"width": width, "height": 900})
        if workspace or user:
            client = Client()
            client.force_login(user or add_member(workspace, f"{role}@example.com", role).user)
            cookie = client.cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
        page = context.new_page()
        page.faults = faults = []
        page.on("console", lambda line: line.type == "error" and faults.append(f"{page.url}: {line.text}"))
        page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
        own = (live_server.url, "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(f"asked for {request.url}"))
        pages.append(page)
        return page

    yield open_tab
    faults = [fault for page in pages for fault in page.faults]
    for page in pages:
        page.context.close()
    assert not faults


def set_theme(page, theme):
    page.emulate_media(color_scheme=theme, reduced_motion="reduce")
    page.evaluate(THEME_APPLIED, theme)


def axe_violations(page):
    """What axe finds on the page as it stands, in light and in dark."""
    has_axe, showing = page.evaluate("['axe' in window, document.documentElement.dataset.bsTheme]")
    if not has_axe:
        page.evaluate(Axe().axe_script)
    found = []
    for theme in sorted(THEMES, key=lambda theme: theme != showing):  # each change restyles the whole page
        set_theme(page, theme)
        options = {"resultTypes": ["violations"], **AXE_RULES[theme]}
        for rule in page.evaluate("async options => (await axe.run(options)).violations", options):
            found += [f"{page.url} ({theme}) {rule['id']}: {node['html'][:160]}" for node in rule["nodes"][:3]]
    return found


def photograph(page, name):
    """Saves the page in both themes and at both widths, if SCREENSHOTS names a folder."""
    if not (folder := os.environ.get("SCREENSHOTS")):
        return
    for width in (390, 1440):
        page.set_viewport_size({"width": width, "height": 900})
        for theme in THEMES:
            set_theme(page, theme)
            page.wait_for_timeout(150)
            page.screenshot(path=Path(folder) / f"{name}-{width}-{theme}.png", full_page=True)
