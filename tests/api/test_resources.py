"""Customers, fields, cases, sources and the audit log."""

from records.models import AuditEvent
from tests.api.caller import ids


def test_describing_a_customer_keeps_other_parts_and_shows_them_only_to_operators(api):
    api.source.put("/customers", {"customer": " C-1 ", "name": "Дилноза", "emails": ["d@post.example"]})
    reply = api.agent.put("/customers", {"customer": "C-1", "phones": ["+44 20 7946 0958"]})
    assert reply == {"id": reply["id"], "customer": "C-1", "phones": ["+44 20 7946 0958"]}
    api.agent.write("C-11")
    for query in ("customer=C-1", "q=Dilnoza", "q=d@post.example", "q=020%207946%200958"):
        (found,) = api.operator.get(f"/customers?{query}")["results"]
        assert (found["id"], found["name"], found["emails"]) == (reply["id"], "Дилноза", ["d@post.example"])
    assert api.agent.put("/customers", {"customer": "C-1", "emails": ["nobody"]}, 400)["field"] == "emails"


def test_the_reply_says_whether_a_fields_migration_ran(api):
    api.operator.put("/fields/size", {"schema": {"type": "object"}, "consequence": "low"})
    patch = [{"op": "add", "path": "/unit", "value": "cm"}]
    changed = {"schema": {"required": ["unit"]}, "consequence": "low", "migration": patch}
    assert [api.operator.put("/fields/size", changed).get("migration_ran") for _ in range(2)] == [True, False]


def test_a_field_is_declared_read_and_removed(api):
    declaration = {"schema": {"enum": ["en", "tg"]}, "consequence": "low", "confirm_after_days": 30}
    declaration |= {"confirm_each_case": True, "sensitive": ["ethnicity"]}
    declared = api.operator.put("/fields/prefs/язык", declaration)
    assert declared == declaration | {"key": "prefs/язык", "schema_version": 1, "description": None, "owner": None}
    assert api.operator.put("/fields/prefs/язык", declaration) == declared
    assert api.agent.get("/fields/prefs/язык") == declared
    assert api.source.get("/fields") == {"results": [declared], "next": None}
    assert api.agent.write(key="prefs/язык", value="fr", status=400)["code"] == "schema_mismatch"
    api.operator.delete("/fields/prefs/язык")
    api.agent.get("/fields/prefs/язык", 404)
    api.agent.write(key="prefs/язык", value="fr")


def test_a_closed_case_takes_no_writes_until_it_is_reopened(api):
    case = {"customer": "C-1", "case": "t-1"}
    api.agent.write(**case)
    assert api.agent.post("/cases/close", case) == {"ended": 1}
    assert api.agent.post("/cases/close", case) == {"ended": 0}
    assert api.agent.write(**case, status=409)["code"] == "case_closed"
    api.agent.post("/cases/reopen", case)
    later = api.agent.write(**case)
    assert ids(api.agent.recall(**case)) == {later["id"]}


def test_a_source_key_withdraws_only_its_own_systems(api):
    crm, row = api.key("source", systems=["crm"]), {"system": "crm", "ref": "row-1"}
    crm.write(authority="system", source=row)
    other = api.source.write(authority="system", source={"system": "billing", "ref": "row-1"})
    for verb in ("publish", "withdraw"):
        refusal = crm.post(f"/sources/{verb}", {"system": "billing", "ref": "row-1", "version": "2"}, 403)
        assert refusal["code"] == "system_not_allowed"
    assert len(api.agent.recall()) == 2
    assert crm.post("/sources/withdraw", row)["deleted"] == 1
    assert ids(api.agent.recall()) == {other["id"]}


def test_the_audit_log_lists_by_record_and_shows_a_changed_event(api):
    candidate = api.agent.write("C-private", category="fact", text="Private words")
    api.agent.write("C-2")
    api.operator.post(f"/records/{candidate['id']}/reject", {"reason": "Private reason"})
    (customer,) = api.operator.get("/customers?customer=C-private")["results"]
    for query in (f"record_id={candidate['id']}", f"customer_id={customer['id']}"):
        events = api.operator.get(f"/audit?{query}")["results"]
        assert [event["action"] for event in events] == ["record.rejected", "record.written"]
    assert b"rivate" not in api.operator.send("GET", "/audit").content

    first = api.operator.get("/audit?limit=2")
    second = api.operator.get("/audit?" + first["next"].partition("?")[2])
    total = AuditEvent.objects.count()
    assert [event["sequence"] for event in first["results"] + second["results"]] == [total - n for n in range(4)]

    assert api.operator.get("/audit/verify") == {"ok": True, "verified": total, "broken_at": None, "gaps": []}
    AuditEvent.objects.filter(sequence=2).update(action="record.approved")
    assert api.operator.get("/audit/verify") == {"ok": False, "verified": 1, "broken_at": 2, "gaps": []}
