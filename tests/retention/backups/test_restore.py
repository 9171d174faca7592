"""Backing up and restoring a real installation, as docs/backups.md describes."""

import asyncio
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest
from mcp import Client, StdioServerParameters

from tests.api.caller import Caller, ids
from tests.cast import marker
from tests.installation import COMMAND, wait_for
from tests.retention.erasure.dump import dump, rows_holding

pytestmark = pytest.mark.process

KEYS = """
from records.models import Workspace
from tests.cast import Cast
cast = Cast(Workspace.objects.get())
print(cast.secrets[cast.agent.id], cast.secrets[cast.operator.id], cast.secrets[cast.reader.id], cast.reader.id)
"""


def back_up(installation, folder):
    """While it serves."""
    shutil.copytree(installation.home, folder / "home", ignore=shutil.ignore_patterns("memory.sqlite3*"))
    if url := installation.env.get("DATABASE_URL"):
        subprocess.run(["pg_dump", "--format=custom", "--file", folder / "memory.dump", url], check=True)
    else:
        with closing(sqlite3.connect(installation.home / "memory.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [str(folder / "home" / "memory.sqlite3")])


def put_back(installation, folder):
    shutil.rmtree(installation.home)
    shutil.copytree(folder / "home", installation.home)
    if "DATABASE_URL" in installation.env:
        roll_back_in_place(installation, folder)


def is_listening(installation):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", installation.port)) == 0


def erase(operator, customer):
    opened = operator.post("/erasures", {"customer": customer, "regime": "gdpr", "identity_verified": True}, 201)
    route = f"/erasures/{opened['id']}"
    operator.post(f"{route}/approve", {"digest": operator.get(f"{route}/preview")["digest"]}, 202)
    wait_for(lambda: operator.get(route)["status"] == "completed", "the erasure")
    return route


@pytest.mark.parametrize("postgres", [False, pytest.param(True, marks=pytest.mark.services)])
def test_what_happened_since_the_backup_is_true_again_before_the_first_request(install, tmp_path, postgres):
    installation = install(postgres=postgres)
    *secrets, reader_id = installation.python(KEYS).split()
    agent, operator, reader = (Caller(secret, installation.url) for secret in secrets)
    installation.serve()
    gone = erased, forgotten, before_returning, withdrawn = marker(), marker(), marker(), marker()
    operator.put("/customers", {"customer": erased, "emails": [f"{erased}@post.example"]})
    agent.write(erased, text=f"Lives at {erased}"), agent.write("returning", text=before_returning)
    mention, mistake = agent.write("C-2", text=f"Referred by {erased}@post.example"), agent.write("C-2", text=forgotten)
    disputed, settled = agent.write("disputed"), agent.write("settled")
    ended = operator.post("/holds", {"customer": "settled", "reason": "A dispute"}, 201)
    operator.put("/purposes/offers", {"basis": "consent", "description": "Offers by mail"})
    answer = {"customer": "subscriber", "purpose": "offers", "source": "form"}
    agent.put("/consents", answer | {"given": True})
    agent.write("subscriber", purpose="offers", text=withdrawn), agent.write("contesting")

    back_up(installation, tmp_path / "backup")

    agent.put("/consents", answer | {"given": False})
    operator.post("/restrictions", {"customer": "contesting", "reason": "Contested"}, 201)
    request = erase(operator, erased)
    receipt = operator.get(f"{request}/receipt")
    operator.post(f"{erase(operator, 'returning')}/reinstate")
    operator.post(f"/records/{mistake['id']}/forget")
    hold = operator.post("/holds", {"customer": "disputed", "reason": "A lawsuit"}, 201)
    operator.post(f"/holds/{ended['id']}/release")
    installation.python(
        "from django.core.management import call_command; from records.actor import Actor;"
        "from records.models import Workspace; from records.credentials import revoke_key;"
        f"revoke_key({reader_id!r}, actor=Actor.system(Workspace.objects.get())); call_command('sweep')"
    )
    installation.stop()

    put_back(installation, tmp_path / "backup")
    assert all(rows_holding(dump(installation), word) for word in gone)

    ledger = installation.folder / "home-ledger"
    ledger.rename(tmp_path / "unmounted")
    refused = installation.run("serve", "--port", installation.port, check=False)
    assert (refused.returncode, "There is no ledger" in refused.stderr, ledger.exists()) == (1, True, False)
    (tmp_path / "unmounted").rename(ledger)

    server = installation.start("serve", "--port", installation.port)
    wait_for(lambda: is_listening(installation) or server.poll() is not None, "the server")
    assert server.poll() is None, installation.log.read_text()

    at_the_start = dump(installation)
    assert rows_holding(at_the_start, *gone) == []
    assert [row["released_at"] for row in at_the_start["retention_hold"] if "ledger" in row["reason"]] == ["None"]
    assert [installation.files_holding(word) for word in gone] == [[], [], [], []]
    assert [(row["lifted_at"], "ledger" in row["reason"]) for row in at_the_start["records_restriction"]] == [
        ("None", True)
    ]

    assert agent.recall("subscriber", purpose="offers") == agent.recall("contesting") == []
    agent.write("subscriber", purpose="offers", status=422), agent.write("contesting", status=409)

    assert agent.recall(erased) == agent.recall("returning") == []
    agent.write(erased, status=410), agent.write("returning")
    assert operator.get(f"{request}/receipt") == receipt
    assert [(each["id"], each["text"]) for each in agent.recall("C-2")] == [(mention["id"], "Referred by [redacted]")]
    reader.post("/recall", {"customer": "C-2"}, 401)
    assert operator.get(f"/holds/{hold['id']}")["released_at"] is None
    operator.post(f"/records/{disputed['id']}/forget"), operator.post(f"/records/{settled['id']}/forget")
    assert ids(operator.get("/records?status=hidden")["results"]) == {disputed["id"]}
    assert operator.post("/sweeps", status=409)["code"] == "paused"
    assert not operator.get("/audit/verify")["ok"]
    installation.run("confirm_restore", "--workspace", "northwind")
    assert operator.get("/audit/verify")["ok"]


def roll_back_in_place(installation, folder):
    if url := installation.env.get("DATABASE_URL"):
        options = ["--clean", "--if-exists", "--single-transaction", "--dbname", url]
        subprocess.run(["pg_restore", *options, folder / "memory.dump"], check=True)
    else:
        backup, live = (
            closing(sqlite3.connect(each / "memory.sqlite3")) for each in (folder / "home", installation.home)
        )
        with backup as source, live as target:
            source.backup(target)


@pytest.mark.parametrize("postgres", [False, pytest.param(True, marks=pytest.mark.services)])
def test_a_rollback_under_a_running_server_is_noticed_within_a_minute(install, tmp_path, postgres):
    installation = install(postgres=postgres)
    agent, operator = (Caller(secret, installation.url) for secret in installation.python(KEYS).split()[:2])
    server = installation.serve()
    agent.write("C-1"), agent.write("C-2")
    back_up(installation, tmp_path / "backup")
    erase(operator, "C-1")

    roll_back_in_place(installation, tmp_path / "backup")

    def is_replayed():
        reply = operator.send("GET", "/audit?action=backup.restored")
        return reply.is_success and reply.json()["results"]

    wait_for(is_replayed, "the replay", seconds=60)
    assert (len(agent.recall("C-1")), len(agent.recall("C-2")), server.poll()) == (0, 1, None)


@pytest.mark.parametrize("command", ["mcp", pytest.param("worker", marks=pytest.mark.services)])
def test_so_it_is_by_a_process_that_runs_alone(install, tmp_path, command):
    installation = install(redis=command == "worker")
    issue = "from records.credentials import issue_token; print(issue_token('C-1', actor=cast.agent)[1])"
    token = installation.python(KEYS + issue).split()[-1]
    back_up(installation, tmp_path / "backup")
    installation.python(f"{KEYS}from tests.erasing import erase; erase(cast, 'C-2', insist=True)")

    def roll_back_and_wait():
        roll_back_in_place(installation, tmp_path / "backup")
        wait_for(lambda: rows_holding(dump(installation), "backup.restored"), "the replay", seconds=60)

    async def with_a_client():
        env = installation.env | {"MEMORY_ADMIN_TOKEN": token}
        async with Client(StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=env)):
            roll_back_and_wait()

    if command == "mcp":
        asyncio.run(with_a_client())
    else:
        installation.start("worker")
        wait_for(lambda: "The worker is taking jobs" in installation.log.read_text(), "the worker")
        roll_back_and_wait()
