"""A run is the customer's data: erased, reported, merged and expired with the rest."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import Sum

from records.models import Customer, Run, RunLink, RunStep, RunTally
from records.purposes import declare_purpose
from retention.access.report import access_report_of
from retention.holds import place_hold, release_hold
from retention.merging.merge import merge_customers
from retention.merging.unmerge import unmerge_customer
from tests.cast import marker
from tests.erasing import EMAIL, describe, erase, run, uncompacted  # noqa: F401
from tests.retention.erasure.dump import rows_holding, whole_database
from tests.retention.expiry.conftest import clock  # noqa: F401
from tests.retention.expiry.shortcuts import DAY, SECOND, swept

pytestmark = pytest.mark.usefixtures("uncompacted")


def talk(api, customer="C-1", name="chat-1", **parts):
    token = api.agent.token(customer, run=name, **parts)
    note = token.write(customer)["id"]
    token.recall(customer)
    token.post("/runs/outcome", {"outcome": "failure", "wrong": [note]}, idempotency_key=name)
    return note


def stored():
    """Each run's customer and name, once the tallies are seen to agree."""
    assert (RunTally.objects.aggregate(all=Sum("count"))["all"] or 0) == Run.objects.count()
    return sorted(Run.objects.values_list("customer__external_id", "name"))


def test_an_erasure_leaves_no_id_of_their_runs_and_cuts_them_out_of_others(api, cast):
    name = marker()
    describe(cast), talk(api, name=name), talk(api, "C-2", f"reply to {EMAIL}")
    assert {table for table, _ in rows_holding(whole_database(connection), name)} == {"records_run"}
    assert erase(cast).receipt["counts"]["runs"] == 1
    assert api.agent.recall(run=name) == []
    assert rows_holding(whole_database(connection), name, EMAIL) == []
    assert stored() == [("C-2", "reply to [redacted]")]
    assert RunStep.objects.count() == 2


def test_a_customer_who_only_ever_had_a_run_is_erased_too(api, cast):
    api.reader.recall("visitor", run="chat-1")
    assert stored() == [("visitor", "chat-1")]
    assert erase(cast, "visitor").receipt["counts"]["runs"] == 1
    assert stored() == []


def test_a_hold_keeps_runs_from_the_sweep_and_from_an_erasure(api, cast, clock):  # noqa: F811
    talk(api)
    hold = place_hold("A dispute", customer="C-1", actor=cast.operator)
    clock.shift(400 * DAY)
    swept(cast)
    request = erase(cast)
    assert (request.receipt["held"]["runs"], RunStep.objects.count(), RunLink.objects.count()) == (1, 2, 3)
    release_hold(hold.id, actor=cast.operator)
    assert (run(request).status, stored()) == ("completed", [])


def test_a_run_expires_with_the_access_log_and_then_no_longer_keeps_its_customer(api, cast, clock):  # noqa: F811
    api.reader.recall("visitor", run="chat-1")
    clock.shift(90 * DAY - SECOND)
    assert swept(cast).cleared == {}
    clock.shift(SECOND)
    assert swept(cast).cleared == {"access_logs": 1, "runs": 1, "customers": 1}
    assert not any(model.objects.exists() for model in (Run, RunStep, RunTally, Customer))


def test_a_run_that_goes_on_keeps_its_arm_and_loses_its_old_steps(api, cast, clock):  # noqa: F811
    talk(api, baseline=True), talk(api, name="chat-2")
    clock.shift(90 * DAY)
    rule = api.source.write(authority="system")["id"]
    api.agent.recall(run="chat-1", category="observation", authority=["system"])
    token = api.agent.token(run="chat-2", ttl_seconds=60)
    swept(cast)
    assert [(each["run"], each["baseline"], each["got"], each["wrote"]) for each in token.get("/runs")["results"]] == [
        ("chat-2", False, [], [])
    ]
    assert [str(each.record_id) for each in RunLink.objects.all()] == [rule]
    clock.shift(timedelta(seconds=60))
    swept(cast)
    assert stored() == [("C-1", "chat-1")]
    assert api.agent.post("/profile", {"customer": "C-1", "run": "chat-1"})["baseline"]


def test_the_access_report_has_runs_but_for_a_withheld_purpose(api, cast):
    note = talk(api)
    (shown,) = access_report_of(cast.customer())["runs"]
    assert [shown[part] for part in ("run", "outcome", "got", "wrote", "wrong")] == ["chat-1", "failure", *[[note]] * 3]
    declare_purpose("fraud", "legal_obligation", "Fraud checks", withheld=True, actor=cast.operator)
    talk(api, name="fraud-check", purpose="fraud")
    assert access_report_of(cast.customer())["runs"] == [shown]


def test_runs_follow_a_merge_and_its_undo_and_one_name_under_both_stays_two_runs(api, cast):
    note = talk(api, "guest", baseline=True)
    talk(api, "guest", "both", baseline=True), talk(api, "C-1", "both")
    before = stored()
    merge_customers("guest", "C-1", actor=cast.agent)
    assert stored() == [("C-1", "both"), ("C-1", "chat-1"), ("guest", "both")]
    assert [each["id"] for each in api.agent.recall(run="chat-1")] == [note]
    assert not api.agent.post("/profile", {"customer": "C-1", "run": "both"})["baseline"]
    assert api.agent.recall("guest", run="under the old id") == []
    assert sorted(each["run"] for each in access_report_of(cast.customer())["runs"]) == ["both", "both", "chat-1"]
    unmerge_customer("guest", actor=cast.operator)
    assert stored() == before
    merge_customers("guest", "C-1", actor=cast.agent)
    assert erase(cast).receipt["counts"]["runs"] == 3
    assert stored() == []


def test_an_undo_ends_the_accounts_tokens_for_a_run_that_goes_back(api, cast):
    talk(api, "guest"), talk(api, "C-1", "own")
    merge_customers("guest", "C-1", actor=cast.agent)
    moved, own, plain = api.agent.token(run="chat-1"), api.agent.token(run="own"), api.agent.token()
    unmerge_customer("guest", actor=cast.operator)
    assert moved.get("/runs", status=401)["code"] == "credential_revoked"
    assert [each["run"] for token in (own, plain) for each in token.get("/runs")["results"]] == ["own", "own"]
