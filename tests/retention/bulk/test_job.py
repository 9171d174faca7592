import pytest
from django.utils import timezone

from memory_admin.api.records import RecordCriteria
from memory_admin.demo.clock import at
from memory_admin_client import Invalid
from records.models import Quarantine, Record
from records.review.quarantine import reject, release
from records.writing.correct import Correction, correct
from retention.bulk import job as jobs
from retention.bulk import preview as previews
from retention.bulk.rules import Fix
from retention.forget import withdraw_source
from retention.holds import place_hold
from retention.models.bulk import BulkFix, BulkItem
from tests.cast import days, exists, fresh
from tests.client.in_process import client_of
from tests.dashboard.memories import recalled
from tests.erasing import erase, uncompacted  # noqa: F401
from tests.retention.bulk.fixing import finished, fixed, previewed, started

STREET = {"filter": {"q": "elder"}, "action": "correct", "find": "Elder Street", "replace": "Alder Street"}


def notes(cast, count, **parts):
    return [cast.write(f"C-{n}", text="Lives in Elder Street", **parts) for n in range(1, count + 1)]


def test_over_rest(cast, api, outsider, run_jobs):
    first, _ = notes(cast, 2)
    cast.write(category="summary", derived_from=(first.id,))
    (theirs,) = notes(outsider, 1)
    preview = api.operator.post("/records/bulk/preview", STREET)
    assert [preview[name] for name in ("records", "customers", "derived")] == [2, 2, 1]
    assert preview["samples"][0]["after"]["text"] == "Lives in Alder Street"
    body = STREET | {"digest": preview["digest"]}
    job = api.operator.post("/records/bulk", body, 202, idempotency_key="once")
    assert (job["status"], api.operator.post("/records/bulk", body, 202)["id"]) == ("queued", job["id"])
    run_jobs()
    again = api.operator.post("/records/bulk", body, 202, idempotency_key="once")
    assert again == api.operator.get(f"/records/bulk/{job['id']}")
    assert (again["status"], again["changed"], fresh(theirs).status) == ("completed", 2, "active")
    assert api.operator.post("/records/bulk", body, 409)["code"] == "stale_preview"
    assert list(BulkFix.objects.values_list("find", "replace")) == [("", "")]
    assert api.operator.post("/records/bulk/preview", {"action": "forget", "records": [theirs.id]})["records"] == 0


@pytest.mark.parametrize(
    "choice", [{}, {"filter": {"custmer": "C-1"}}, {"filter": {"limit": 1}}, {"filter": {"q": " "}}, {"records": []}]
)
def test_a_slip_in_the_choice_never_means_every_record(api, choice):
    api.operator.post("/records/bulk/preview", {"action": "forget"} | choice, 400)


def test_a_null_in_the_filter_never_means_every_record(api):
    for name in RecordCriteria.model_fields:
        with pytest.raises(Invalid) as raised:
            client_of(api.operator).preview_bulk("forget", filter={name: None})
        assert raised.value.problem["field"] == f"filter.{name}"


def test_a_number_is_a_customers_id_as_in_any_body(cast, api):
    cast.write("417"), cast.write("418")
    assert api.operator.post("/records/bulk/preview", {"action": "forget", "filter": {"customer": 417}})["records"] == 1


def test_a_limited_key_stays_within_its_purposes(cast, api):
    own, _ = (cast.write(purpose=purpose) for purpose in ("billing", "support"))
    key = api.key("operator", purposes=["billing"])
    preview = key.post("/records/bulk/preview", {"action": "forget", "filter": {}})
    assert [each["id"] for each in preview["samples"]] == [str(own.id)]
    key.post("/records/bulk/preview", {"action": "quarantine", "filter": {}}, 403)


def test_too_many_are_refused(cast, api, monkeypatch):
    monkeypatch.setattr(previews, "MAX_RECORDS", 1)
    notes(cast, 2)
    api.operator.post("/records/bulk/preview", STREET, 413)


MEANWHILE = {
    "another matches": lambda cast, old: cast.write("C-9", text="Works in Elder Street"),
    "one is corrected": lambda cast, old: correct(old.id, Correction(text="At 2 Elder Street"), actor=cast.operator),
    "more derives": lambda cast, old: cast.write(category="summary", derived_from=(old.id,)),
}


