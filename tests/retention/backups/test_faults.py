"""Crashes and lost files."""

from pathlib import Path

import pytest
from django.core.management import CommandError
from django.db import connection, transaction

from records.ledger import files
from records.ledger.entry import LedgerError
from records.models import AuditEvent
from retention.backups import replay_ledger
from retention.forget import forget
from tests.cast import exists
from tests.retention.backups.conftest import command, entry_names

pytestmark = pytest.mark.usefixtures("ledger")


def damage(ledger, name):
    path = Path(ledger.path(name))
    path.write_text(path.read_text().replace('"at": "2', '"at": "1'))


def test_a_change_that_was_rolled_back_is_not_replayed(cast, run_jobs):
    record, other = cast.write(), cast.write()
    with transaction.atomic():
        forget(record.id, actor=cast.system)
        transaction.set_rollback(True)
    forget(other.id, actor=cast.system), run_jobs()
    assert len(entry_names(cast.workspace)) == 2
    replay_ledger()
    assert exists(record)
    assert not cast.workspace.restores.exists()


def test_nothing_is_deleted_if_the_ledger_cannot_be_written(cast, ledger):
    record = cast.write()
    Path(ledger.path(str(cast.workspace.id))).write_text("A file where the folder should be")
    with pytest.raises(LedgerError, match="cannot be written"):
        forget(record.id, actor=cast.operator)
    assert exists(record)


@pytest.mark.parametrize("then", ["another change", "a start"])
def test_an_entry_whose_process_died_after_the_commit_is_not_lost(cast, after_the_backup, then):
    record, other = cast.write(), cast.write()
    with after_the_backup():
        forget(record.id, actor=cast.operator)
        connection.run_on_commit.clear()
        assert not files.listing(cast.workspace.id).committed
        replay_ledger() if then == "a start" else forget(other.id, actor=cast.operator)
    replay_ledger()
    assert not exists(record)


def test_an_empty_ledger_does_not_pass_for_the_real_one(cast, ledger, run_jobs):
    forget(cast.write().id, actor=cast.operator), run_jobs()
    ledger.delete(files.LABEL), ledger.delete(entry_names(cast.workspace)[0])
    for attempt in (replay_ledger, files.create):
        with pytest.raises(LedgerError, match="There is no ledger"):
            attempt()
    with pytest.raises(CommandError, match="There is no ledger"):
        command("verify_audit")
    files.write_label()
    with pytest.raises(LedgerError, match="is incomplete"):
        replay_ledger()


@pytest.mark.parametrize("lose", [damage, lambda ledger, name: ledger.delete(name)])
def test_a_lost_entry_stops_the_start_until_it_is_given_up(cast, after_the_backup, ledger, lose, run_jobs):
    first, second = cast.write(), cast.write()
    with after_the_backup():
        forget(first.id, actor=cast.operator), forget(second.id, actor=cast.operator)
    lose(ledger, name := entry_names(cast.workspace)[0])
    with pytest.raises(CommandError, match="Nothing was changed"):
        command("reset_ledger")
    for attempt in (replay_ledger, lambda: command("verify_audit")):
        with pytest.raises(CommandError, match=f"{name} is missing or damaged"):
            attempt()

    assert "given up: 1." in command("reset_ledger", "--confirm")

    replay_ledger(), run_jobs()
    assert (exists(first), exists(second)) == (True, False)
    assert AuditEvent.objects.get(action="ledger.reset").details == {"lost": 1}
    command("confirm_restore", "--workspace", "northwind"), run_jobs()
    assert "events verified" in command("verify_audit")


def test_after_a_reset_a_backup_that_needs_the_lost_ledger_is_refused(cast, after_the_backup, ledger, run_jobs):
    record = cast.write()
    with after_the_backup():
        forget(record.id, actor=cast.operator), run_jobs()
        for path in Path(ledger.location).glob("**/*.*"):
            path.unlink()
        command("reset_ledger", "--confirm")
        replay_ledger()
    with pytest.raises(LedgerError, match="is incomplete"):
        replay_ledger()
