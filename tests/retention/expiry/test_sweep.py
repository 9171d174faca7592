import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from records.errors import Conflict, Forbidden
from records.models import AuditEvent, Record
from retention.expiry import sweep as sweeping
from retention.expiry.deletion_date import deletion_date_of
from retention.expiry.policies import remove_policy
from retention.expiry.sweep import request_sweep, resume, sweep, sweep_on_schedule, unpause_sweeps
from retention.expiry.sweep_health import sweep_health
from retention.forget import forget
from retention.holds import place_hold, release_hold
from retention.models import Restore, SweepRun
from tests.cast import exists, fresh, marker
from tests.retention.expiry.shortcuts import DAY, add_policy, fill, recalled, summary_of, swept


@pytest.fixture
def between_batches(monkeypatch):
    """Makes a batch one record, and calls what it is given after each but the last."""
    monkeypatch.setattr(sweeping, "BATCH_SIZE", 1)
    return lambda happen: monkeypatch.setattr(sweeping, "let_writers_in", happen)


def in_a_thread(work, *arguments):
    try:
        return work(*arguments)
    finally:
        connection.close()


def every_row():
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            yield from map(str, cursor.fetchall())


def test_a_swept_records_words_leave_every_table_with_all_that_was_made_from_it(cast, clock):
    add_policy(cast, authority="tool", max_age_days=10)
    word = marker()
    due, other = cast.write(text=f"Said {word}"), cast.write(authority="customer")
    summary = cast.write(category="summary", authority="model", text=f"In short: {word}", derived_from=(due.id,))
    digest = summary_of(cast, summary, other)
    assert any(word in row for row in every_row())

    clock.shift(10 * DAY)
    run = swept(cast)

    assert (run.due, run.deleted, exists(digest), exists(other)) == (1, 3, False, True)
    assert not any(word in row for row in every_row())
    assert AuditEvent.objects.get(action="sweep.deleted").details["deleted"] == 3


def test_a_hold_beats_a_policy_and_leaves_recall_alone_until_it_is_released(cast, clock):
    add_policy(cast, max_age_days=0)
    record = cast.write()
    hold = place_hold("A dispute", customer="C-1", actor=cast.operator)

    assert (swept(cast).held, recalled(cast.agent), deletion_date_of(record).held) == (1, [record], True)
    release_hold(hold.id, actor=cast.operator)
    assert swept(cast).deleted == 1


def test_a_held_summary_is_hidden_when_its_input_goes_and_follows_after_the_release(cast, clock):
    add_policy(cast, authority="tool", max_age_days=0)
    summary = summary_of(cast, cast.write())
    hold = place_hold("A dispute", record_id=summary.id, actor=cast.operator)

    assert (swept(cast).deleted, fresh(summary).status) == (1, "hidden")
    release_hold(hold.id, actor=cast.operator)
    swept(cast)
    assert not exists(summary)


def test_it_ends_grace_periods(cast, clock):
    record = cast.write()
    forget(record.id, actor=cast.agent)
    clock.shift(2 * DAY)
    assert swept(cast).deleted == 0
    clock.shift(DAY)
    assert (swept(cast).cleared["forgotten_records"], exists(record)) == (1, False)


@pytest.mark.parametrize("what", ["hold", "recall", "removal"])
def test_what_happens_between_two_batches_is_respected(cast, clock, between_batches, what):
    policy = add_policy(cast, idle_days=5)
    first = cast.write()
    clock.shift(DAY)
    second = cast.write()
    clock.shift(5 * DAY)
    happenings = {
        "hold": lambda: place_hold("Just in time", record_id=second.id, actor=cast.operator),
        "recall": lambda: recalled(cast.agent),
        "removal": lambda: remove_policy(policy.id, actor=cast.operator),
    }
    between_batches(happenings[what])

    assert swept(cast).due == 2
    assert (exists(first), exists(second)) == (False, True)


@pytest.mark.django_db(transaction=True)
def test_a_sweep_that_loses_its_connection_goes_on_at_the_next_pick_up(cast, between_batches):
    add_policy(cast, max_age_days=0)
    fill(cast.workspace, 3)

    def lose_connection():
        between_batches(lambda: None)
        connection.close()
        raise OperationalError("server closed the connection unexpectedly")

    between_batches(lose_connection)
    with suppress(OperationalError):
        sweep_on_schedule(cast.workspace)
    assert Record.objects.count() == 2
    sweeping.resume_sweeps()
    assert Record.objects.count() == 0
    assert not sweep_health(cast.workspace).failed


