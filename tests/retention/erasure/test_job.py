import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import time_machine
from django.core.management import call_command
from django.db import connection

from records.credentials import issue_token
from records.db import deleted_bytes
from records.errors import Conflict, Gone, Problem
from records.models import AuditEvent, Customer, IndexEntry, Record
from records.recall.answer import Question, recall
from records.writing.write import write_records
from retention.erasure import job, shredders
from retention.erasure.intake import open_erasure
from retention.erasure.reinstate import reinstate
from retention.holds import place_hold, release_hold
from tests.cast import days, draft, exists, fresh, marker
from tests.erasing import EMAIL, approve, describe, erase, run, verified
from tests.retention.erasure.dump import rows_holding, whole_database


def codes(request):
    return {line["code"] for line in request.receipt["remains"]}


@pytest.mark.parametrize("erased", ["C-1", "C-%", "C-_", "C-1'\"\\"])
def test_erasing_one_customer_leaves_all_others(cast, outsider, erased):
    others = [cast.write(each) for each in ("C-2", "C-10", "c-1")]
    others += [cast.write(None, authority="system"), outsider.write(erased)]
    own = cast.write(erased)
    assert erase(cast, erased).receipt["counts"]["records"] == 1
    assert not exists(own)
    assert [fresh(each).text for each in others] == [each.text for each in others]
    assert IndexEntry.objects.count() == len(others)


def test_a_customer_of_2500_records_is_erased_whole(cast):
    for size in (1000, 1000, 500):
        write_records([draft() for _ in range(size)], actor=cast.agent)
    assert Record.objects.count() == 2500
    counts = erase(cast).receipt["counts"]
    assert (counts["records"], counts["index_rows"]) == (2500, 2500)
    assert not Record.objects.exists()
    assert not IndexEntry.objects.exists()


@pytest.mark.usefixtures("own_ledger")
def test_the_audit_chain_verifies_afterwards_and_holds_nothing_of_the_customer(cast, capsys):
    word = marker()
    cast.write(word, text=word)
    describe(cast, word, name=word, emails=[f"{word}@post.example"])
    assert rows_holding(whole_database(connection), word)
    request = erase(cast, word)
    assert not rows_holding(whole_database(connection), word)
    call_command("verify_audit")
    assert f"{AuditEvent.objects.count()} events verified" in capsys.readouterr().out
    head = request.receipt["audit"]
    assert AuditEvent.objects.get(sequence=head["sequence"]).digest == head["digest"]


def test_one_persons_several_ids_go_in_one_request(cast):
    cast.write(), cast.write("web-77", text="Also known as C-1")
    request = erase(cast, "C-1", "web-77")
    assert (request.counts["records"], request.counts["customers"], request.counts["mentions"]) == (2, 2, 0)
    for customer in ("C-1", "web-77"):
        with pytest.raises(Gone):
            cast.write(customer)


def test_a_request_waits_for_a_store_that_is_down_and_completes_when_it_is_back(cast, archive):
    record = cast.write()
    archive.run("ALTER TABLE notes RENAME TO away")
    request = erase(cast)
    assert (request.status, request.receipt, exists(record)) == ("waiting", None, False)
    with pytest.raises(Conflict, match="Repair"):
        job.confirm_copy(request.id, "archive", actor=cast.operator)
    with pytest.raises(Conflict, match="already being erased"):
        open_erasure(["C-1"], "gdpr", insist=True, actor=cast.operator)

    archive.run("ALTER TABLE away RENAME TO notes")
    with time_machine.travel(days(0.01)):
        assert run(request).status == "completed"
    assert archive.owners() == ["C-2"]
    (line,) = request.receipt["outside_copies"]["copies"]
    assert (line["name"], line["found"], line["remaining"]) == ("archive", 2, 0)
    assert "no_outside_copies" not in codes(request)


def test_a_manual_task_waits_for_a_person(cast, archive, api):
    cast.write()
    archive.add_manual_task()
    request = erase(cast)
    copies = api.operator.get(f"/erasures/{request.id}")["copies"]
    assert {each["name"]: each["status"] for each in copies} == {"archive": "done", "crm": "manual"}
    api.agent.post(f"/erasures/{request.id}/copies/crm/confirm", status=403)
    api.operator.post(f"/erasures/{request.id}/copies/crm/confirm")
    assert [each["verified_by"] for each in run(request).receipt["outside_copies"]["copies"]] == ["recount", "person"]


def test_a_hold_on_the_customer_keeps_everything_here_and_outside_until_it_is_released(cast, archive):
    record = cast.write()
    describe(cast)
    request = approve(cast, verified(cast))
    hold = place_hold("Dispute", customer="C-1", actor=cast.operator)
    assert run(request).status == "held"
    assert (fresh(record).text, fresh(record).status, cast.customer().emails) == (record.text, "hidden", [EMAIL])
    assert archive.owners() == ["C-1", "C-1", "C-2"]
    assert (request.receipt["counts"]["records"], request.receipt["held"]["records"]) == (0, 1)
    assert {"legal_hold", "copies_not_reached"} <= codes(request)
    assert run(request).status == "held"

    release_hold(hold.id, actor=cast.operator)
    assert (run(request).status, request.identifiers, request.receipt["held"]) == ("completed", {}, {})
    assert (request.receipt["counts"]["records"], request.receipt["counts"]["customers"]) == (1, 1)
    assert (exists(record), archive.owners()) == (False, ["C-2"])
    hold.refresh_from_db()
    assert hold.reason == ""


