"""A number that is a link opens a list of that many rows. The test finds the numbers by walking the dashboard."""

import csv
import html
import io
import re
from collections import Counter
from urllib.parse import urljoin, urlsplit

import pytest
import time_machine
from django.conf import settings
from django.urls import resolve

from memory_admin.dashboard.overview import charts
from records.customers.details import describe_customer
from records.errors import Refused
from records.review.decisions import approve
from records.review.quarantine import Criteria, open_quarantine
from records.writing.correct import Correction, correct
from retention.access.requests import open_access_request
from retention.erasure.intake import open_erasure
from retention.forget import forget
from retention.models import CopyErasure, ErasureRequest
from tests.cast import days
from tests.retention.connectors.entries import entry
from tests.retention.expiry.shortcuts import add_policy, summary_of, swept

LINK = re.compile(r'<a\b[^>]*\bhref="([^"#]+)"[^>]*>(.*?)</a>', re.DOTALL)
# What people wrote, dates, ids, and the line under a figure.
NO_FIGURE = re.compile(r"<(bdi|time|small|code|svg)\b.*?</\1>", re.DOTALL)
VISITS_TO_A_VIEW = 2


def a_busy_week(scene):
    """No two lists are of one length by accident."""
    with time_machine.travel(days(-10)):
        scene.write(), scene.write(category="fact")
    notes = [scene.write(f"C-{number % 2}") for number in range(5)]
    waiting = [scene.write(category="fact") for _ in range(4)]
    scene.write(text="Again", source_ref="same"), scene.write(text="Again", source_ref="same")
    with pytest.raises(Refused):
        scene.write(category="preference")
    summary_of(scene, notes[1])
    correct(notes[1].id, Correction(text="Really"), actor=scene.operator)
    approve(waiting[0].id, actor=scene.reviewer)
    approve(waiting[1].id, text="Reworded", actor=scene.reviewer)
    forget(notes[0].id, actor=scene.operator)
    scene.write(source_system="feed")
    open_quarantine(Criteria(source_system="feed"), actor=scene.operator)
    scene.write(source_system="feed")
    add_policy(scene, category="fact", max_age_days=5, action="review")
    add_policy(scene, category="observation", max_age_days=20)
    swept(scene)

    open_access_request("C-1", "gdpr", received_at=days(-40), actor=scene.operator)
    for customer in ("C-7", "C-8", "C-9"):
        describe_customer(customer, name="Someone", actor=scene.agent)
        open_erasure([customer], "gdpr", actor=scene.operator)
    requests = list(ErasureRequest.objects.all())
    ErasureRequest.objects.filter(id=requests[0].id).update(status="rejected", closed_at=days(0))
    ErasureRequest.objects.exclude(id=requests[0].id).update(status="waiting")
    settings.CONNECTORS_FILE.write_text(entry("manual", instructions="Ask", workspace=scene.workspace.slug))
    copy = {"connector": "manual", "kind": "manual", "status": "manual"}
    CopyErasure.objects.create(workspace=scene.workspace, request_id=requests[1].id, **copy)


def figure_in(markup):
    text = html.unescape(re.sub(r"<[^>]*>", " ", NO_FIGURE.sub("", markup)))
    found = re.search(r"(?:^|\s)(\d[\d,]*)(?:\s|$)(?!days?|years?)", text)
    return found and int(found[1].replace(",", ""))


def rows_on(page):
    """None if it is no list."""
    if "table" in page.context and hasattr(page.context["table"], "rows"):
        return len(page.context["table"].rows)
    return page.context.get("matching")


def view_at(url):
    return resolve(re.sub("^/w/[^/]+", "", urlsplit(url).path)).view_name


def test_every_figure_and_bar_opens_that_many_rows(scene):
    a_busy_week(scene)
    client, home = scene.client(), scene.url("overview:index")
    to_visit, visits, figures = [home], Counter(), set()
    for url in to_visit:
        page = client.get(url)
        if page.status_code != 200 or page.streaming or "html" not in page["Content-Type"]:
            continue
        for href, markup in LINK.findall(page.text):
            target = urljoin(url, html.unescape(href))
            if not target.startswith(home) or "export=" in target or "sort=" in target:
                continue
            if (figure := figure_in(markup)) is not None and "font-monospace" not in markup:
                figures.add((view_at(url), target, figure))
            if target not in to_visit and visits[view_at(target)] < VISITS_TO_A_VIEW:
                visits[view_at(target)] += 1
                to_visit.append(target)

    rows = {target: rows_on(client.get(target)) for target in {target for _, target, _ in figures}}
    is_list = {target for target, count in rows.items() if count is not None}
    assert [(url, figure, rows[url]) for _, url, figure in figures if url in is_list and rows[url] != figure] == []
    assert {(source, view_at(target)) for source, target, figure in figures if figure and target in is_list} >= {
        *(("overview:index", name) for name in ("review:index", "review:stale", "retention:decisions")),
        *(("overview:index", name) for name in ("records:index", "requests:open")),
        ("customers:detail", "records:index"),
        ("connectors:index", "requests:index"),
        ("quarantine:detail", "review:index"),
    }


def test_the_bars_of_a_day_add_up_to_its_writes(scene, monkeypatch):
    a_busy_week(scene)

    def today():
        return {
            each.name: (each.values[-1], any(each.links[-1:])) for each in charts.writes_chart(scene.workspace).series
        }

    unlinked = {"Duplicate": (1, False), "Refused": (1, False)}
    assert today() == {"Accepted": (8, True), "Sent to review": (5, True), "Deleted since": (1, False)} | unlinked
    monkeypatch.setattr(charts, "COUNTED_WRITES", 5)
    assert today() == {"Accepted": (9, False), "Sent to review": (5, False), "Deleted since": (0, False)} | unlinked


@pytest.mark.parametrize("address", ["/records/", "/retention/decisions/"])
def test_an_export_says_that_a_record_is_quarantined(scene, address):
    scene.write(source_system="feed"), scene.write()
    add_policy(scene, max_age_days=0, action="review")
    swept(scene)
    open_quarantine(Criteria(source_system="feed"), actor=scene.operator)
    exported = scene.client().get(address, {"export": "csv"}).getvalue().decode("utf-8-sig")
    assert {row["Status"] for row in csv.DictReader(io.StringIO(exported))} == {"active", "active, quarantined"}
