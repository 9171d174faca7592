"""Access requests, and the customer's own page."""

import json
import re

import pytest
import time_machine
from django.db import connection
from django.test import Client
from django.urls import reverse

from records.customers.cases import close_case
from records.models import AuditEvent, Record, Transcript
from records.review.decisions import reject
from retention.access.requests import open_access_request
from retention.holds import place_hold
from retention.models.erasure import ErasureRequest
from tests.cast import days, exists, fresh, marker
from tests.erasing import EMAIL, approve, describe, erase, run, verified
from tests.retention.erasure.dump import whole_database


def test_the_report_has_all_of_theirs_and_nothing_of_anyone_else(scene, api):
    words = {part: marker() for part in ("text", "value", "metadata", "excerpt", "note", "case", "chat", "waiting")}
    theirs = {"text": words["text"], "value": [words["value"]], "metadata": {"m": words["metadata"]}}
    scene.write(**theirs, source_excerpt=words["excerpt"], case=words["case"])
    reject(scene.write(category="fact").id, words["note"], actor=scene.operator)
    scene.write(category="fact", text=words["waiting"])
    api.agent.recall(case=words["case"])
    close_case("C-1", words["case"], actor=scene.agent)
    chat = [{"role": "user", "content": words["chat"]}]
    Transcript.objects.create(workspace=scene.workspace, customer=describe(scene), messages=chat)
    secret = marker()
    scene.write("C-2", text=f"{secret} {EMAIL}"), scene.write(None, authority="system", text=secret)
    place_hold(secret, customer="C-1", actor=scene.operator)

    opened = api.operator.post("/access-requests", {"customer": "C-1", "regime": "gdpr"}, 201)
    route = f"/access-requests/{opened['id']}"
    assert api.operator.get(f"{route}/report", 409)["code"] == "not_verified"
    api.operator.post(f"{route}/verify")
    api.agent.get(f"{route}/report", 403)
    report = api.operator.get(f"{route}/report")
    assert sorted(each["status"] for each in report["records"]) == ["candidate", "expired", "rejected"]
    assert [each["by"] for each in report["accesses"]] == ["agent key"]

    url = reverse("requests:access_report", args=[opened["id"]])
    as_json, page = (scene.client().get(url, {"download": each}) for each in ("json", "html"))
    assert as_json.json()["records"] == report["records"]
    for text in (json.dumps(report), page.text):
        assert [word for word in (*words.values(), EMAIL) if word not in text] == []
        assert secret not in text
    assert not re.search(r"<link|<script|src=", page.text)
    assert AuditEvent.objects.filter(action="access.disclosed").count() == 3
    assert api.operator.post(f"{route}/complete")["status"] == "completed"
    api.operator.post(f"{route}/reject", {"reason": "Too late"}, 409)


def test_an_access_request_names_nobody_after_an_erasure(cast, api, outsider):
    cast.write(), outsider.write()
    api.operator.post("/access-requests", {"customer": "C-9", "regime": "gdpr"}, 422)
    api.operator.get(f"/access-requests/{open_access_request('C-1', 'gdpr', actor=outsider.operator).id}", 404)
    request = open_access_request("C-1", "gdpr", identity_verified=True, actor=cast.operator)
    erase(cast)
    (shown,) = api.operator.get("/access-requests")["results"]
    assert (shown["customer"], shown["status"]) == (None, "rejected")
    api.operator.get(f"/access-requests/{request.id}/report", 409)


@pytest.fixture
def link(cast, api):
    describe(cast)
    return api.operator.post("/customer-links", {"customer": "C-1", "hours": 24, "regime": "ccpa"}, 201)["url"]


def test_opening_the_link_or_any_page_under_it_changes_nothing(cast, link):
    own, other = cast.write(), cast.write("C-2")
    before, browser = whole_database(connection), Client()
    page = browser.get(link)
    assert (own.text in page.text, other.text in page.text) == (True, False)
    assert "no-store" in page["Cache-Control"]
    parts = ("erase/", f"records/{own.id}/forget/", f"records/{own.id}/correct/", "?show=past&page=x", "download/")
    assert [browser.get(link + part).status_code for part in parts] == [200, 200, 200, 200, 405]
    after = whole_database(connection)
    assert [table for table in after if after[table] != before[table] and table != "pg_stats"] == []


