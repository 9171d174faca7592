import pytest

from retention.backups import replay_ledger
from retention.bulk.job import stop_fix
from retention.bulk.rules import Fix
from retention.models import BulkFix
from tests.retention.bulk.fixing import finished, fixed, started


@pytest.mark.parametrize("fix", [Fix("correct", "Elder", "Alder"), Fix("forget"), Fix("quarantine")], ids=str)
def test_what_was_fixed_in_bulk_stays_out_of_recall(cast, after_the_backup, fix):
    wrong, other = cast.write(text="Lives in Elder Street"), cast.write()
    with after_the_backup():
        fixed(cast, fix, [wrong])
    assert cast.recallable() == {wrong, other}
    replay_ledger()
    assert cast.recallable() == {other}


def test_no_earlier_version_of_a_note_brings_the_phrase_back(cast, after_the_backup):
    note, other = cast.write(text="Lives in Elder Street"), cast.write()
    with after_the_backup():
        for floor in ("first", "second"):
            note = cast.write(text=f"Lives in Elder Street, {floor} floor", replaces=note.id)
        fixed(cast, records=[note])
    replay_ledger()
    assert cast.recallable() == {other}


def test_a_stopped_job_does_not_start_again(cast, after_the_backup, monkeypatch):
    monkeypatch.setattr("retention.bulk.job.enqueue", lambda *_: None)
    kept = cast.write()
    job = started(cast, Fix("forget"))
    with after_the_backup():
        stop_fix(job.id, actor=cast.operator)
    assert BulkFix.objects.get().status == "queued"
    replay_ledger()
    assert (finished(job).status, cast.recallable()) == ("stopped", {kept})
