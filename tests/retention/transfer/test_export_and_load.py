"""A workspace goes out and comes back with nothing lost, and nothing that was erased returns."""

import io
import json
import re
import threading
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection

from memory_admin.accounts.models import Membership
from memory_admin.exports import load_export, record_lines, workspace_lines
from memory_admin.setup import create_workspace
from records.audit.chain import verify_chain
from records.credentials import authenticate
from records.errors import Conflict, Forbidden, Gone, Invalid, Refused
from records.ledger.reading import committed_entries
from records.models import AuditEvent, Record, Workspace
from retention.forget import forget
from retention.holds import place_hold
from retention.transfer.lines import read_header, read_lines, sealed
from retention.transfer.tables import CARRIED, LEFT_OUT
from tests.erasing import erase, uncompacted  # noqa: F401
from tests.records.importing.files import bring, stored
from tests.retention.transfer.lived_in import ODD_TEXT, live_in, recalls
from tests.scene import Scene

pytestmark = pytest.mark.usefixtures("uncompacted")

ID = re.compile(r"[0-9a-f]{8}-?(?:[0-9a-f]{4}-?){3}[0-9a-f]{12}")
TEAM = {
    "accounts.User": "the header names the team; passwords and second factors stay behind",
    "accounts.Membership": "the header names the team; a file gives nobody access",
    "accounts.SealedNote": "is about a form that a browser has just sent",
    "accounts.RetiredSecrets": "is about this installation's secrets",
    "accounts.Invitation": "would give access",
}


def export(scene):
    return b"".join(workspace_lines(scene.system))


def load(data, slug="copy"):
    copy = Scene(create_workspace(slug))
    copy.loaded = load_export(io.BytesIO(data), copy.system)
    return copy


def rows_of(data):
    rows = {}
    for line in read_lines(io.BytesIO(data)):
        rows.setdefault(line["type"], []).append(line["row"])
    return rows


def resealed(data, edit):
    header = read_header(io.BytesIO(data))
    return b"".join(sealed(header, map(edit, read_lines(io.BytesIO(data)))))


def commit():
    while connection.run_on_commit:
        connection.run_on_commit.pop(0)[1]()


@pytest.fixture
def lived_in(scene):
    live_in(scene)
    return scene


def test_each_model_is_exported_or_left_out_for_a_reason():
    """Add a new model to CARRIED or LEFT_OUT in retention/transfer/tables.py."""
    own = {
        model._meta.label
        for model in apps.get_models()
        if model._meta.app_label in ("records", "retention", "accounts")
    }
    assert sorted([*(table.label for table in CARRIED), *LEFT_OUT, *TEAM]) == sorted(own)


def test_each_column_is_exported_or_left_out_for_a_reason(lived_in):
    """A new column leaves in every export. Add it to exported_columns.txt if it may, or else to its table's `omit`."""
    rows = rows_of(export(lived_in))
    for table in CARRIED:
        assert table.type in rows, f"tests/retention/transfer/lived_in.py makes no {table.label}"
        assert table.omit.keys() <= {each.name for each in table.model._meta.get_fields()}
    exported = {f"{table.type}.{name}" for table in CARRIED for row in rows[table.type] for name in row}
    assert exported == set(Path(__file__).with_name("exported_columns.txt").read_text().split())
    referred_to = {each.related_model for table in CARRIED for each in table.columns.values() if each.is_relation}
    assert referred_to <= {table.model for table in CARRIED}


def test_a_copy_has_every_row_and_gives_the_same_recalls(lived_in):
    data = export(lived_in)
    copy = load(data)
    assert (copy.loaded.has_new_ids, copy.loaded.audit_verified) == (True, True)
    assert recalls(copy.workspace) == recalls(lived_in.workspace)
    assert any(ODD_TEXT in found[0] for answer in recalls(copy.workspace) for found in answer)
    statuses = [each.status for each in stored(copy)]
    assert statuses == [each.status for each in stored(lived_in)]
    assert len(set(statuses)) == 7

    before, after = rows_of(data), rows_of(export(copy))
    for rows in (before, after):  # each export logs itself
        rows["read"] = [each for each in rows["read"] if each["way"] != "export"]
    for kind in before.keys() - {"key", "audit_event"}:
        assert ID.sub("", json.dumps(after[kind])) == ID.sub("", json.dumps(before[kind])), kind
    events = [[each["action"], each["at"]] for each in before["audit_event"]]
    assert [each for each in ([row["action"], row["at"]] for row in after["audit_event"]) if each in events] == events


def test_a_copy_refers_to_no_row_of_the_original(lived_in):
    """Name a column that holds ids in its table's `ids_inside`."""
    data = export(lived_in)
    old = {row["id"].replace("-", "") for rows in rows_of(data).values() for row in rows if "id" in row}
    for kind, rows in rows_of(export(load(data))).items():
        for name, value in (part for row in rows for part in row.items() if part[0] != "receipt"):
            assert not old & {each.replace("-", "") for each in ID.findall(json.dumps(value))}, f"{kind}.{name}"


def test_what_was_kept_out_stays_out_of_a_copy(lived_in):
    copy = load(export(lived_in))
    with pytest.raises(Gone):
        copy.write("C-3")
    with pytest.raises(Refused):
        copy.write(text="Forgotten", source_ref="call-9")
    assert copy.submit(text="The side gate sticks").outcome == "duplicate"
    held = Record.objects.get(workspace=copy.workspace, text=ODD_TEXT)
    assert forget(held.id, actor=copy.operator).held == {held.id}


