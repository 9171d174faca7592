"""The ledger goes missing, or the database goes back in time, under a process that keeps running."""

from pathlib import Path

import pytest
from django.urls import reverse

from memory_admin import rollbacks
from memory_admin.api.problems import as_problem
from memory_admin.mcp.calls import admit_token
from memory_admin.mcp.tools import TOOLS
from records.db.sqlite_files import file_identity
from records.ledger import files
from records.models import AuditEvent
from retention.backups import replay_ledger
from retention.expiry.sweep import sweep
from retention.forget import forget
from retention.holds import place_hold
from tests.cast import days, exists
from tests.erasing import erase
from tests.retention.backups.conftest import entry_names
from tests.retention.expiry.shortcuts import add_policy


def by_rest(scene, api):
    operator = api.operator
    return lambda record: operator.send("POST", f"/records/{record.id}/forget").status_code


def by_mcp(scene, api):
    actor = admit_token(api.agent.token().secret)

    def call(record):
        try:
            TOOLS["forget_memory"].call(actor, {"id": str(record.id)})
        except Exception as error:
            return as_problem(error).status
        return 200

    return call


def by_page(scene, api):
    client = scene.client()
    client.raise_request_exception = False

    def press(record):
        url = reverse("records:forget", args=[record.id])
        return client.post(url, {"previewed": client.get(url).context["previewed"]}).status_code

    return press


@pytest.mark.parametrize("way", [by_rest, by_mcp, by_page])
@pytest.mark.parametrize("in_its_place", ["nothing", "an empty folder", "an older copy"])
def test_without_its_ledger_a_deletion_gets_503_and_changes_nothing(scene, api, ledger, run_jobs, way, in_its_place):
    record, delete = scene.write(), way(scene, api)
    forget(scene.write().id, actor=scene.operator), run_jobs()
    folder, events = Path(ledger.location), AuditEvent.objects.count()
    away = folder.rename(folder.with_name("away"))
    if in_its_place != "nothing":
        folder.mkdir()
    if in_its_place == "an older copy":
        files.write_label()
    before = sorted(folder.parent.rglob("*"))

    assert delete(record) == 503

    assert (scene.recallable(), AuditEvent.objects.count()) == ({record}, events)
    assert sorted(folder.parent.rglob("*")) == before
    assert scene.write("C-2")
    (folder / files.LABEL).unlink(missing_ok=True)
    away.replace(folder)
    replay_ledger()
    assert delete(record) < 400
    assert scene.recallable() == set()


def test_without_its_ledger_a_sweep_deletes_nothing(cast, ledger):
    record = cast.write(stored_at=days(-20))
    add_policy(cast, "Ten days", max_age_days=10)
    Path(ledger.location).rename(Path(ledger.location).with_name("away"))
    assert (sweep(cast.workspace).status, exists(record)) == ("failed", True)


def test_a_database_that_is_behind_deletes_nothing_that_it_does_not_know_to_be_held(cast, api, after_the_backup):
    record = cast.write()
    with after_the_backup():
        place_hold("A lawsuit", record_id=record.id, actor=cast.operator)
    api.operator.post(f"/records/{record.id}/forget", status=503)
    assert rollbacks.look(file_identity()) is None
    assert api.operator.post(f"/records/{record.id}/forget")["held"] == 1


def test_a_look_replays_and_keeps_what_was_written_since_the_rollback(cast, after_the_backup):
    erased = cast.write()
    with after_the_backup():
        erase(cast)
    later = cast.write("C-2")
    assert rollbacks.look(file_identity()) is None
    assert (exists(erased), exists(later)) == (False, True)


def test_a_look_is_cheap_while_all_is_well(cast, ledger, run_jobs, monkeypatch, django_assert_num_queries):
    forget(cast.write().id, actor=cast.operator), run_jobs()
    listings = []
    monkeypatch.setattr(files, "listing", listings.append)
    with django_assert_num_queries(2):
        rollbacks.look(file_identity())
    assert listings == []


def test_a_process_stops_if_it_cannot_catch_up(cast, after_the_backup, ledger):
    with after_the_backup():
        forget(cast.write().id, actor=cast.operator)
    assert "was replaced" in rollbacks.look(-1)
    ledger.delete(entry_names(cast.workspace)[-1])
    assert "is incomplete" in rollbacks.look(file_identity())
