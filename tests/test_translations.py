"""All that a customer reads is translated, and what ships is what the sources say. None of this needs gettext."""

import ast
import inspect
import re
from functools import cache
from textwrap import dedent
from unittest.mock import Mock

import polib
import pytest
from django.conf import settings
from django.db import OperationalError
from django.test import Client
from django.urls import reverse
from django.utils import translation
from django.utils.translation.template import templatize

from memory_admin.accounts import notes
from memory_admin.portal import signed, views
from records.db import deleted_bytes
from records.db.waiting import Busy
from records.purposes import declare_purpose
from retention.access.requests import open_access_request
from retention.connectors import databases, langgraph, mem0, qdrant, redis
from retention.erasure import receipt
from retention.erasure.shredders import LABELS
from retention.models.connector import CopyErasure
from retention.requests.regimes import Regime
from tests.erasing import erase, uncompacted  # noqa: F401
from tests.installation import ROOT

LANGUAGES = [code for code, _ in settings.LANGUAGES if code != "en"]
OTHER_SCRIPTS = ["ru", "tg", "fa", "ar"]
NAMES = "JSON|UTC|GDPR|CCPA|PostgreSQL|SQLite|VACUUM|Qdrant|Redis|LangGraph|mem0|Ed25519|memory-admin [a-z_]+"
STRING = r"""u?'(?:[^'\\]|\\.)*'|u?"(?:[^"\\]|\\.)*\""""


def english_in(text):
    """For a language that is written in another script."""
    return re.findall("[A-Za-z]{2,}", re.sub(rf"{NAMES}|Northwind|%\(\w+\)s|\b[0-9a-fA-F-]{{8,}}\b", "", text))


@cache
def messages():
    found = set()
    for path in (ROOT / "templates").rglob("*.*"):
        if re.search(r"translate\b|_\(", text := path.read_text()):
            calls = re.findall(rf"(?:gettext|\b_)\(({STRING})", templatize(text))
            found |= set(map(ast.literal_eval, calls))
    for path in (
        each for package in ("memory_admin", "records", "retention") for each in (ROOT / package).rglob("*.py")
    ):
        if "gettext" in (text := path.read_text()):
            for node in ast.walk(ast.parse(text)):
                if isinstance(node, ast.Call) and "gettext" in ast.unparse(node.func):
                    found |= {each.value for each in node.args[:1] if isinstance(each, ast.Constant)}
    return found


def catalogue(language, kind):
    path = str(ROOT / f"memory_admin/locale/{language}/LC_MESSAGES/django.{kind}")
    return polib.pofile(path) if kind == "po" else polib.mofile(path)


def forms_in(entries):
    return {each.msgid: list(each.msgstr_plural.values()) or [each.msgstr] for each in entries}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_message_is_translated_and_compiled(language):
    """If this fails: `make translations`, translate what is new, and `make translations` again."""
    source, compiled = catalogue(language, "po"), catalogue(language, "mo")
    translated = forms_in(source.translated_entries())
    assert translated.keys() == messages()
    assert forms_in(compiled) == translated
    assert compiled.metadata["Plural-Forms"] == source.metadata["Plural-Forms"]
    for message, forms in translated.items():
        for form in forms:
            assert sorted(re.findall(r"%\S{2}\w*", form)) == sorted(re.findall(r"%\S{2}\w*", message)), message
            assert language not in OTHER_SCRIPTS or not english_in(form), message


def test_no_template_of_a_customers_has_words_outside_a_message():
    texts = {path.name: path.read_text() for path in (ROOT / "templates/portal").iterdir()}
    texts["receipt"] = (ROOT / "templates/requests/receipt.html").read_text().partition("{% timezone")[2]
    for name, text in texts.items():
        text = re.sub(r"{% blocktranslate.*?endblocktranslate %}|{%.*?%}|{{.*?}}", "", text, flags=re.DOTALL)
        labels = re.findall(r'(?:aria-label|title|alt|placeholder)="([^"]*)"', text)
        assert not english_in(" ".join([re.sub("<[^>]*>", " ", text), *labels])), name


def sentences_in(code):
    tree = ast.parse(dedent(inspect.getsource(code))).body[0]
    parts = {each for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for each in node.values}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            yield "".join(each.value if isinstance(each, ast.Constant) else "7" for each in node.values)
        elif isinstance(node, ast.Constant) and node not in parts and str(node.value).endswith("."):
            yield from [node.value] if node.value != ast.get_docstring(tree) else []


def test_all_that_a_receipt_can_say_is_translated():
    assert {*LABELS.values(), *Regime.labels} - {"CCPA"} <= set(signed.LABELS)
    connectors = [each for module in (langgraph, mem0, redis) for each in vars(module).values()]
    writers = [each.caveat for each in connectors if isinstance(each, type) and "caveat" in vars(each)]
    writers += [receipt._remains, deleted_bytes.what_remains, CopyErasure.summary.fget]
    lines = {line for each in writers for line in sentences_in(each)}
    lines |= {databases.POSTGRESQL_CAVEAT, databases.SQLITE_CAVEAT, qdrant.CAVEAT}
    lines -= {"Waiting for a person to confirm.", "Not yet erased."}  # a receipt waits for every copy
    assert len(lines) > 20
    with translation.override("ru"):
        assert [line for line in lines if english_in(signed.translate_signed(line))] == []