def test_a_failure_is_recorded_without_its_message_and_the_next_sweep_does_the_rest(cast, between_batches, caplog):
    add_policy(cast, max_age_days=0)
    fill(cast.workspace, 3)
    word = marker()

    def fail():
        raise OSError(word)

    between_batches(fail)
    run = sweep(cast.workspace)
    assert (run.status, run.error, run.deleted, Record.objects.count()) == ("failed", "OSError", 1, 2)
    assert "did not finish" in sweep_health(cast.workspace).warning
    assert "OSError" in caplog.text
    assert word not in caplog.text

    between_batches(lambda: None)
    assert swept(cast).deleted == 2
    assert sweep_health(cast.workspace).warning == ""


def test_it_deletes_by_sets(cast):
    add_policy(cast, authority="model", max_age_days=0)
    fill(cast.workspace, 5, "tool", customers=5)

    def queries_for(count):
        fill(cast.workspace, count, customers=5)
        with CaptureQueriesContext(connection) as queries:
            assert swept(cast).deleted == count
        return len(queries)

    assert queries_for(300) <= queries_for(3) + 2


def test_asking_twice_queues_one_sweep(cast, run_jobs):
    assert request_sweep(actor=cast.operator) == request_sweep(actor=cast.operator)
    run_jobs()
    assert list(SweepRun.objects.values_list("trigger", "status")) == [("request", "completed")]


def test_after_a_restore_nothing_goes_until_an_administrator_says_so(scene):
    add_policy(scene, max_age_days=0)
    record = scene.write()
    Restore.objects.create(workspace=scene.workspace, noticed_at=timezone.now())

    assert (sweep(scene.workspace).status, exists(record)) == ("paused", True)
    with pytest.raises(Conflict):
        request_sweep(actor=scene.operator)
    with pytest.raises(Forbidden):
        unpause_sweeps(actor=scene.operator)
    unpause_sweeps(actor=scene.actor())
    assert swept(scene).deleted == 1


def test_the_command_says_what_each_workspace_lost_and_fails_if_one_is_paused(cast, outsider, monkeypatch, capsys):
    monkeypatch.setattr("memory_admin.management.commands.sweep.prepare_to_start", lambda: None)
    add_policy(cast, max_age_days=0)
    cast.write()
    Restore.objects.create(workspace=outsider.workspace, noticed_at=timezone.now())
    with pytest.raises(CommandError, match="contoso: sweeps are paused"):
        call_command("sweep")
    assert capsys.readouterr().out.startswith("northwind: 1 deleted")


@pytest.mark.django_db(transaction=True)
def test_sweeps_never_overlap(cast, between_batches):
    add_policy(cast, max_age_days=0)
    fill(cast.workspace, 2)
    halfway, go_on = threading.Event(), threading.Event()
    between_batches(lambda: (halfway.set(), go_on.wait(60)))

    with ThreadPoolExecutor() as pool:
        first = pool.submit(in_a_thread, sweep, cast.workspace)
        assert halfway.wait(60)
        second = pool.submit(in_a_thread, sweep, cast.workspace)
        sweep_on_schedule(cast.workspace)
        resume(cast.workspace)
        meanwhile = list(SweepRun.objects.values_list("status", "checked"))
        go_on.set()

    assert meanwhile == [("running", 1)]
    assert (first.result().deleted, second.result().status) == (2, "completed")
    assert second.result().started_at >= first.result().finished_at


@pytest.mark.django_db(transaction=True)
def test_agents_write_and_recall_while_a_sweep_runs(cast, api, monkeypatch):
    """tests/benchmarks/sweep.py does this with 50,000 records and a real server."""
    monkeypatch.setattr(sweeping, "BATCH_SIZE", 100)
    add_policy(cast, authority="model", max_age_days=0)
    fill(cast.workspace, 1000, customers=10)
    agent, started, over = api.agent, threading.Barrier(3), threading.Event()

    def act(customer):
        written = []
        while not over.is_set():
            written.append(agent.write(customer)["id"])
            assert written[-1] in {each["id"] for each in agent.recall(customer)}
            if len(written) == 1:
                started.wait(60)
        return written

    with ThreadPoolExecutor() as pool:
        agents = [pool.submit(in_a_thread, act, customer) for customer in ("C-0", "C-1")]
        try:
            started.wait(60)
            run = swept(cast)
        finally:
            over.set()

    assert run.deleted == 1000
    assert {str(each.id) for each in Record.objects.all()} == {each for done in agents for each in done.result()}
    batches = list(AuditEvent.objects.filter(action="sweep.deleted").order_by("sequence"))
    assert Record.objects.filter(created_at__range=(batches[0].at, batches[-1].at)).exists()
