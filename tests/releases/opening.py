"""Opens what `writing` kept, in each way that an operator can, and checks that it all still holds."""

import json
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import time_machine
from django.conf import settings
from django.core.cache import cache

from memory_admin.startup import prepare_to_start
from records.models import IndexEntry, Record
from records.recall.terms import TERMS_VERSION
from tests.releases.dumps import restore
from tests.releases.product import Key, command, run_jobs


def open_data(folder):
    facts = _read(folder / "facts.json")
    ledger = Path(settings.STORAGES["ledger"]["OPTIONS"]["location"])
    with time_machine.travel(datetime.fromisoformat(facts["written_at"]) + timedelta(hours=1)):
        assert "verified" in command("verify_receipt", folder / "receipt.json", "--public-key", facts["public_key"])
        for way in (upgraded, restored, loaded):
            cache.clear()
            shutil.rmtree(ledger, ignore_errors=True)
            way(folder, facts, ledger)


def upgraded(folder, facts, ledger):
    _start_with(folder / "database.gz", folder, ledger)
    assert not _restores(facts)
    _check_with_the_job(folder, facts)
    _check_what_was_in_hand(facts)


def restored(folder, facts, ledger):
    _start_with(folder / "backup.gz", folder, ledger)
    assert _restores(facts)
    command("confirm_restore", "--workspace", "northwind")
    _check(folder, facts, lost={"accesses", "last_recalled_at"})  # the recalls came after the backup


def loaded(folder, facts, ledger):
    command("flush", "--no-input")
    command("init", "--workspace", "northwind")
    assert "does not verify" not in command("load_workspace", folder / "export.jsonl", "--workspace", "northwind")
    _check_with_the_job(folder, facts)


def _start_with(database, folder, ledger):
    restore(database)
    shutil.copytree(folder / "ledger", ledger)
    command("migrate")
    prepare_to_start()


def _restores(facts):
    return Key(facts["keys"]["operator"])("GET /audit?action=backup.restored")["results"]


def _check_what_was_in_hand(facts):
    agent, token = Key(facts["keys"]["agent"]), Key(facts["keys"]["token"])
    again = agent("POST /records", facts["repeatable"]["body"], 201, {"Idempotency-Key": "once"})
    assert again["id"] == facts["repeatable"]["id"]
    assert token(f"GET /records/{again['id']}")["id"] == again["id"]


def _check_with_the_job(folder, facts):
    """Not after a restore: the job had not begun, so the ledger has nothing of it."""
    assert Record.objects.filter(text__contains="Marsh").exists()
    _check(folder, facts)
    assert Key(facts["keys"]["operator"])(f"GET /erasures/{facts['ids']['unfinished']}")["status"] == "completed"
    assert not Record.objects.filter(text__contains="Marsh").exists()


def _check(folder, facts, lost=frozenset()):
    agent, operator, ids = Key(facts["keys"]["agent"]), Key(facts["keys"]["operator"]), facts["ids"]
    assert "events verified" in command("verify_audit")
    report = _read(folder / "access-report.json", without=lost)
    del report["made_at"], report["version"]
    assert_says(report, operator(f"GET /access-requests/{ids['access']}/report"), "the access report")
    assert operator(f"GET /erasures/{ids['erased']}/receipt") == _read(folder / "receipt.json")
    _check_recall(agent, facts)

    forgotten = facts["forgotten"]
    assert agent.write("ava", forgotten["text"], forgotten["source"]["ref"], 422)["code"] == "forgotten"
    assert agent.write("bo", "Is back", status=410)["code"] == "customer_erased"
    assert not Record.objects.filter(text__regex="zebra|Lindqvist|bo@post").exists()

    run_jobs()
    assert operator(f"GET /erasures/{ids['held']}")["status"] == facts["held_status"] != "completed"
    assert Record.objects.filter(text__contains="Okafor").exists()
    assert "Okafor" not in json.dumps(agent.recall("cy"))
    operator(f"POST /holds/{ids['hold']}/release")
    run_jobs()
    assert operator(f"GET /erasures/{ids['held']}")["status"] == "completed"
    assert not Record.objects.filter(text__contains="Okafor").exists()

    assert IndexEntry.objects.filter(terms_version=TERMS_VERSION).count() == Record.objects.count()
    _check_recall(agent, facts)
    assert agent.write("ava", "Has a new bell")["status"] == "active"
    assert "events verified" in command("verify_audit")


def _check_recall(agent, facts):
    """A later release may rank in another order, and find more for a query."""
    for query, records in facts["recalls"].items():
        found = {record["id"]: record for record in agent.recall("ava", query=query)}
        assert_says({record["id"]: record for record in records}, found, f"the recall of {query!r}")
        assert query or len(found) == len(records)
    assert "courier" in agent("POST /profile", {"customer": "ava"})["text"]


def assert_says(old, new, where):
    """A later release may add members, but changes none."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, part in old.items():
            assert name in new, f"{where} lacks {name}"
            assert_says(part, new[name], f"{where}.{name}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, parts in enumerate(zip(old, new, strict=True)):
            assert_says(*parts, f"{where}[{number}]")
    else:
        assert old == new, f"{where} was {old!r}, and is {new!r}"


def _read(path, without=()):
    return json.loads(path.read_text(), object_pairs_hook=lambda pairs: {k: v for k, v in pairs if k not in without})
