"""Runs that start at once, in several processes, or beside a long change."""

import threading
from functools import partial

import pytest
from django.db.models import Sum

from records.change import change
from records.db.noting import _notes
from records.models import Run, RunStep
from records.runs.outcomes import report_outcome
from tests.api.caller import Caller, at_once
from tests.installation import wait_for


def test_first_calls_at_once_make_one_run_with_one_arm(transactional_db, api, cast):
    def ask(run, baseline):
        return api.agent.send("POST", "/recall", {"customer": "new", "run": run, "baseline": baseline})

    calls = [(run, baseline) for run in "ab" for baseline in (True, False, True)]
    replies = at_once(*(partial(ask, *call) for call in calls))
    arms = dict(Run.objects.values_list("name", "baseline"))
    expected = [200 if arms[run] == baseline else 409 for run, baseline in calls]
    assert [each.status_code for each in replies] == expected
    wait_for(lambda: RunStep.objects.count() == expected.count(200), "the steps")
    assert cast.workspace.run_tallies.aggregate(all=Sum("count"))["all"] == Run.objects.count() == 2


def test_a_recall_in_a_run_does_not_wait_for_a_long_change(transactional_db, api, cast):
    note = api.agent.write()["id"]
    api.agent.recall(run="earlier")
    locked, answered = threading.Event(), threading.Event()

    def hold_the_lock_and_the_tallies():
        with change(cast.system):
            report_outcome("C-1", "earlier", "success", actor=cast.agent)
            locked.set()
            return answered.wait(10)

    def recall_meanwhile():
        locked.wait(10)
        for _ in range(3):
            api.agent.recall(run="meanwhile")
        answered.set()

    assert at_once(hold_the_lock_and_the_tallies, recall_meanwhile)[0]
    wait_for(lambda: RunStep.objects.count() == 4, "the steps")
    got = {each["customer"]: each["got"] for each in api.agent.get("/runs?run=meanwhile")["results"]}
    assert got == {"C-1": [note]}


def test_an_outcome_waits_for_the_steps_that_were_put_off(transactional_db, api, monkeypatch):
    """The thread that notes them is slow here, as it is after a long change. PostgreSQL puts nothing off."""
    note, is_free = api.agent.write()["id"], threading.Event()
    _notes._thread.submit(is_free.wait, 10)
    monkeypatch.setattr(_notes, "_is_held_long", True)
    api.agent.recall(run="chat-1")
    threading.Timer(0.2, is_free.set).start()
    ending = {"customer": "C-1", "run": "chat-1", "outcome": "failure", "wrong": [note]}
    assert api.agent.post("/runs/outcome", ending, idempotency_key="once")["wrong"] == [note]


ARMS = """
from records.actor import Actor
from records.models import Workspace
from records.runs.share import set_share
from records.tracing import in_run
actor = Actor.system(Workspace.objects.get())
set_share({share}, actor=actor)
print([in_run(actor, "C-1", f"chat-{{number}}").run.baseline for number in range(24)])
"""


@pytest.mark.process
def test_each_process_draws_alike_and_finds_the_arm_of_a_run_that_began_elsewhere(install):
    installation = install()
    foreseen = installation.python(ARMS.format(share=0.5)).strip()
    agent = Caller(installation.key("agent"), installation.url)
    installation.serve()
    tokens = [agent.post("/tokens", {"customer": "C-1", "run": f"chat-{number}"}, 201) for number in range(24)]
    assert {each["baseline"] for each in tokens} == {True, False}
    assert str([each["baseline"] for each in tokens]) == foreseen == installation.python(ARMS.format(share=0)).strip()