def test_a_hold_on_one_record_keeps_only_that_and_the_bare_id(cast):
    kept, other = cast.write(), cast.write()
    summary = cast.write(category="summary", derived_from=(kept.id,))
    describe(cast)
    first, second = (place_hold("Dispute", record_id=kept.id, actor=cast.operator) for _ in range(2))
    request = erase(cast)
    assert [exists(each) for each in (kept, other, summary)] == [True, False, False]
    assert (cast.customer().name, cast.customer().emails) == ("", [])
    release_hold(first.id, actor=cast.operator)
    assert (run(request).status, exists(kept)) == ("held", True)
    release_hold(second.id, actor=cast.operator)
    assert (run(request).status, request.receipt["counts"]["records"]) == ("completed", 3)
    assert not Customer.objects.exists()


def test_the_check_sends_the_job_round_again_for_a_mention_that_came_after_the_approval(cast):
    describe(cast)
    request = approve(cast, verified(cast))
    late = cast.write("C-2", text=f"Copy {EMAIL} in")
    assert run(request).receipt["counts"]["mentions"] == 1
    assert fresh(late).text == "Copy [redacted] in"
    checks = AuditEvent.objects.filter(action="erasure.checked").order_by("sequence")
    assert [each.details["passed"] for each in checks] == [False, True]


def test_no_receipt_is_signed_while_the_check_finds_something(cast, api, monkeypatch):
    cast.write(), api.agent.recall()
    with monkeypatch.context() as broken:
        broken.setattr(shredders.AccessLog, "delete", lambda *_: None)
        request = erase(cast)
        assert (request.status, request.receipt, request.last_check["found"]["access_log"]) == ("running", None, 1)
    assert run(request).status == "completed"
    assert request.receipt["counts"]["access_log"] == 1


def test_no_receipt_is_signed_while_the_bytes_are_in_the_files(cast, monkeypatch):
    cast.write()
    with monkeypatch.context() as busy:
        busy.setattr(deleted_bytes, "purge_deleted_bytes", lambda: False)
        request = erase(cast)
        assert (request.status, request.step, request.receipt) == ("running", "purge", None)
    assert run(request).status == "completed"


def test_one_requests_failure_stops_no_other_and_logs_no_content(cast, monkeypatch, caplog):
    word = marker()
    record, _ = cast.write(word), cast.write("C-2")
    failing, other = approve(cast, verified(cast, word)), approve(cast, verified(cast, "C-2"))
    delete = shredders.CustomerRows.delete

    def fail_for_one(shredder, tx, target):
        if word in target.person.ids:
            raise ValueError(target.person.ids)
        delete(shredder, tx, target)

    with monkeypatch.context() as broken:
        broken.setattr(shredders.CustomerRows, "delete", fail_for_one)
        assert run(other).status == "completed"
    failing.refresh_from_db()
    assert (failing.error, exists(record)) == ("ValueError", True)
    assert "ValueError" in caplog.text
    assert word not in caplog.text
    assert run(failing).receipt["counts"]["records"] == 1


def test_a_reinstated_customer_starts_empty_and_the_past_stays_out(cast):
    cast.write()
    request = erase(cast)
    reinstate(request.id, actor=cast.operator)
    with pytest.raises(Conflict, match="already"):
        reinstate(request.id, actor=cast.operator)
    with pytest.raises(Problem, match="eras"):
        cast.write(valid_from=days(-1))
    assert cast.recallable() == set()
    record = cast.write()
    assert cast.recallable() == {record}
    assert erase(cast).counts["records"] == 1
    with pytest.raises(Gone):
        cast.write()


@pytest.mark.django_db(transaction=True)
def test_writes_that_race_the_erasure_and_two_workers_leave_nothing_and_one_receipt(cast):
    word, agent, over = marker(), cast.agent, threading.Event()
    cast.write(word, text=word)
    customer_id, stored, busy = cast.customer(word).id, [], threading.Barrier(4)
    calls = (
        lambda: stored.append(cast.write(word, text=f"{word} {marker()}")),
        lambda: (issue_token(word, actor=agent), describe(cast, word, name=word)),
        lambda: recall(Question(customer=word), actor=agent),
    )

    def on_own_connection(work, *arguments):
        try:
            work(*arguments)
        finally:
            connection.close()

    def keep_calling(call):
        call()
        busy.wait(60)
        while not over.wait(0.01):
            with suppress(Conflict, Gone):
                call()

    cast.operator  # noqa: B018 (made before the threads share it)
    with ThreadPoolExecutor(5) as pool:
        callers = [pool.submit(on_own_connection, keep_calling, call) for call in calls]
        try:
            busy.wait(60)
            request = approve(cast, verified(cast, word))
            for worker in [pool.submit(on_own_connection, job.run_erasures) for _ in range(2)]:
                worker.result()
            run(request)
        finally:
            over.set()
        for caller in callers:
            caller.result()

    assert (request.status, request.receipt["counts"]["records"]) == ("completed", len(stored) + 1)
    assert AuditEvent.objects.filter(action="erasure.completed").count() == 1
    database = whole_database(connection)
    assert not rows_holding(database, word)
    linked = {table for table, _ in rows_holding(database, customer_id.hex, str(customer_id))}
    assert linked == {"records_auditevent", "retention_requestsubject"}
