"""A workspace that moves keeps its audit chain, and leaves no database behind that could serve what is erased later."""

import sqlite3
from contextlib import closing

import pytest
from django.db import transaction

from memory_admin.accounts.actions import add_member
from memory_admin.accounts.models import User
from memory_admin.setup import create_workspace
from records.audit.verify import confirm_restore, verify_audit
from records.ledger.entry import LedgerError
from records.models import AuditEvent, Workspace
from retention.backups import replay_ledger
from retention.erasure.receipt import get_receipt
from retention.expiry.sweep import sweep
from retention.transfer.left_behind import delete_old_database, refuse_if_moved_away
from tests.erasing import erase, uncompacted  # noqa: F401
from tests.retention.transfer.test_export_and_load import commit, export, load, stored
from tests.scene import Scene

pytestmark = pytest.mark.usefixtures("db", "uncompacted")


def links(workspace):
    return list(workspace.audit_events.order_by("sequence").values_list("sequence", "digest"))


def in_another_database(act):
    with transaction.atomic():
        result = act()
        commit()
        transaction.set_rollback(True)
    return result


def first_home():
    scene = Scene(create_workspace("northwind"))
    scene.write("C-2", actor=scene.actor(), authority="staff"), scene.write("C-1")
    receipt = get_receipt(erase(scene).id, actor=scene.operator)
    commit()
    return export(scene), links(scene.workspace), receipt, scene.workspace


def second_home(data, slug="northwind"):
    workspace = create_workspace(slug)
    add_member(workspace, "administrator@northwind.example", "administrator")
    sweep(workspace), commit()
    moved = load(data, slug)
    commit()
    return moved


@pytest.mark.parametrize("again", ["once", "and on", "and is copied"])
def test_every_event_keeps_its_sequence_and_digest(again):
    data, before, receipt, _ = in_another_database(first_home)
    if again == "and on":
        data = in_another_database(lambda: export(second_home(data)))
    moved = second_home(data)
    if again == "and is copied":
        moved = second_home(export(moved), "copy")
    moved.write("C-2")
    after = links(moved.workspace)
    assert after[: len(before)] == before
    assert (receipt["audit"]["sequence"], receipt["audit"]["digest"]) in after
    assert moved.loaded.audit_verified
    assert (verify_audit(moved.workspace).ok, verify_audit(moved.workspace).verified) == (True, len(after))
    assert moved.workspace.audit_events.filter(action="workspace.created", sequence__gt=len(before)).exists()


@pytest.mark.parametrize("change", ["to the old id", "to nobody"])
def test_a_moved_event_names_the_member_here_and_cannot_be_changed_unseen(change):
    moved = second_home(in_another_database(first_home)[0])
    own = AuditEvent.objects.filter(action="record.written", actor_id=User.objects.get().id)
    ((old_id, _),) = AuditEvent.objects.get(action="workspace.loaded").details["people"]
    sequence = own.get().sequence
    own.update(actor_id=old_id if change == "to the old id" else None)
    assert verify_audit(moved.workspace).broken_at == sequence


def test_a_move_hides_no_lost_stretch(scene):
    assert scene.agent
    in_another_database(lambda: (scene.write(), sweep(scene.workspace)))
    replay_ledger(), commit()
    moved = load(export(scene))
    commit()
    assert not verify_audit(moved.workspace).ok
    confirm_restore(actor=moved.system), commit()
    assert (verify_audit(moved.workspace).ok, len(verify_audit(moved.workspace).gaps)) == (True, 1)


def test_the_old_database_is_not_served_and_its_export_learns_of_later_erasures():
    data, *_, old = in_another_database(first_home)
    in_another_database(lambda: erase(second_home(data), "C-2"))
    assert stored(second_home(data)) == []
    refuse_if_moved_away()
    Workspace.objects.create(id=old.id, slug="old")
    with pytest.raises(LedgerError, match="old was loaded into another database"):
        refuse_if_moved_away()


@pytest.mark.parametrize("old_file", ["all loaded", "changed since", "has another workspace", "unrelated"])
def test_the_old_file_is_deleted_only_if_nothing_is_lost_with_it(tmp_path, old_file):
    data, before, _, old = in_another_database(first_home)
    second_home(data)
    loaded, other = (old.id.hex, "northwind", before[-1][1]), ("1" * 32, "contoso", "")
    rows = {"all loaded": [loaded], "changed since": [(*loaded[:2], "new")], "unrelated": [other]}
    with closing(sqlite3.connect(path := tmp_path / "memory.sqlite3")) as database, database:
        database.execute("CREATE TABLE records_workspace (id, slug, audit_digest)")
        database.executemany("INSERT INTO records_workspace VALUES (?, ?, ?)", rows.get(old_file, [loaded, other]))
    if old_file in ("all loaded", "unrelated"):
        delete_old_database(path)
    else:
        with pytest.raises(LedgerError, match="not loaded here"):
            delete_old_database(path)
    assert path.exists() == (old_file != "all loaded")
