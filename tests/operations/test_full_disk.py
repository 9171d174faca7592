"""A disk with no room left is named, and nothing that was cut short passes for whole."""

import errno
import os
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.management import CommandError, call_command
from django.db import OperationalError
from django.test import Client
from django.urls import reverse
from psycopg.errors import DiskFull

from memory_admin.outage import failure_page
from records.ledger import files as ledger_files
from records.ledger.entry import LedgerUnavailable
from records.models.transfer import ImportJob

FULL = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_an_upload_that_did_not_fit_is_not_left_to_import(scene, monkeypatch):
    save, browser = FileSystemStorage._save, scene.client()

    def save_a_part(storage, name, content):
        save(storage, name, ContentFile(content.read(25)))
        raise FULL

    monkeypatch.setattr(FileSystemStorage, "_save", save_a_part)
    browser.raise_request_exception = False
    page = browser.post(reverse("imports:new"), {"file": ContentFile(b"customer,text\nC-1,Owes 5000\n", "debts.csv")})
    assert not default_storage.exists(ImportJob.objects.get().upload_name)
    assert (page.status_code, "disk is full" in page.text) == (503, True)


def caused(error, cause):
    error.__cause__ = cause
    return error


def test_the_page_names_a_full_disk_whatever_met_it_and_a_missing_ledger(rf, monkeypatch):
    monkeypatch.setattr("memory_admin.outage.note_failure", lambda _: None)

    def page_for(error):
        try:
            raise error
        except Exception:
            return failure_page(rf.get("/")).text

    with closing(sqlite3.connect(":memory:")) as small, pytest.raises(sqlite3.OperationalError) as in_sqlite:
        small.executescript("PRAGMA max_page_count = 1; CREATE TABLE t (a)")
    for cause in (in_sqlite.value, DiskFull()):
        assert "disk is full" in page_for(caused(OperationalError(), cause))
    assert "disk is full" in page_for(caused(LedgerUnavailable(), FULL))
    assert "Nothing was changed" in page_for(LedgerUnavailable())
    assert "check first whether it was saved" in page_for(OperationalError())


def test_a_ledger_with_no_room_is_down(db, monkeypatch):
    assert Client().get("/readyz").json()["status"] == "ok"
    monkeypatch.setattr(
        shutil, "disk_usage", lambda path: SimpleNamespace(free=0 if str(path) == ledger_files.location() else 10**9)
    )
    assert Client().get("/readyz").json() == {"status": "degraded", "checks": {"database": "ok", "ledger": "down"}}


@pytest.mark.parametrize(
    ("error", "told"),
    [(FULL, "disk is full"), (OperationalError("Ava"), "database"), (LedgerUnavailable("No ledger."), "No ledger")],
)
def test_a_command_reports_an_outage_in_a_line(workspace, monkeypatch, error, told):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("memory_admin.management.commands.create_key.create_key", fail)
    with pytest.raises((CommandError, type(error))) as raised:
        call_command("create_key", workspace=workspace.slug, role="agent", name="Bot")
    assert (raised.type, told in str(raised.value), "Ava" in str(raised.value)) == (CommandError, True, False)
