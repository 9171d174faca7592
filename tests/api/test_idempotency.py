"""A repeat under the same `Idempotency-Key` gets the first outcome, and changes nothing."""

import pytest

from records.errors import Conflict
from records.models import AuditEvent, Customer, IdempotentReply, Record, Token
from records.writing.in_runs import InRuns
from tests.api.caller import Caller, at_once, record
from tests.api.routes import operations
from tests.erasing import erase, uncompacted  # noqa: F401

STEP = {"category": "task_state", "key": "step"}


def twice(caller, path, body=None):
    """The reply, once a repeat has got the same one and left no audit event."""
    headers = {"Idempotency-Key": f"key for {path}"}
    first = caller.send("POST", path, body, headers)
    events = AuditEvent.objects.count()
    repeat = caller.send("POST", path, body, headers)
    assert first.status_code < 300, first.content
    assert (repeat.status_code, repeat.json()) == (first.status_code, first.json())
    assert ("Idempotent-Replayed" in first, repeat["Idempotent-Replayed"]) == (False, "true")
    assert AuditEvent.objects.count() == events
    return first.json()


def test_each_change_can_be_repeated(api):
    agent, operator, source = api.agent, api.operator, {"system": "crm", "ref": "row-1"}
    note = twice(agent, "/records", record(case="t-1"))
    twice(operator, "/records", record(authority="staff"))
    twice(agent, "/records/batch", {"records": [record(), {"text": 7}, record(category="fact")]})
    corrected = twice(agent, f"/records/{note['id']}/correct", {"text": "Right", "authority": "tool"})
    twice(agent, f"/records/{corrected['id']}/forget")
    twice(operator, f"/records/{corrected['id']}/restore")
    twice(agent, "/cases/close", {"customer": "C-1", "case": "t-1"})
    twice(agent, "/cases/reopen", {"customer": "C-1", "case": "t-1"})
    twice(operator, f"/records/{corrected['id']}/forget")
    twice(operator, f"/records/{agent.write(category='fact')['id']}/approve", {"text": "Edited"})
    twice(operator, f"/records/{agent.write(category='fact')['id']}/reject")
    kept, dropped = (api.source.write(authority="system", source=source | {"version": "1"}) for _ in range(2))
    twice(api.source, "/sources/publish", source | {"version": "2"})
    twice(operator, f"/records/{kept['id']}/confirm")
    twice(operator, f"/records/{dropped['id']}/let-go")
    twice(api.source, "/sources/withdraw", source)
    issued = twice(agent, "/tokens", {"customer": "C-1"})
    Caller(issued["token"]).recall()
    assert issued["token"][4:] not in str([*IdempotentReply.objects.values(), *Token.objects.values()])
    twice(agent, f"/tokens/{issued['id']}/revoke")


def test_every_post_that_changes_something_takes_the_header():
    without = {
        name
        for name, described in operations().items()
        if name.startswith("POST")
        and "Idempotency-Key" not in [each["name"] for each in described.get("parameters", ())]
    }
    assert {name for name in without if not name.endswith(("preview", "/find"))} == {"POST /recall", "POST /profile"}


def test_a_late_repeat_does_not_undo_a_newer_write(api):
    first = record(**STEP, value=1)
    written = api.agent.post("/records", first, 201, idempotency_key="a")
    api.agent.write(**STEP, value=2)
    assert api.agent.post("/records", dict(reversed(first.items())), 201, idempotency_key="a") == written
    assert [each["value"] for each in api.agent.recall()] == [2]


def test_another_body_or_route_under_the_same_key_is_a_conflict(api):
    one, other = (api.agent.write()["id"] for _ in range(2))
    api.agent.post(f"/records/{one}/forget", idempotency_key="a")
    for path, body in ((f"/records/{other}/forget", None), ("/records", record())):
        assert api.agent.post(path, body, 409, idempotency_key="a")["code"] == "idempotency_key_reused"
    assert len(api.agent.recall()) == 1