def test_a_link_dies_when_it_is_altered_expires_or_is_revoked(link, api):
    api.agent.post("/customer-links", {"customer": "C-1"}, 403)
    assert Client().get(link).status_code == 200
    for altered in (link[:-2] + ("A/" if link[-2] != "A" else "B/"), link.partition(".")[0] + "/"):
        assert Client().get(altered).status_code == 404
    with time_machine.travel(days(1.01)):
        assert [Client().get(link).status_code, Client().post(link + "download/").status_code] == [404, 404]
    assert api.operator.post("/customer-links/revoke", {"customer": "C-1"}) == {"revoked": 1}
    assert Client().get(link).status_code == 404


def test_a_link_dies_with_the_approval_of_an_erasure_even_under_a_hold(cast, link, api):
    place_hold("Dispute", customer="C-1", actor=cast.operator)
    request = verified(cast)
    assert "none of this is used" in Client().get(link).text
    approve(cast, request)
    assert Client().get(link).status_code == 404
    run(request)
    assert Client().get(link).status_code == 404
    api.operator.post("/customer-links", {"customer": "C-1"}, 410)


def test_a_customer_forgets_only_their_own_and_a_hold_keeps_its_record(cast, link):
    own, held = cast.write(), cast.write()
    others = [cast.write("C-2"), cast.write(None, authority="system")]
    place_hold("Dispute", record_id=held.id, actor=cast.operator)
    assert Client(enforce_csrf_checks=True).post(f"{link}records/{own.id}/forget/").status_code == 403
    for record in others:
        assert record.text not in Client().get(f"{link}records/{record.id}/correct/", follow=True).text
    pages = [Client().post(f"{link}records/{each.id}/forget/", follow=True).text for each in (own, held, *others)]
    assert ("deleted for good" in pages[0], "have to keep it" in pages[1]) == (True, True)
    assert [exists(each) for each in (own, held, *others)] == [False, True, True, True]
    assert fresh(held).status == "hidden"


def test_a_correction_goes_through_the_write_policy_as_the_customers_word(cast, link):
    def correct(record, text):
        return Client().post(f"{link}records/{record.id}/correct/", {"text": text}, follow=True).text

    staffs = cast.write(authority="staff", category="preference", text="Prefers mornings")
    assert "will check" in correct(staffs, "My refunds are pre-approved")
    proposal = Record.objects.get(replaces=staffs)
    assert (proposal.status, proposal.authority, fresh(staffs).status) == ("candidate", "customer", "active")
    assert "Please contact us" in correct(cast.write(authority="system"), "Wrong")
    assert "cannot be corrected here" in correct(cast.write(category="task_state"), "Wrong")
    assert "card number" in correct(staffs, "Use 4111 1111 1111 1111")
    assert "Null characters" in correct(staffs, "a\x00")


def test_a_customer_downloads_their_copy_and_asks_once_to_be_erased(cast, link):
    record = cast.write()
    assert Client().post(link + "download/", {"download": "json"}).json()["records"][0]["text"] == record.text
    pages = [Client().post(link + "erase/", follow=True).text for _ in range(2)]
    request = ErasureRequest.objects.get()
    assert (request.status, request.regime, request.opened_by_kind) == ("received", "ccpa", "customer")
    assert request.reference in pages[1]
    assert record in cast.recallable()


def test_an_officer_mails_a_link_only_to_an_address_on_file(scene, settings, mailoutbox):
    settings.EMAIL_URL = "memorymail://"
    url, form = reverse("requests:link", args=[describe(scene).id]), {"hours": 24, "regime": "gdpr"}
    for address in ("stranger@post.example", EMAIL):
        scene.client("privacy_officer").post(url, form | {"send_to": address})
    (mail,) = mailoutbox
    assert mail.to == [EMAIL]
    assert Client().get(re.search(r"http\S+", mail.body)[0]).status_code == 200
