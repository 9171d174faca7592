"""Writing, reading, deciding, correcting and forgetting records."""

import uuid
from urllib.parse import urlsplit

import pytest

from records.models import Access, Record
from tests.api.caller import ids, record
from tests.cast import days

FACT = {"category": "fact", "authority": "customer"}


def test_a_write_returns_what_was_sent_and_an_operator_reads_the_same(api):
    sent = record(
        "C-1",
        text="Звонить после 18:00",
        key="call",
        value={"after": "18:00"},
        metadata={"channel": "chat"},
        case="ticket-7",
        purpose="support",
        source={"system": "chat", "ref": "m-1", "version": "3", "excerpt": "после шести"},
        valid_from="2020-01-01T00:00:00Z",
        valid_until="2999-01-01T00:00:00Z",
        confidence=0.5,
    )
    response = api.agent.send("POST", "/records", sent)
    assert response.status_code == 201
    assert "Звонить".encode() in response.content
    assert response["Cache-Control"] == "no-store"
    written = response.json()
    assert written | sent == written
    assert (written["status"], written["verified"], written["reasons"]) == ("active", False, [])
    stored = api.operator.get(f"/records/{written['id']}")
    assert stored | sent == stored


def test_a_duplicate_shows_nothing_of_the_record_that_was_there(api):
    first = api.operator.write(
        authority="staff", text="Has a SIDE gate", metadata={"by": "Ann"}, source={"system": "desk", "ref": "secret-7"}
    )
    again = api.agent.send("POST", "/records", record(text="has a side gate"))
    assert (again.status_code, again.json()["id"], again.json()["outcome"]) == (200, first["id"], "duplicate")
    assert not [word for word in (b"SIDE", b"Ann", b"secret-7", b"staff") if word in again.content]


def test_a_key_names_the_customer_and_null_means_shared(api):
    unnamed = {name: part for name, part in record().items() if name != "customer"}
    assert api.agent.post("/records", unnamed, 400)["field"] == "customer"
    shared = api.source.write(None, authority="system")
    assert ids(api.agent.recall("anyone")) == {shared["id"]}


def test_times_without_an_offset_are_the_workspaces(api, workspace):
    workspace.time_zone = "Asia/Dushanbe"
    workspace.save()
    written = api.agent.write(valid_from="2020-03-01", valid_until="2999-03-01T09:30")
    assert (written["valid_from"], written["valid_until"]) == ("2020-02-29T19:00:00Z", "2999-03-01T04:30:00Z")


def test_a_batch_gives_each_record_its_own_outcome_in_order(api):
    note = record(text="Has a side gate")
    batch = [note, record(colour="red"), record(**FACT), note, 7, record(authority="staff"), record(category="summary")]
    results = api.agent.post("/records/batch", {"records": batch})["results"]
    assert [each.get("outcome") or each["code"] for each in results] == [
        *("accepted", "unknown_field", "review", "duplicate", "invalid"),
        *("authority_not_allowed", "summary_without_inputs"),
    ]
    assert [each["status"] for each in results] == ["active", 400, "candidate", "active", 400, 403, 422]
    assert {str(each) for each in Record.objects.values_list("id", flat=True)} == ids([results[0], results[2]])


def test_the_list_filters(api):
    gate = api.agent.write("C-1", text="Has a side gate", case="t-1")
    claim = api.agent.write("C-2", **FACT, key="tier", purpose="sales")
    shared = api.source.write(None, authority="system", source={"system": "crm", "ref": "r/1"})
    for query, expected in {
        "": [gate, claim, shared],
        "customer=&status=&category=&q=": [gate, claim, shared],
        "customer=C-1": [gate],
        "customer=c-1": [],
        "status=candidate": [claim],
        "category=fact&purpose=sales&key=tier": [claim],
        "q=GATE&case=t-1": [gate],
        "shared=true": [shared],
        "shared=false&verified=false&quarantined=false": [gate, claim],
        "source_system=crm&source_ref=r%2F1&authority=system": [shared],
        "created_until=2020-01-01": [],
        "created_from=2020-01-01": [gate, claim, shared],
    }.items():
        assert ids(api.operator.get(f"/records?{query}")["results"]) == ids(expected), query


def test_paging_sees_each_record_once_while_others_come_and_go(api, django_assert_max_num_queries):
    written = api.agent.post("/records/batch", {"records": [record() for _ in range(25)]})["results"]
    seen, following = [], "/api/v1/records?limit=10"
    while following:
        path = "/records?" + urlsplit(following).query
        with django_assert_max_num_queries(15):  # three are for the read log
            page = api.operator.get(path)
        seen += [each["id"] for each in page["results"]]
        following = page["next"]
        api.agent.write()
        api.operator.post(f"/records/{seen[-1]}/forget")
    assert sorted(seen) == sorted(ids(written))