@pytest.mark.parametrize("action", ["correct", "forget", "quarantine"])
@pytest.mark.parametrize("happens", MEANWHILE.values(), ids=MEANWHILE)
def test_a_stale_preview_changes_nothing(cast, api, happens, action):
    old, _ = notes(cast, 2)
    body = STREET if action == "correct" else {"filter": STREET["filter"], "action": action}
    digest = api.operator.post("/records/bulk/preview", body)["digest"]
    happens(cast, old)
    assert api.operator.post("/records/bulk", body | {"digest": digest}, 409)["code"] == "stale_preview"
    assert BulkFix.objects.count() == Quarantine.objects.count() == 0


def test_a_run_that_dies_goes_on_and_changes_each_record_once(cast, run_jobs, monkeypatch):
    notes(cast, 5)
    job, put_in_force = started(cast, Fix("correct", "Street", "Street North")), jobs.put_in_force

    def die_in_the_second_step(tx, successors, note):
        put_in_force(tx, successors, note)
        if BulkItem.objects.count() < 5:
            raise SystemExit

    monkeypatch.setattr(jobs, "CHUNK", 2)
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "put_in_force", die_in_the_second_step)
        with pytest.raises(SystemExit):
            run_jobs()
    job.refresh_from_db()
    assert (job.status, job.done, Record.objects.count()) == ("running", 2, 7)
    monkeypatch.setattr(jobs, "TURN_SECONDS", 0)
    with at(timezone.now() + jobs.SILENCE):
        jobs.resume_fixes()
        run_jobs()
    job.refresh_from_db()
    assert (job.status, job.changed, Record.objects.count()) == ("completed", 5, 10)
    assert {each.text for each in Record.objects.with_status("active")} == {"Lives in Elder Street North"}


@pytest.mark.parametrize("fix", [Fix("correct", "Elder", "Alder"), Fix("forget"), Fix("quarantine")], ids=str)
def test_a_record_that_changes_while_it_waits_is_left(cast, fix):
    old, _ = notes(cast, 2)
    job = started(cast, fix)
    correct(old.id, Correction(text="Left Elder Street"), actor=cast.operator)
    finished(job)
    assert (job.changed, job.skipped, recalled(cast)) == (1, {"changed": 1}, ["Left Elder Street"])


@pytest.mark.usefixtures("uncompacted")
def test_an_erasure_takes_its_customer_out_of_a_job(cast):
    notes(cast, 2)
    job = started(cast)
    erase(cast)
    assert BulkItem.objects.count() == 1
    assert (finished(job).done, job.changed, job.skipped) == (2, 1, {"changed": 1})


def test_a_stopped_job_changes_no_more(cast, api):
    (old,) = notes(cast, 1)
    job = started(cast, Fix("forget"))
    assert api.operator.post(f"/records/bulk/{job.id}/stop")["status"] == "stopped"
    assert (finished(job).done, exists(old)) == (0, True)
    api.operator.post(f"/records/bulk/{job.id}/stop", status=409)


def test_forgetting_takes_what_the_preview_said_and_respects_holds(cast):
    earlier = cast.write(key="home", valid_from=days(-1))
    chosen, held, other = cast.write(key="home"), cast.write("C-2"), cast.write("C-3")
    summary, system = cast.write(category="summary", derived_from=(chosen.id,)), cast.write(authority="system")
    place_hold("Dispute", record_id=held.id, actor=cast.operator)
    preview = previewed(cast, Fix("forget"), [chosen, held, system])
    assert (preview.versions, preview.derived, preview.held) == ({earlier.id}, {summary.id}, {held.id})
    job = fixed(cast, Fix("forget"), [chosen, held, system])
    assert set(Record.objects.all()) == {held, other, system}
    assert (job.changed, job.skipped, fresh(held).status) == (2, {"system": 1}, "hidden")
    assert cast.workspace.audit_events.filter(action="record.forgotten").count() == 2


def test_a_quarantined_selection_holds_its_records_and_no_others(cast):
    first, second = notes(cast, 2)
    cast.write(text=first.text, source_system="mail")  # a second source for the first
    other = cast.write()
    job = fixed(cast, Fix("quarantine"), [first, second])
    withdraw_source(first.source_system, first.source_ref, actor=cast.operator)
    later = cast.write()
    assert (cast.recallable(), cast.recallable("C-2")) == ({other, later}, set())
    release(job.quarantine_id, [first.id], actor=cast.operator)
    assert reject(job.quarantine_id, "Wrong", actor=cast.operator).count == 1
    assert (cast.recallable(), fresh(second).status) == ({first, other, later}, "rejected")


def test_closing_the_quarantine_stops_its_job(cast):
    notes(cast, 1)
    job = started(cast, Fix("quarantine"))
    release(job.quarantine_id, actor=cast.operator)
    assert (finished(job).status, len(cast.recallable())) == ("stopped", 1)
