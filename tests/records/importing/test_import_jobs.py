"""An upload's life, and what it leaves behind."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import OperationalError
from django.utils import timezone

from records.db import batches
from records.errors import Conflict, NotFound
from records.importing.jobs import LEASE, abandoned_jobs, cancel_import, check_import, resume_imports, start_import
from records.importing.readers.options import Options
from records.importing.uploads import clear_old_files
from records.models import AuditEvent
from records.models.transfer import ImportJob, RefusedRow
from records.review.quarantine import Criteria, open_quarantine, reject
from tests.erasing import EMAIL, describe, erase, uncompacted  # noqa: F401
from tests.records.importing.files import as_json, as_xlsx, checked, imported, notes, stored, uploaded, worked

pytestmark = pytest.mark.usefixtures("uncompacted")

MIXED = "customer,category,text\nK-1,observation,Has a dog\nK-2,gossip,May be moving\n"


def is_on_disk(job):
    return default_storage.exists(job.upload_name)


def between_chunks(monkeypatch, settings, act):
    settings.MAX_BATCH_RECORDS = 10
    monkeypatch.setattr(batches, "let_writers_in", lambda _: act())


def test_a_dry_run_then_the_import_run_as_jobs(cast, run_jobs):
    job = uploaded(cast.operator, MIXED)
    with pytest.raises(Conflict, match="dry run first"):
        start_import(job.id, actor=cast.operator)
    check_import(job.id, Options(), actor=cast.operator)
    assert run_jobs() == ["records.run_import"]
    job.refresh_from_db()
    assert (job.state, job.accepted, job.refused, stored(cast), is_on_disk(job)) == ("checked", 1, 1, [], True)

    start_import(job.id, actor=cast.operator)
    with pytest.raises(Conflict):
        start_import(job.id, actor=cast.operator)
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.accepted, job.refused_rows.get().row, is_on_disk(job)) == ("done", 1, 3, False)
    assert [(each.import_id, each.author_id) for each in stored(cast)] == [(job.id, cast.operator.id)]
    events = AuditEvent.objects.filter(action__startswith="import.").order_by("sequence")
    assert [each.action for each in events] == ["import.uploaded", "import.started", "import.finished"]


def test_a_quarantine_that_is_settled_during_an_import_covers_its_later_rows(cast, monkeypatch, settings):
    def settle():
        criteria = Criteria(import_id=ImportJob.objects.get().id)
        reject(open_quarantine(criteria, actor=cast.operator).id, "The wrong file", actor=cast.operator)

    job = checked(cast.operator, "customer,category,text\n" + "".join(f"K-1,observation,Note {n}\n" for n in range(15)))
    between_chunks(monkeypatch, settings, settle)
    job = worked(start_import(job.id, actor=cast.operator))
    assert (job.accepted, job.review, cast.recallable("K-1")) == (10, 5, set())


def test_a_fault_of_the_whole_file_goes_back_to_the_matching(cast):
    job = checked(cast.operator, "customer,text,date\nK-1,Gate,04/05/2024\n")
    assert (job.state, job.is_waiting) == ("uploaded", True)
    assert "cannot be told apart" in job.error
    job = worked(check_import(job.id, Options(date_order="dmy"), actor=cast.operator))
    assert (job.state, job.error, job.accepted) == ("checked", "", 1)


def test_the_job_has_the_rights_of_whoever_starts_it(scene):
    job = checked(scene.actor("administrator"), "customer,authority,text\nK-1,system,Gold member\n")
    assert job.accepted == 1
    assert worked(start_import(job.id, actor=scene.operator)).refused == 1


def test_another_workspace_cannot_touch_it(cast, outsider):
    job = checked(cast.operator, MIXED)
    for act in (start_import, cancel_import):
        with pytest.raises(NotFound):
            act(job.id, actor=outsider.operator)


def test_a_dead_run_is_taken_over_from_its_last_chunk(cast, run_jobs, monkeypatch, settings, time_machine):
    def lose_the_database():
        raise OperationalError

    job = start_import(checked(cast.operator, notes(25) + ",Nobody's\n").id, actor=cast.operator)
    with monkeypatch.context() as patch:
        between_chunks(patch, settings, lose_the_database)
        with pytest.raises(OperationalError):
            worked(job)
    assert (worked(job).accepted, abandoned_jobs()) == (10, [])

    time_machine.move_to(timezone.now() + LEASE + timedelta(seconds=1))
    resume_imports()
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.accepted, job.duplicate, job.refused, len(stored(cast))) == ("done", 25, 0, 1, 25)


def test_stopping_keeps_what_is_stored_and_stores_no_more(cast, monkeypatch, settings):
    job = start_import(checked(cast.operator, notes(25)).id, actor=cast.operator)
    between_chunks(monkeypatch, settings, lambda: cancel_import(job.id, actor=cast.operator))
    assert (worked(job).state, job.accepted, len(stored(cast)), is_on_disk(job)) == ("stopped", 10, 10, False)


def test_an_unforeseen_failure_logs_no_content(cast, monkeypatch, settings, caplog):
    def fail():
        raise ValueError("Note number 3")

    between_chunks(monkeypatch, settings, fail)
    job = checked(cast.operator, notes(25))
    assert (job.state, is_on_disk(job)) == ("stopped", False)
    assert "ValueError" in caplog.text
    assert "Note number" not in caplog.text + job.error


def test_uploads_and_refused_rows_go_after_a_day(cast, time_machine):
    waiting, done = checked(cast.operator, MIXED), imported(cast.operator, MIXED)
    assert (clear_old_files(cast.workspace), is_on_disk(waiting), RefusedRow.objects.count()) == (0, True, 2)
    time_machine.move_to(timezone.now() + timedelta(hours=25))
    assert (clear_old_files(cast.workspace), is_on_disk(waiting), RefusedRow.objects.count()) == (2, False, 0)
    assert dict(ImportJob.objects.values_list("id", "state")) == {waiting.id: "stopped", done.id: "done"}


NAMING = {
    "id.csv": "customer,text\nC-1,Has a dog\n",
    "title.csv": "Notes on C-1\ncustomer,text\nK-2,Has a dog\n",
    "wide.csv": f"customer,text\nK-2,Write to {EMAIL}\n".encode("utf-16"),
    "escaped.json": as_json([{"customer": "K-2", "text": f"Mail:\n{EMAIL}"}]),
    "book.xlsx": as_xlsx([["customer", "text"], ["K-2", "Call 020 7946-0958"]]),
    "about C-1.csv": "customer,text\nK-2,Has a dog\n",
}


@pytest.mark.parametrize("name", NAMING)
def test_an_erasure_removes_the_uploads_that_name_the_customer_and_no_other(cast, name):
    describe(cast)
    naming, other = uploaded(cast.operator, NAMING[name], name), uploaded(cast.operator, "customer,text\nC-12,Tall\n")
    assert is_on_disk(naming)
    erase(cast)
    naming.refresh_from_db()
    assert (is_on_disk(naming), naming.file_name, naming.state, is_on_disk(other)) == (False, "", "stopped", True)


def test_an_erasure_removes_the_customers_refused_rows(cast):
    cast.write("K-2")
    imported(cast.operator, MIXED)
    assert RefusedRow.objects.get().cells["customer"] == "K-2"
    erase(cast, "K-2")
    assert not RefusedRow.objects.exists()
