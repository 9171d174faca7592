"""Deleted text leaves the database's own files."""

import subprocess

import psycopg
import pytest
import time_machine
from django.db import connection
from django.urls import reverse

from records.db import compaction, deleted_bytes
from records.errors import Conflict
from retention.compaction import compact
from retention.expiry.decisions import DeleteReason, delete_awaiting
from retention.expiry.sweep import sweep
from retention.forget import forget, withdraw_source
from tests.cast import days, marker
from tests.erasing import describe, erase
from tests.retention.expiry.shortcuts import add_policy

pytestmark = pytest.mark.django_db(transaction=True)
IS_SQLITE = connection.vendor == "sqlite"

FILES_HOLDING = """
    SELECT relname FROM pg_class WHERE relnamespace <> 'information_schema'::regnamespace
    AND position(%s::bytea IN pg_read_binary_file(pg_relation_filepath(oid), 0, 1000000000, true)) > 0
"""


def files_holding(word):
    with connection.cursor() as cursor:
        cursor.execute("CHECKPOINT")
        cursor.execute(FILES_HOLDING, [word.encode()])
        return {name for (name,) in cursor.fetchall()}


DELETIONS = {
    "forgetting": lambda record, actor: forget(record.id, actor=actor),
    "withdrawal": lambda record, actor: withdraw_source(record.source_system, record.source_ref, actor=actor),
    "reviewer": lambda record, actor: delete_awaiting([record.id], DeleteReason.values[0], actor=actor),
}


@pytest.mark.parametrize("deletion", DELETIONS)
def test_a_sweep_clears_sqlites_files_after_any_deletion_and_only_then(cast, monkeypatch, deletion):
    purge, purges = deleted_bytes.purge_deleted_bytes, []
    monkeypatch.setattr(deleted_bytes, "purge_deleted_bytes", lambda: purges.append(1) or purge())
    word = marker()
    add_policy(cast, authority="tool", idle_days=30, action="review")
    with time_machine.travel(days(-31)):
        record, _ = cast.write(text=word), cast.write()
    sweep(cast.workspace)
    DELETIONS[deletion](record, cast.operator)
    assert purges == []
    assert not IS_SQLITE or sqlite_holds(word)
    sweep(cast.workspace)
    assert not (IS_SQLITE and sqlite_holds(word))
    sweep(cast.workspace)
    assert len(purges) == IS_SQLITE


def sqlite_holds(word):
    """In another process: closing a file here would drop this process's locks on it."""
    name = connection.settings_dict["NAME"]
    return subprocess.run(["grep", "-qs", word, name, f"{name}-wal"], check=False).returncode == 0


def test_compact_removes_erased_text_from_the_data_files(scene, monkeypatch):
    word, kept, client = marker(), marker(), scene.client()
    scene.write(word, text=word), describe(scene, word, name=word, emails=[f"{word}@post.example"])
    scene.write("C-2", text=f"{kept} knows {word}@post.example")

    def is_due():
        return "memory-admin compact" in client.get(reverse("overview:index")).text

    assert not is_due()
    if IS_SQLITE:
        erase(scene, word), compact()
        assert (sqlite_holds(word), sqlite_holds(kept), is_due()) == (False, True, False)
        return
    monkeypatch.setattr(compaction, "PATIENCE_SECONDS", 0.3)
    with psycopg.connect(**connection.get_connection_params() | {"cursor_factory": None}) as reader:
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        reader.execute("SELECT 1")
        erase(scene, word)
        with pytest.raises(Conflict, match="older transaction"):
            compact()
    assert is_due()
    assert {"records_record", "records_customer", "one_customer_per_id"} <= files_holding(word)
    monkeypatch.undo()
    compact()
    assert (files_holding(word), is_due()) == (set(), False)
    assert "records_record" in files_holding(kept)
