"""A run's outcome, and its reports of wrong records."""

import uuid

import pytest
from django.db.models import Sum

from records.models import AuditEvent, Run, RunLink, SpotCheck
from records.review import spot_checks
from records.review.error_rates import Rate
from records.review.verdicts import rates_by
from tests.api.caller import ids
from tests.dashboard.memories import asked_about


@pytest.fixture
def note(api, cast):
    """Which the runs `a`, `b` and `c` got."""
    written = cast.write()
    for run in "abc":
        api.agent.recall(run=run)
    return written


def report(caller, run, outcome="failure", status=200, **parts):
    return caller.post("/runs/outcome", {"customer": "C-1", "run": run, "outcome": outcome} | parts, status)


def tallied(workspace):
    sums = workspace.run_tallies.values_list("outcome").annotate(Sum("count"))
    return {outcome: count for outcome, count in sums if count}


def test_a_repeat_replaces_the_first_with_its_reports(api, cast, note):
    first = report(api.agent, "a", wrong=[note.id, note.id])
    assert (first["outcome"], first["wrong"]) == ("failure", [str(note.id)])
    assert (tallied(cast.workspace), SpotCheck.objects.count()) == ({"": 2, "failure": 1}, 1)
    assert report(api.agent, "a", "success") == first | {"outcome": "success", "wrong": []}
    assert (tallied(cast.workspace), SpotCheck.objects.count()) == ({"": 2, "success": 1}, 0)


def test_a_refused_outcome_stores_nothing(api, cast, note):
    unseen, stranger = cast.write(), api.agent.token("C-2")
    events = AuditEvent.objects.count()
    assert report(stranger, "a", status=403)["code"] == "customer_not_allowed"
    assert report(stranger, "a", status=404, customer="C-2")["field"] == "run"
    for wrong in (unseen.id, uuid.uuid4()):
        assert report(api.agent, "a", status=422, wrong=[note.id, wrong])["code"] == "not_in_run"
    report(api.agent, "never began", status=404)
    assert api.agent.post("/runs/outcome", {"customer": "C-1", "outcome": "success"}, 400)["field"] == "run"
    assert (tallied(cast.workspace), set(Run.objects.values_list("outcome"))) == ({"": 3}, {("",)})
    assert (AuditEvent.objects.count(), SpotCheck.objects.count()) == (events, 0)
    assert not RunLink.objects.filter(kind="wrong").exists()


@pytest.mark.parametrize("verdict", ["right", "wrong"])
def test_a_reported_record_stays_in_use_and_reaches_review_once(api, cast, note, verdict):
    for run in "aab":
        report(api.agent, run, wrong=[note.id])
    assert ids(api.agent.recall()) == {str(note.id)}
    assert (list(spot_checks.waiting(cast.workspace)), rates_by(cast.workspace)) == ([note], {})
    spot_checks.settle(note.id, verdict, actor=cast.operator)
    report(api.agent, "a"), report(api.agent, "b"), report(api.agent, "c", wrong=[note.id])
    assert not spot_checks.waiting(cast.workspace).exists()
    cells = rates_by(cast.workspace, "category", "authority")
    assert cells == {("observation", "tool"): {"report": Rate(read=1, wrong=int(verdict == "wrong"))}}


def test_a_reviewer_who_corrects_a_reported_record_agrees_with_the_report(api, scene):
    by_form, by_api, by_agent, unreported = (scene.write(authority="model").id for _ in range(4))
    api.agent.recall(run="a")
    report(api.agent, "a", wrong=[by_form, by_api, by_agent])
    api.operator.post(f"/records/{by_api}/correct", {"text": "Pays with 4111 1111 1111 1111"}, 422)
    api.agent.post(f"/records/{by_agent}/correct", {"text": "Has a cat"}, 201)
    api.operator.post(f"/records/{unreported}/correct", {"text": "Has a dog"}, 201)
    assert rates_by(scene.workspace) == {}
    api.operator.post(f"/records/{by_api}/correct", {"text": "Has a boat"}, 201)
    form = {"text": "Has a van", "reason": "Misheard", "valid_from": "2020-01-01T00:00"}
    assert scene.client("reviewer").post(f"/records/{by_form}/correct/", form).status_code == 302
    assert rates_by(scene.workspace, "authority") == {("model",): {"report": Rate(read=2, wrong=2)}}


def test_a_record_that_has_gone_can_be_reported_and_asks_nobody(api, note):
    api.operator.post(f"/records/{note.id}/forget")
    assert report(api.agent, "a", wrong=[note.id])["wrong"] == [str(note.id)]
    assert not SpotCheck.objects.exists()


@pytest.mark.parametrize("is_drawn", [False, True])
def test_the_review_page_says_why_it_is_there(api, scene, note, is_drawn):
    asked_about(scene, *[note] * is_drawn)
    report(api.agent, "a", wrong=[note.id]), report(api.agent, "b", wrong=[note.id])
    page = scene.client("reviewer").get(scene.url("review:spot_checks")).text
    assert page.count("2 runs reported that it misled the agent.") == 1
    assert ("Drawn at random" in page) == is_drawn
