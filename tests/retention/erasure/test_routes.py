import json

import pytest
from django.test import Client

from retention.rules import signing
from tests.cast import exists, fresh
from tests.erasing import EMAIL, describe, erase, verified


@pytest.fixture
def call(cast):
    def call(method, route, body=None, *, actor=None, expect=200, **headers):
        headers["Authorization"] = f"Bearer {cast.secrets[(actor or cast.operator).id]}"
        sent = json.dumps(body) if body is not None else ""
        reply = Client().generic(method, f"/api/v1/{route}", sent, "application/json", headers=headers)
        assert reply.status_code == expect, reply.content
        return reply.json()

    return call


def test_a_request_from_opening_to_a_receipt_that_the_published_key_verifies(cast, call, run_jobs):
    record = cast.write()
    describe(cast)
    other = cast.write("C-2", text=f"Gift for {EMAIL.upper()}")
    doubtful = cast.write("C-2", text="Lives with Dilnoza Karimova")

    found = call("POST", "erasures/find", {"term": EMAIL})["results"]
    assert [(each["customer"], each["found_in"]) for each in found] == [("C-1", ["contact"]), ("C-2", ["records"])]
    body = {"customer": "C-1", "regime": "gdpr", "received_at": "2020-01-31"}
    opened = call("POST", "erasures", body, actor=cast.agent, expect=201)
    assert (opened["status"], opened["due_on"]) == ("received", "2020-02-29")
    route = f"erasures/{opened['id']}"
    assert call("POST", f"{route}/verify")["status"] == "verified"
    preview = call("GET", f"{route}/preview")
    assert preview["counts"]["records"] == 1
    assert {each["id"]: each["doubts"] for each in preview["mentions"]} == {
        str(other.id): [],
        str(doubtful.id): ["name"],
    }
    assert call("GET", f"{route}/receipt", expect=409)["code"] == "no_receipt"
    call("POST", f"{route}/approve", {"digest": preview["digest"]}, actor=cast.agent, expect=403)
    call("POST", f"{route}/approve", {"digest": preview["digest"], "redact": [str(doubtful.id)]}, expect=202)
    run_jobs()

    assert call("GET", route, actor=cast.agent)["status"] == "completed"
    assert not exists(record)
    assert (fresh(other).text, fresh(doubtful).text) == ("Gift for [redacted]", "Lives with [redacted]")
    key = Client().get("/api/v1/receipt-key").json()["public_key"]
    receipt = signing.verify(json.dumps(call("GET", f"{route}/receipt")).encode(), key)
    assert (receipt["counts"]["records"], receipt["counts"]["mentions"]) == (1, 2)
    assert [each["id"] for each in call("GET", f"erasures?q={EMAIL}")["results"]] == [opened["id"]]


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        ({"customer": ""}, 400, "customer"),
        ({"customer": None}, 400, "customer"),
        ({"customers": []}, 400, "customers"),
        ({"customers": ["C-1", " "]}, 400, "customers"),
        ({"customer": "C-1", "customers": ["C-1"]}, 400, "customers"),
        ({"customer": "C-1", "regime": "hipaa"}, 400, "regime"),
        ({"customer": "C-1", "days": 5}, 400, "days"),
        ({"customer": "C-1", "regime": "custom"}, 400, "days"),
        ({"customer": "C-1", "received_at": "2999-01-01"}, 400, "received_at"),
        ({"customer": "C-1", "contacts": ["Dilnoza"]}, 400, "contacts"),
        ({"customer": "c-1"}, 422, "customer"),
    ],
)
def test_a_bad_request_names_its_field_and_stores_nothing(cast, call, body, status, field):
    cast.write()
    assert call("POST", "erasures", {"regime": "gdpr"} | body, expect=status)["field"] == field
    assert call("GET", "erasures")["results"] == []


def test_near_matches_and_ids_are_for_operators_only(cast, call):
    cast.write("C-2291")
    typo = {"customer": "C-2219", "regime": "ccpa"}
    assert call("POST", "erasures", typo, expect=422)["near_matches"] == ["C-2291"]
    assert "C-2291" not in str(call("POST", "erasures", typo, actor=cast.agent, expect=422))
    for more in ({"insist": True}, {"identity_verified": True}):
        call("POST", "erasures", typo | more, actor=cast.agent, expect=403)
    call("GET", f"erasures/{verified(cast, 'C-2291').id}", actor=cast.agent, expect=404)


def test_another_workspace_finds_no_request(cast, outsider, call):
    outsider.write()
    request = erase(outsider)
    for method, part in (("GET", ""), ("GET", "/preview"), ("GET", "/receipt"), ("POST", "/reinstate")):
        call(method, f"erasures/{request.id}{part}", expect=404)


def test_a_repeat_gets_the_first_request(cast, call):
    cast.write()
    body, key = {"customer": "C-1", "regime": "pdpl"}, {"Idempotency-Key": "one"}
    first, again = (call("POST", "erasures", body, expect=201, **key) for _ in range(2))
    assert first == again
    assert call("POST", f"erasures/{first['id']}/extend")["due_on"] > first["due_on"]
    rejected = call("POST", f"erasures/{first['id']}/reject", {"reason": "Not them"})
    assert (rejected["status"], rejected["rejection_reason"]) == ("rejected", "Not them")


def test_releasing_a_hold_finishes_the_erasure_that_it_blocked(cast, call, run_jobs):
    record = cast.write()
    call("POST", "holds", {"reason": "Dispute"}, expect=400)
    call("POST", "holds", {"customer": "C-9", "reason": "Dispute"}, expect=404)
    call("POST", "holds", {"customer": "C-1", "reason": "Dispute"}, actor=cast.agent, expect=403)
    hold = call("POST", "holds", {"record": str(record.id), "reason": "Dispute"}, expect=201)
    assert call("GET", "holds?customer=C-1&released=false")["results"] == [hold]
    request = erase(cast)
    assert (request.status, exists(record)) == ("held", True)

    assert call("POST", f"holds/{hold['id']}/release")["released_at"]
    run_jobs()
    assert call("GET", f"erasures/{request.id}")["status"] == "completed"
    assert not exists(record)
    assert call("GET", f"erasures/{request.id}/receipt")["counts"]["records"] == 1
    assert call("GET", "holds?released=false")["results"] == []