@pytest.fixture
def link(cast, api):
    cast.write("7", text="١٢٣")
    return lambda **options: api.operator.post("/customer-links", {"customer": "7", **options}, 201)["url"]


def language_of(response):
    return re.search(r'<html lang="(.*?)"(?: dir="(.*?)")?', response.text).groups()


def test_the_link_chooses_before_the_browser_and_the_choice_lasts(link):
    browser, plain, arabic = (
        Client(headers={"Accept-Language": "ja, tg-TJ;q=0.8, en;q=0.5"}),
        link(),
        link(language="ar"),
    )
    assert language_of(browser.get(plain)) == language_of(browser.get(plain, {"lang": "../x"})) == ("tg", "ltr")
    assert language_of(Client().get(plain, headers={"Accept-Language": "ja"})) == ("en", "ltr")
    assert language_of(browser.get(arabic)) == ("ar", "rtl")
    home = arabic.partition("?")[0]
    assert home.endswith(browser.cookies[settings.LANGUAGE_COOKIE_NAME]["path"])
    assert language_of(browser.post(home + "download/")) == ("ar", "rtl")
    assert language_of(Client().get("/my/forged/?lang=fa")) == ("fa", "rtl")
    refused = Client(enforce_csrf_checks=True).post(home + "erase/", headers={"Accept-Language": "de"})
    assert (refused.status_code, language_of(refused)) == (403, ("de", "ltr"))


@pytest.mark.parametrize(("error", "status"), [(Busy, 503), (OperationalError, 503), (RuntimeError, 500)])
def test_a_failure_is_told_in_the_customers_language(link, monkeypatch, error, status):
    address = link(language="ar")
    monkeypatch.setattr(views, "open_link", Mock(side_effect=error))
    page = Client(raise_request_exception=False).get(address)
    assert (page.status_code, language_of(page)) == (status, ("ar", "rtl"))
    assert english_in(re.sub("<[^>]*>", " ", page.text)) == []


def test_so_is_a_form_that_is_still_under_way(link, monkeypatch, settings):
    browser, address = Client(headers={"Accept-Language": "ru"}), link() + "erase/"
    browser.get(address)
    settings.LOCK_TIMEOUT = 0.01
    monkeypatch.setattr(notes, "reserve", lambda *_: False)
    page = browser.post(address, {"csrfmiddlewaretoken": browser.cookies[settings.CSRF_COOKIE_NAME].value})
    assert (page.status_code, language_of(page)) == (409, ("ru", "ltr"))
    assert english_in(re.sub("<[^>]*>", " ", page.text)) == []


def test_the_dashboard_and_the_api_stay_english(scene, api, link):
    Client().get(link(language="ru"))
    page = scene.client().get(reverse("records:index"), {"lang": "ru"}, headers={"Accept-Language": "ru"})
    problem = api.agent.send("POST", "/recall", {}, {"Accept-Language": "ru"})
    assert not re.search("[а-я]", page.text + problem.text)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_page_the_copy_and_the_receipt_come_in_each_language(scene, link, language, uncompacted):  # noqa: F811
    offers = declare_purpose("1", "consent", "٤٥٦", actor=scene.operator)
    own = scene.write("7", text="٧٨٩", source_system="1", source_ref="2")
    staffs = scene.write("7", authority="staff", text="٠٠٠")
    browser, home = Client(headers={"Accept-Language": language}), link()
    steps = ("", "erase/", f"purposes/{offers.id}/", f"records/{own.id}/forget/", f"records/{own.id}/correct/")
    pages = [browser.get(home + each) for each in steps]
    for step, form in (
        (f"records/{own.id}/correct/", {"text": ""}),
        (f"records/{own.id}/correct/", {"text": "4111 1111 1111 1111"}),
        (f"records/{staffs.id}/forget/", {}),
        (f"purposes/{offers.id}/", {"answer": "yes"}),
        ("erase/", {}),
    ):
        pages.append(browser.post(home + step, form, follow=True))
    request = open_access_request("7", "gdpr", identity_verified=True, actor=scene.operator)
    pages.append(scene.client().get(reverse("requests:access_report", args=[request.id]), {"lang": language}))
    assert {language_of(each) for each in pages} == {(language, "rtl" if language in ("ar", "fa") else "ltr")}
    paper = scene.client().get(reverse("requests:receipt", args=[erase(scene, "7").id]), {"lang": language}).text
    paper = re.search(rf'<article class="card receipt" lang="{language}".*</article>', paper, re.DOTALL)[0]
    if language in OTHER_SCRIPTS:
        text = re.sub("<[^>]*>", " ", " ".join([paper, *(each.text for each in pages)]))
        written = r"zx\w+|chat|general|" + "|".join(name for _, name in settings.LANGUAGES)
        assert english_in(re.sub(written, "", text)) == []