def test_a_file_gives_nobody_access_but_the_history_names_them(lived_in):
    copy = load(export(lived_in))
    approved = Record.objects.get(workspace=copy.workspace, text="Trade customer")
    assert not Membership.objects.filter(workspace=copy.workspace).exists()
    assert Membership.past_and_present.get(workspace=copy.workspace).user_id == approved.decided_by
    assert authenticate(lived_in.secrets[lived_in.agent.id])[0].workspace == lived_in.workspace
    assert not copy.workspace.keys.filter(revoked_at=None).exists()


def test_the_audit_chain_verifies_after_a_load_and_a_forged_one_is_reported(scene):
    def forge(line):
        return line | {"row": line["row"] | {"action": "forged"}} if line["type"] == "audit_event" else line

    scene.write()
    data = export(scene)
    copy = load(data)
    assert verify_chain(copy.workspace).broken_at is None
    assert not load(resealed(data, forge), "forged").loaded.audit_verified
    assert (
        AuditEvent.objects.get(workspace__slug="forged", action="workspace.loaded").details["source_verified"] is False
    )


def test_an_old_export_brings_back_nothing_that_was_erased_or_forgotten_since(scene):
    scene.write("C-1")
    forgotten, held = scene.write("C-2", text="Forgotten later"), scene.write("C-2", text="Held later")
    data = export(scene)
    erase(scene, "C-1")
    forget(forgotten.id, actor=scene.operator)
    place_hold("Dispute", record_id=held.id, actor=scene.operator)
    commit()

    copy = load(data)
    (left,) = stored(copy)
    assert (left.text, copy.workspace.holds.get().record_id) == ("Held later", left.id)
    with pytest.raises(Gone):
        copy.write("C-1")
    commit()
    steps = [step for entry in committed_entries(copy.workspace) for step in entry.steps]
    assert {step.kind for step in steps} >= {"erasure", "forget", "hold"}


def test_nor_what_was_erased_in_the_workspace_that_it_moved_to(scene):
    scene.write("C-1")
    data = export(scene)
    moved = load(data, "moved")
    assert len(stored(moved)) == 1
    erase(moved, "C-1")
    commit()
    assert stored(load(data, "again")) == []


def last_line_off(data):
    return b"".join(data.splitlines(keepends=True)[:-1])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (last_line_off, "last line is missing"),
        (lambda data: data[:-200], "cut off or damaged"),
        (lambda data: data.replace(b"Has a dog", b"Has a cat"), "was changed"),
        (lambda data: data + data, "was changed"),
        (lambda data: data.replace(b'"memory_admin_export":1', b'"memory_admin_export":2'), "format 2.*Upgrade"),
        (lambda data: resealed(data, lambda line: line | {"row": line["row"] | {"novel": 1}}), "novel.*Upgrade"),
        (lambda data: resealed(data, lambda line: line | {"row": dict.fromkeys(line["row"])}), "does not fit"),
        (lambda data: b"customer,text\n", "not from export_workspace"),
    ],
)
def test_a_damaged_or_newer_export_loads_nothing(scene, damage, message):
    scene.write(text="Has a dog")
    with pytest.raises(Invalid, match=message):
        load(damage(export(scene)))
    assert Record.objects.count() == 1


def test_an_export_from_before_a_column_existed_loads(scene):
    scene.write()
    older = resealed(export(scene), lambda line: line | {"row": {k: v for k, v in line["row"].items() if k != "note"}})
    assert stored(load(older))[0].note == ""


def test_a_load_needs_an_empty_workspace_and_an_administrator(scene, outsider):
    outsider.write()
    with pytest.raises(Conflict, match="not empty"):
        load_export(io.BytesIO(export(scene)), outsider.system)
    with pytest.raises(Forbidden):
        load_export(io.BytesIO(export(scene)), outsider.operator)
    with pytest.raises(Forbidden):
        next(workspace_lines(scene.operator))


def test_an_export_holds_nothing_of_another_workspace(scene, outsider):
    live_in(outsider)
    assert rows_of(export(scene)).keys() <= {"workspace", "audit_event", "read"}
    assert list(record_lines(scene.system)) == []


def test_records_of_every_status_are_exported_and_only_the_recallable_come_back_by_import(lived_in, outsider):
    data = b"".join(record_lines(lived_in.system))
    lines = [json.loads(line) for line in data.decode().splitlines()]
    assert [(each["format"], each["text"], each["status"]) for each in lines] == [
        (1, each.text, each.status) for each in sorted(stored(lived_in), key=lambda each: each.created_at)
    ]
    bring(outsider, data, "records.jsonl")
    texts = {each.text for each in stored(outsider)}
    assert {ODD_TEXT, "Lives at number 21", "The side gate sticks"} <= texts
    kept_out = {
        "Lives at number 12",
        "Owns the street",
        "Hidden by the agent",
        "Parcels go next door",
        "Restricted parcel",
    }
    assert not texts & kept_out
    with pytest.raises(Invalid, match="load_workspace"):
        bring(outsider, export(lived_in), "workspace.jsonl")


@pytest.mark.django_db(transaction=True)
def test_an_export_is_of_one_instant_and_does_not_stop_writes(scene):
    def write():
        Scene(Workspace.objects.get()).write("C-2")
        connection.close()

    scene.write("C-1")
    lines = workspace_lines(scene.system)
    header = next(lines)
    (writer := threading.Thread(target=write)).start()
    writer.join()
    rows = rows_of(header + b"".join(lines))
    assert (len(rows["customer"]), len(rows["record"]), Record.objects.count()) == (1, 1, 2)
