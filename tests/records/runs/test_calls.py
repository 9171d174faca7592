"""Naming a run, its arm, and its trace."""

import re
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.db.models import Sum
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from records.errors import Forbidden, Invalid
from records.models import AuditEvent, Customer, Run, Workspace
from records.runs.lookup import latest_that_got, runs_that_got
from records.runs.share import set_share
from records.runs.trace import trace_of
from records.tracing import is_drawn_for_baseline
from tests.api.caller import record
from tests.cast import marker
from tests.mcp.test_tools import Model


def listed(caller, query=""):
    return caller.get(f"/runs?{query}")["results"]


def test_a_trace_has_each_call_in_order_and_outlasts_its_records(api, cast):
    gate, dog = (api.agent.write(text=text)["id"] for text in ("Has a side gate", "Has a dog"))
    run = {"customer": "C-1", "run": "chat-1"}
    api.agent.post("/profile", run)
    api.agent.post("/recall", run | {"query": "dog", "newer": False, "limit": 1})
    api.agent.get(f"/records/{gate}?run=chat-1")
    cat = api.agent.write(text="Has a cat", run="chat-1", related=True)["id"]
    api.agent.post(f"/records/{dog}/outdate", {"by": cat, "run": "chat-1"})
    cats = api.agent.post(f"/records/{cat}/correct", {"text": "Has cats", "authority": "tool", "run": "chat-1"}, 201)
    batch = {"run": "chat-1", "records": [record(category="fact"), record(run="chat-2"), record(text="Has cats")]}
    fact, other, _ = (each["id"] for each in api.agent.post("/records/batch", batch)["results"])
    api.agent.post(f"/records/{gate}/forget", {"run": "chat-1"})
    api.operator.post(f"/records/{gate}/forget")

    steps = trace_of(Run.objects.get(name="chat-1"), cast.operator)
    assert [(step.way, [(str(e.record_id), e.outcome) for e in step.entries]) for step in steps] == [
        ("profile", []),
        ("recall", [(dog, "")]),
        ("get", [(gate, "")]),
        ("write", [(cat, "accepted")]),
        ("related", [(dog, ""), (gate, "")]),
        ("outdate", [(dog, "accepted")]),
        ("correct", [(cats["id"], "accepted")]),
        ("write", [(fact, "review"), (cats["id"], "duplicate")]),
        ("forget", [(gate, "")]),
    ]
    assert [each.record and each.record.status for each in steps[4].entries] == ["superseded", None]
    assert {each["run"]: (each["got"], each["wrote"]) for each in listed(api.agent, "customer=C-1")} == {
        "chat-1": ([dog, gate], [cat, cats["id"], fact]),
        "chat-2": ([], [other]),
    }


def test_a_token_labels_every_call_and_cannot_name_another_run(api):
    issued = api.agent.post("/tokens", {"customer": "C-1", "run": "chat-1", "baseline": True}, 201)
    assert (issued["run"], issued["baseline"]) == ("chat-1", True)
    token = api.agent.token("C-1", run="chat-1")
    written = token.write()["id"]
    Model(token)("search_memory")
    for path, body in (("/recall", {}), ("/records", record()), ("/runs/outcome", {"outcome": "success"})):
        assert token.post(path, body | {"run": "chat-2"}, 403)["code"] == "run_not_allowed"
    assert token.post("/recall", {"baseline": False}, 409)["code"] == "other_arm"
    api.agent.recall(run="chat-3")
    assert [(each["run"], each["got"], each["wrote"]) for each in listed(token)] == [("chat-1", [written], [written])]


def test_a_run_belongs_to_one_customer_and_is_found_only_within_reach(api, outsider):
    api.agent.write(purpose="fraud"), api.agent.write("C-2")
    api.agent.recall(run="same", purpose="fraud"), api.agent.recall("C-2", run="same")
    assert [each["customer"] for each in listed(api.agent, "run=same")] == ["C-2", "C-1"]
    assert [each["customer"] for each in listed(api.agent.token("C-2"))] == ["C-2"]
    assert [each["customer"] for each in listed(api.key("reader", purposes=["support"]))] == ["C-2"]
    assert listed(type(api)(outsider).operator) == []
    api.agent.token("C-2").get("/runs?customer=C-1", 403)
    assert api.agent.write(None, 400, run="same")["field"] == "run"


