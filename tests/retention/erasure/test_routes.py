import json

import pytest
from django.test import Client

from retention.erasure import signing
from tests.cast import exists, fresh
from tests.erasing import EMAIL, describe, erase, verified


def test_a_request_from_opening_to_a_receipt_that_the_published_key_verifies(cast, api, run_jobs):
    record = cast.write()
    describe(cast)
    other = cast.write("C-2", text=f"Gift for {EMAIL.upper()}")
    doubtful = cast.write("C-2", text="Lives with Dilnoza Karimova")

    found = api.operator.post("/erasures/find", {"term": EMAIL})["results"]
    assert [(each["customer"], each["found_in"]) for each in found] == [("C-1", ["contact"]), ("C-2", ["records"])]
    body = {"customer": "C-1", "regime": "gdpr", "received_at": "2020-01-31"}
    opened = api.agent.post("/erasures", body, status=201)
    assert (opened["status"], opened["due_on"]) == ("received", "2020-02-29")
    route = f"/erasures/{opened['id']}"
    assert api.operator.post(f"{route}/verify")["status"] == "verified"
    preview = api.operator.get(f"{route}/preview")
    assert preview["counts"]["records"] == 1
    assert {each["id"]: each["doubts"] for each in preview["mentions"]} == {
        str(other.id): [],
        str(doubtful.id): ["name"],
    }
    assert api.operator.get(f"{route}/receipt", status=409)["code"] == "no_receipt"
    api.agent.post(f"{route}/approve", {"digest": preview["digest"]}, status=403)
    api.operator.post(f"{route}/approve", {"digest": preview["digest"], "redact": [str(doubtful.id)]}, status=202)
    run_jobs()

    assert api.agent.get(route)["status"] == "completed"
    assert not exists(record)
    assert (fresh(other).text, fresh(doubtful).text) == ("Gift for [redacted]", "Lives with [redacted]")
    key = Client().get("/api/v1/receipt-key").json()["public_key"]
    receipt = signing.verify(json.dumps(api.operator.get(f"{route}/receipt")).encode(), key)
    assert (receipt["counts"]["records"], receipt["counts"]["mentions"]) == (1, 2)
    assert [each["id"] for each in api.operator.get(f"/erasures?q={EMAIL}")["results"]] == [opened["id"]]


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
def test_a_bad_request_names_its_field_and_stores_nothing(cast, api, body, status, field):
    cast.write()
    assert api.operator.post("/erasures", {"regime": "gdpr"} | body, status=status)["field"] == field
    assert api.operator.get("/erasures")["results"] == []


def test_near_matches_and_ids_are_for_operators_only(cast, api):
    cast.write("C-2291")
    typo = {"customer": "C-2219", "regime": "ccpa"}
    assert api.operator.post("/erasures", typo, status=422)["near_matches"] == ["C-2291"]
    assert "C-2291" not in str(api.agent.post("/erasures", typo, status=422))
    for more in ({"insist": True}, {"identity_verified": True}):
        api.agent.post("/erasures", typo | more, status=403)
    api.agent.get(f"/erasures/{verified(cast, 'C-2291').id}", status=404)


def test_another_workspace_finds_no_request(cast, outsider, api):
    outsider.write()
    request = erase(outsider)
    for method, part in (("GET", ""), ("GET", "/preview"), ("GET", "/receipt"), ("POST", "/reinstate")):
        api.operator.expect(404, method, f"/erasures/{request.id}{part}")


def test_a_repeat_gets_the_first_request(cast, api):
    cast.write()
    body = {"customer": "C-1", "regime": "pdpl"}
    first, again = (api.operator.post("/erasures", body, 201, idempotency_key="one") for _ in range(2))
    assert first == again
    assert api.operator.post(f"/erasures/{first['id']}/extend")["due_on"] > first["due_on"]
    rejected = api.operator.post(f"/erasures/{first['id']}/reject", {"reason": "Not them"})
    assert (rejected["status"], rejected["rejection_reason"]) == ("rejected", "Not them")


def test_releasing_a_hold_finishes_the_erasure_that_it_blocked(cast, api, run_jobs):
    record = cast.write()
    api.operator.post("/holds", {"reason": "Dispute"}, status=400)
    api.operator.post("/holds", {"customer": "C-9", "reason": "Dispute"}, status=404)
    api.agent.post("/holds", {"customer": "C-1", "reason": "Dispute"}, status=403)
    hold = api.operator.post("/holds", {"record": str(record.id), "reason": "Dispute"}, status=201)
    assert api.operator.get("/holds?customer=C-1&released=false")["results"] == [hold]
    request = erase(cast)
    assert (request.status, exists(record)) == ("held", True)

    assert api.operator.post(f"/holds/{hold['id']}/release")["released_at"]
    run_jobs()
    assert api.operator.get(f"/erasures/{request.id}")["status"] == "completed"
    assert not exists(record)
    assert api.operator.get(f"/erasures/{request.id}/receipt")["counts"]["records"] == 1
    assert api.operator.get("/holds?released=false")["results"] == []
