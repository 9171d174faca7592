"""Has a release store a short history, and keeps each thing that it wrote.

Ava stays. Bo is erased, Cy's erasure waits for a hold, and Di's is approved but its job has not run. The backup is
from before those three, and from before a note of Ava's was forgotten.
"""

import json
import shutil
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from tests.releases.dumps import dump
from tests.releases.product import command, new_key, run_jobs

QUERIES = ["", "deliveries", "доставку", "快递", "Khujand", "gate", "zebra"]


def write_data(folder):
    folder.mkdir()
    command("init", "--workspace", "northwind", "--admin", "admin@northwind.example")
    agent, operator = new_key("agent"), new_key("operator")
    forgotten = _remember(agent, operator)
    repeatable = {"customer": "ava", "text": "Pays on collection", "category": "observation", "authority": "tool"}
    repeatable["source"] = {"system": "chat", "ref": "m-1"}
    first_reply = agent("POST /records", repeatable, headers={"Idempotency-Key": "once"})
    token = agent("POST /tokens", {"customer": "ava", "ttl_seconds": 86400})["token"]
    access = operator("POST /access-requests", {"customer": "ava", "regime": "gdpr", "identity_verified": True})["id"]
    command("sweep")
    dump(folder / "backup.gz")

    operator(f"POST /records/{forgotten['id']}/forget")
    hold = operator("POST /holds", {"customer": "cy", "reason": "A dispute"})["id"]
    erased, held = operator.approve_erasure("bo"), operator.approve_erasure("cy")
    run_jobs()
    recalls = {query: agent.recall("ava", query=query) for query in QUERIES}
    command("sweep")
    unfinished = operator.approve_erasure("di")

    _save(folder / "receipt.json", operator(f"GET /erasures/{erased}/receipt"))
    _save(folder / "access-report.json", operator(f"GET /access-requests/{access}/report"))
    facts = {
        "written_at": timezone.now().isoformat(),
        "keys": {"agent": agent.secret, "operator": operator.secret, "token": token},
        "public_key": operator("GET /receipt-key")["public_key"],
        "ids": {"access": access, "hold": hold, "erased": erased, "held": held, "unfinished": unfinished},
        "held_status": operator(f"GET /erasures/{held}")["status"],
        "forgotten": forgotten,
        "repeatable": {"body": repeatable, "id": first_reply["id"]},
        "recalls": recalls,
    }
    _save(folder / "facts.json", facts)
    command("export_workspace", "--workspace", "northwind", "--output", folder / "export.jsonl")
    dump(folder / "database.gz")
    shutil.copytree(Path(settings.STORAGES["ledger"]["OPTIONS"]["location"]), folder / "ledger")
    shutil.copytree(settings.HOME, folder / "home", ignore=shutil.ignore_patterns("memory.sqlite3*", "*.lock"))


def _remember(agent, operator):
    """Returns the note that will be forgotten."""
    operator("PUT /fields/delivery", {"schema": {"enum": ["pickup", "courier"]}, "consequence": "low"})
    for customer, name in {"ava": "Ava Reyes", "bo": "Bo Lindqvist", "cy": "Cy Okafor", "di": "Di Marsh"}.items():
        operator("PUT /customers", {"customer": customer, "name": name, "emails": [f"{customer}@post.example"]})
        agent.write(customer, f"{name} has a locker at the station")
    for value in ("pickup", "courier"):
        agent.write("ava", None, key="delivery", value=value, category="preference", authority="customer")
    for text in ("Доставка в Хуҷанд по пятницам", "请用快递送到家门口", "Shares a porch with bo@post.example"):
        agent.write("ava", text)
    gate = agent.write("ava", "Has a side gate")
    gate = agent(f"POST /records/{gate['id']}/correct", {"text": "Has a back gate", "authority": "tool"})
    agent.write("ava", "Is easy to reach", category="summary", authority="model", derived_from=[gate["id"]])
    agent.write("ava", "Has moved to Leeds", category="fact", authority="customer")
    operator.write(None, "Deliveries pause on public holidays", authority="staff")
    return agent.write("ava", "Keeps a zebra in the yard", ref="m-2")


def _save(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n")
