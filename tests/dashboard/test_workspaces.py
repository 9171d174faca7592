"""The address says which workspace a tab is in, and nothing else does."""

import re

import pytest
from django.test import Client

from memory_admin.accounts.actions import add_member, remove_member
from records.models import Workspace
from tests.accounts.shortcuts import EMAIL, PASSWORD, ada, signed_in

RENAME = {"name": "Renamed", "time_zone": "UTC"}


@pytest.fixture
def user(scene, outsider):
    ada(outsider.workspace, "administrator")
    return ada(scene.workspace, "administrator")


def names():
    return dict(Workspace.objects.values_list("slug", "name"))


def test_each_tab_lists_exports_and_links_in_its_own_workspace(scene, outsider, user):
    browser, texts = signed_in(user), {"northwind": scene.write().text, "contoso": outsider.write().text}
    for slug in [*texts, *texts]:
        page = browser.get(f"/w/{slug}/records/").text
        export = browser.get(f"/w/{slug}/records/?export=csv").getvalue().decode()
        assert [(text in page, text in export) for text in texts.values()] == [(each == slug,) * 2 for each in texts]
        links = set(re.findall(r'(?:href|action|hx-get)="(/(?!static/)[^"]*)', page))
        assert {link for link in links if not link.startswith(f"/w/{slug}/")} == {
            "/accounts/logout/",
            *(f"/w/{other}/" for other in texts if other != slug),
        }


def test_a_removed_members_tab_does_not_fall_back_to_their_other_workspace(scene, user):
    browser, before = signed_in(user), names()
    remove_member(user.id, actor=scene.actor())
    assert browser.get("/w/northwind/records/?export=csv").status_code == 404
    assert "Nothing was changed" in browser.post("/w/northwind/settings/workspace/", RENAME).text
    assert browser.post("/settings/workspace/", RENAME, follow=True).status_code == 409
    assert "Choose a workspace" in browser.get("/records/?export=csv").text
    assert names() == before
    assert browser.get("/").url == "/w/contoso/"


def test_a_workspace_of_others_looks_like_one_that_does_not_exist(scene, outsider):
    pages = [scene.client().get(f"/w/{slug}/records/") for slug in ("contoso", "nowhere")]
    assert [(page.status_code, "not in this workspace" in page.text) for page in pages] == [(404, True)] * 2


@pytest.mark.parametrize("slug", ["northwind", "contoso"])
def test_signing_in_again_returns_to_the_tabs_workspace(user, slug):
    page = f"/w/{slug}/settings/workspace/"
    for send, returns_to in [
        (lambda browser: browser.get(page), page),
        (lambda browser: browser.post(page, RENAME, headers={"Referer": page}), page),
        (lambda browser: browser.post(page, RENAME), f"/w/{slug}/"),
    ]:
        browser = Client()
        assert browser.post(send(browser).url, {"login": EMAIL, "password": PASSWORD}).url == returns_to


def test_an_address_without_a_workspace_leads_to_the_only_one_or_asks(scene, outsider):
    browser = signed_in(ada(scene.workspace))
    assert browser.get("/review/?q=tea").url == "/w/northwind/review/?q=tea"
    add_member(outsider.workspace, EMAIL, "viewer")
    offered = re.findall(r'href="(/w/[^"]*)', browser.get("/review/?q=tea").text)
    assert offered == ["/w/northwind/review/?q=tea", "/w/contoso/review/?q=tea"]