def test_a_refused_call_starts_no_run_and_one_without_a_run_costs_no_query(api):
    api.agent.post("/recall", {"customer": "C-1", "run": "a", "since": "2030-01-02", "until": "2030-01-01"}, 400)
    api.agent.write(category="preference", run="b", status=422)
    assert api.agent.post("/recall", {"customer": "C-1", "baseline": True}, 400)["field"] == "baseline"
    assert not Run.objects.exists()
    assert not Customer.objects.exists()
    token = api.agent.token()
    with CaptureQueriesContext(connection) as queries:
        token.get(f"/records/{token.write(related=True)['id']}")
        assert token.post("/recall")["baseline"] is token.post("/profile")["baseline"] is False
    assert len(queries) > 5
    assert not [each for each in queries if re.search(r'(FROM|INTO) "?records_run', each["sql"])]


@pytest.mark.parametrize("share", [0, 0.02, 0.2, 0.5])
def test_the_drawn_share_matches_the_setting(share):
    workspace, runs = Workspace(fingerprint_key="5e" * 32, baseline_share=share), 20_000
    drawn = sum(is_drawn_for_baseline(workspace, f"C-{number % 50}", f"chat-{number}") for number in range(runs))
    assert abs(drawn - runs * share) <= 3 * (runs * share * (1 - share)) ** 0.5


def test_a_run_keeps_its_arm_when_the_share_changes(api, cast):
    def arms(names):
        return [api.reader.post("/profile", {"customer": "C-1", "run": name})["baseline"] for name in names]

    names = [f"chat-{number}" for number in range(30)]
    set_share(0.5, actor=cast.operator)
    first = arms(names)
    assert set(first) == {True, False}
    set_share(0, actor=cast.operator)
    assert arms(names) == first
    assert not any(arms(f"later-{number}" for number in range(10)))
    api.reader.post("/profile", {"customer": "C-1", "run": "test", "baseline": True})
    assert arms(["test"]) == [True]
    assert list(Run.objects.filter(chosen=True).values_list("name", flat=True)) == ["test"]
    tallies = cast.workspace.run_tallies.values_list("baseline", "chosen").annotate(Sum("count"))
    assert set(tallies) == {(True, False, sum(first)), (False, False, 40 - sum(first)), (True, True, 1)}


def test_only_those_who_manage_policies_set_the_share_and_only_up_to_half(scene):
    for actor in (scene.agent, scene.actor("privacy_officer")):
        with pytest.raises(Forbidden):
            set_share(0.1, actor=actor)
    for share in (-0.1, 0.51, float("nan")):
        with pytest.raises(Invalid):
            set_share(share, actor=scene.actor())
    set_share(0.1, actor=scene.actor())
    assert AuditEvent.objects.get(action="baseline.changed").details == {"was": "0", "now": "0.1"}


def test_a_record_lists_the_runs_that_got_it_most_recently(api, cast):
    shared, own = cast.write(None, authority="system"), cast.write("C-2")
    with time_machine.travel(timezone.now(), tick=False) as clock:
        for customer, run in (("C-1", "a"), ("C-2", "b"), ("C-3", "c"), ("C-1", "a")):
            clock.shift(timedelta(seconds=1))
            api.agent.recall(customer, run=run)
    api.agent.write("C-2", 200, text=own.text, run="only wrote it")
    assert [each.name for each in runs_that_got(cast.operator, [own.id])] == ["b"]
    assert [each.name for each in latest_that_got(cast.operator, [shared.id], 2)] == ["a", "c"]
    assert [each.name for each in latest_that_got(cast.operator, cast.workspace.records.all(), 9)] == ["a", "c", "b"]


def test_no_audit_event_has_a_runs_id(api):
    name = marker()
    token = api.agent.token("C-1", run=name)
    note = token.write()["id"]
    token.recall(), api.agent.recall("new", run=name)
    token.post("/runs/outcome", {"outcome": "failure", "wrong": [note]})
    events = str(list(AuditEvent.objects.values()))
    assert "run.reported" in events
    assert name not in events