def test_an_agents_read_by_id_is_logged_and_has_no_excerpt(api):
    note = api.agent.write(source={"system": "chat", "ref": "m-1", "excerpt": "their very words"})
    api.operator.get(f"/records/{note['id']}")
    assert not Access.objects.exists()
    shown = api.reader.get(f"/records/{note['id']}")
    assert (shown["text"], shown["source"]) == (note["text"], {"system": "chat", "ref": "m-1", "version": None})
    assert Access.objects.get().record_ids == uuid.UUID(note["id"]).hex


def test_approval_with_an_edit_accepts_a_new_record(api):
    candidate = api.agent.write(**FACT, text="Lives in Khujnad")
    assert [reason["code"] for reason in candidate["reasons"]] == ["policy_review"]
    approved = api.operator.post(f"/records/{candidate['id']}/approve", {"text": "Lives in Khujand"})
    assert (approved["status"], approved["verified"], approved["authority"]) == ("active", True, "customer")
    assert [each["text"] for each in api.agent.recall()] == ["Lives in Khujand"]
    assert api.reviewer.post(f"/records/{candidate['id']}/reject", status=409)["code"] == "already_decided"


def test_a_rejection_keeps_its_reason_from_the_writer(api):
    candidate = api.agent.write(**FACT)
    rejected = api.operator.post(f"/records/{candidate['id']}/reject", {"reason": "Looks like fraud"})
    assert (rejected["status"], rejected["note"]) == ("rejected", "Looks like fraud")
    assert b"fraud" not in api.agent.send("GET", f"/records/{candidate['id']}").content


def test_an_operator_does_not_approve_their_own_write_when_there_is_another(api):
    own = api.operator.write(category="fact", authority="staff")
    other = api.reviewer
    assert api.operator.post(f"/records/{own['id']}/approve", status=403)["code"] == "own_write"
    assert other.post(f"/records/{own['id']}/approve")["verified"]


def test_a_correction_keeps_what_it_does_not_name(api):
    old = api.agent.write(case="t-1", metadata={"a": 1}, valid_until=days(5))
    path = f"/records/{old['id']}/correct"
    assert api.operator.post(path, {"text": "Right", "customer": "C-2"}, 400)["code"] == "unknown_field"
    assert api.operator.post(path, {"reason": "Nothing else"}, 400)["field"] == "text"
    new = api.operator.post(path, {"text": "Right", "reason": "Misheard"}, 201)
    kept = ("customer", "case", "metadata", "valid_until")
    assert [new[part] for part in kept] == [old[part] for part in kept]
    assert (new["authority"], new["verified"], new["replaces"]) == ("staff", True, old["id"])
    assert api.operator.get(f"/records/{old['id']}")["superseded_by"] == "correction"
    assert api.operator.post(path, {"text": "Again"}, 409)["code"] == "not_current"
    assert api.operator.post(f"/records/{new['id']}/correct", {"valid_until": None}, 201)["valid_until"] is None


def test_an_agents_correction_returns_only_what_it_sent(api):
    ahead = api.operator.write(authority="staff", text="Moves to Rudaki Avenue", valid_from=days(30))
    response = api.agent.send("POST", f"/records/{ahead['id']}/correct", {"valid_until": days(60)})
    assert (response.status_code, response.json()["status"], response.json()["authority"]) == (
        201,
        "candidate",
        "model",
    )
    assert b"Rudaki" not in response.content


def test_an_agent_hides_and_an_operator_restores_or_deletes(api):
    note = api.agent.write()
    summary = api.agent.write(category="summary", authority="model", derived_from=[note["id"]])
    path = f"/records/{note['id']}"
    hidden = api.agent.post(f"{path}/forget")
    assert hidden == {"deleted": 0, "hidden": 2, "held": 0, "delete_after": api.operator.get(path)["delete_after"]}
    assert api.agent.recall() == []
    assert api.operator.post(f"{path}/restore") == {"restored": 2}
    assert ids(api.agent.recall()) == ids([note, summary])
    assert api.operator.post(f"{path}/forget") == {"deleted": 2, "hidden": 0, "held": 0, "delete_after": None}
    api.operator.get(path, 404)
    api.operator.get(f"/records/{summary['id']}", 404)


@pytest.mark.parametrize(("verb", "status"), [("confirm", "active"), ("let-go", "expired")])
def test_a_stale_record_is_confirmed_or_let_go(api, verb, status):
    source = {"system": "crm", "ref": "terms"}
    term = api.source.write(authority="system", source=source | {"version": "1"})
    api.operator.post(f"/records/{term['id']}/{verb}", status=409)
    api.source.post("/sources/publish", source | {"version": "2"})
    assert api.operator.post(f"/records/{term['id']}/{verb}")["status"] == status
    assert bool(api.agent.recall()) == (status == "active")