def test_a_key_belongs_to_its_credential(api):
    for caller in (api.agent, api.key("agent"), api.agent.token(), api.agent.token()):
        caller.post("/records", record(), 201, idempotency_key="a")
    assert Record.objects.count() == 4


def test_a_refusal_does_not_use_up_the_key(api):
    api.agent.post("/records", record(category="summary"), 422, idempotency_key="a")
    api.agent.post("/records", record(), 201, idempotency_key="a")


def test_a_write_that_is_refused_half_way_leaves_nothing(api, monkeypatch):
    def lose_the_race_for_the_runs_arm(_):
        assert Customer.objects.exists()
        raise Conflict("This run keeps its arm.", code="other_arm")

    monkeypatch.setattr(InRuns, "note", lose_the_race_for_the_runs_arm)
    assert api.agent.expect(409, "POST", "/records", record(), {"Idempotency-Key": "1"})["code"] == "other_arm"
    assert (Record.objects.count(), Customer.objects.count()) == (0, 0)


def test_a_repeated_batch_reports_the_same_refusals(api):
    api.operator.put("/fields/status", {"schema": {}, "consequence": "owned"})
    batch = {"records": [record(key="status", value="sent"), record()]}
    first = api.agent.post("/records/batch", batch, idempotency_key="a")["results"]
    api.operator.delete("/fields/status")
    again = api.agent.post("/records/batch", batch, idempotency_key="a")["results"]
    assert (again[0]["status"], again[0]["code"], again[1]) == (422, "owned_field", first[1])
    assert Record.objects.count() == 1


def test_a_repeat_does_not_bring_back_a_deleted_record(api):
    body = record(authority="staff")
    written = api.operator.post("/records", body, 201, idempotency_key="a")
    api.operator.post(f"/records/{written['id']}/forget")
    assert api.operator.post("/records", body, 201, idempotency_key="a")["id"] == written["id"]
    assert not Record.objects.exists()


@pytest.mark.usefixtures("uncompacted")
def test_what_is_stored_has_no_content_and_goes_with_the_customer(api, cast):
    body = record("private-id", text="private", key="private", source={"system": "private", "ref": "private"})
    api.agent.post("/records", body, 201, idempotency_key="private")
    api.agent.post("/records/batch", {"records": [body, body | {"private": 1}]}, idempotency_key="private-2")
    assert IdempotentReply.objects.count() == 2
    assert "private" not in str(list(IdempotentReply.objects.values()))
    erase(cast, "private-id")
    assert not IdempotentReply.objects.exists()
    api.agent.post("/records", body, 410, idempotency_key="private")


@pytest.mark.django_db(transaction=True)
def test_parallel_repeats_make_one_change(api):
    agent, headers = api.agent, {"Idempotency-Key": "a"}
    for path, body in (("/tokens", {"customer": "C-1"}), ("/records", record(**STEP, value=1, if_absent=True))):
        headers["Idempotency-Key"] = path
        responses = at_once(*[lambda: agent.send("POST", path, body, headers)] * 6)  # noqa: B023
        assert {(each.status_code, each.content) for each in responses} == {(201, responses[0].content)}
        assert sum("Idempotent-Replayed" in each for each in responses) == 5
    assert (Token.objects.count(), Record.objects.count()) == (1, 1)


def test_a_repeat_gets_the_same_customer_link(api):
    api.agent.write("C-1")
    assert "/my/" in twice(api.operator, "/customer-links", {"customer": "C-1"})["url"]


def test_a_repeat_that_is_bound_to_another_customer_is_another_request(api):
    unnamed = {name: part for name, part in record().items() if name != "customer"}
    for path, body in [("/records", unnamed), (f"/records/{api.agent.write()['id']}/forget", None)]:
        statuses = [
            api.agent.send("POST", path, body, {"Idempotency-Key": path, "Memory-Admin-Customer": each}).status_code
            for each in ("C-1", "C-1", "C-2")
        ]
        assert (statuses[0] == statuses[1] < 300, statuses[2]) == (True, 409)
