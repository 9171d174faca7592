"""A change that holds its lock for long, and a database that stops answering or taking writes."""

import asyncio
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import environ
import httpx
import psycopg
import pytest
from django.conf import settings
from django.db import IntegrityError, OperationalError, connection, connections
from django.test import Client

from memory_admin.asgi import application
from memory_admin.tasks import pick_up
from records.change import change
from records.db import health
from records.db.dialect import is_postgresql
from records.db.noting import _SharedCommit, write_when_free
from records.db.postgresql import base as postgresql
from records.db.shelf import SUFFIX
from records.models import Access, Read, Record, Run, RunStep
from tests.api.caller import Caller, record
from tests.cast import fresh, marker
from tests.installation import wait_for
from tests.records.recall.shortcuts import ask
from tests.services import own_services

pytestmark = pytest.mark.django_db(transaction=True)

HANG_SECONDS = 20  # only so that a failing test ends


@contextmanager
def slow_change(cast):
    """Gives a function that says whether the change still has the lock."""
    has_lock, may_end = threading.Event(), threading.Event()

    def hold():
        with change(cast.system):
            has_lock.set()
            may_end.wait(HANG_SECONDS)
            has_lock.clear()
        connection.close()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(hold)
        has_lock.wait()
        try:
            yield has_lock.is_set
        finally:
            may_end.set()


def web():
    return httpx.AsyncClient(transport=httpx.ASGITransport(application), base_url="http://localhost")


def call(client, caller, path, body):
    headers = {"Authorization": f"Bearer {caller.secret}", "Accept": "application/json, text/event-stream"}
    return client.post(path, json=body, headers=headers)


def tool(name, **arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}


def test_waiting_writes_leave_threads_for_others_and_go_through_afterwards(api, cast, outsider, settings):
    settings.LOCK_TIMEOUT = 3 * HANG_SECONDS
    outsider.write(text="Has a side gate")
    other = Caller.of(outsider, outsider.agent)
    agent, token, other_token = api.agent, api.agent.token(), other.token()

    async def crowd():
        async with web() as client:
            with slow_change(cast) as is_held:
                writes = [call(client, agent, "/api/v1/records", record()) for _ in range(20)]
                writes += [call(client, token, "/mcp", tool("save_memory", text=f"Note {n}")) for n in range(9)]
                writes = [asyncio.create_task(each) for each in writes]
                while is_held() and sum(each.done() for each in writes) < 4:  # those that find the queue full
                    await asyncio.sleep(0.05)
                assert "side gate" in (await call(client, other, "/api/v1/recall", {"customer": "C-1"})).text
                assert "side gate" in (await call(client, other_token, "/mcp", tool("search_memory"))).text
                assert (await client.get("/readyz")).status_code == 200
                assert is_held()
            return await asyncio.gather(*writes)

    statuses = [reply.status_code for reply in asyncio.run(crowd())]
    assert sorted(statuses) == [200] * 9 + [201] * 16 + [503] * 4  # 16 may wait
    assert Record.objects.filter(workspace=cast.workspace).count() == 25
    wait_for(lambda: Access.objects.filter(workspace=outsider.workspace).count() == 2, "the access log", HANG_SECONDS)


@pytest.fixture
def killed_before_its_turn(monkeypatch):
    monkeypatch.setattr(write_when_free.__self__, "_write_later", lambda _: None)
    monkeypatch.setattr(write_when_free.__self__, "_put_off", 0)
    monkeypatch.setattr(write_when_free.__self__, "_is_held_long", False)


@pytest.mark.usefixtures("killed_before_its_turn")
def test_what_is_served_during_a_long_change_is_in_the_access_log_even_if_the_process_dies(cast, run_jobs):
    gate = cast.write(text="Has a side gate")
    stranger = marker()
    with slow_change(cast) as is_held:
        assert ask(cast, "gate", purpose="support").records == [gate]
        assert ask(cast, customer=stranger).records == []
        assert is_held()
    assert not any(stranger.encode() in each.read_bytes() for each in settings.HOME.glob("*.sqlite3*"))
    for _ in range(2):
        pick_up()
        run_jobs()
    logged = [(each.customer_id, each.actor_id, each.purpose, each.records) for each in Access.objects.order_by("at")]
    assert logged == [(gate.customer_id, cast.agent.id, "support", [gate.id]), (None, cast.agent.id, "general", [])]
    assert fresh(gate).last_recalled_at
    Access.objects.all().delete()
    pick_up()
    run_jobs()
    assert not Access.objects.exists()


@pytest.mark.sqlite_only
@pytest.mark.usefixtures("killed_before_its_turn")
def test_so_are_the_read_log_and_a_runs_steps_and_each_is_written_once(api, cast, run_jobs):
    agent, operator, gate = api.agent, api.operator, cast.write(text="Has a side gate")
    agent.recall(run="earlier"), agent.recall(run="cleared")
    with slow_change(cast) as is_held:
        for run in ("earlier", "cleared", "new"):
            agent.recall(run=run)
        operator.recall()
        assert is_held()
    Run.objects.filter(name="cleared").delete()
    shelf = Path(f"{connection.settings_dict['NAME']}{SUFFIX}")
    before = shelf.read_bytes()
    for _ in range(2):
        shelf.write_bytes(before)  # as if killed again, before it was cleared
        pick_up()
        run_jobs()
    steps = [(each.run.name, each.records) for each in RunStep.objects.order_by("at")]
    assert steps == [(run, [gate.id]) for run in ("earlier", "earlier", "new")]
    assert [each.records for each in Read.objects.all()] == [[gate.id]]


def test_reads_that_wait_together_share_a_commit_and_one_that_fails_fails_alone(cast):
    threads_seen = []

    class WaitsForThree(_SharedCommit):
        def _commit(self, notes, committed):
            wait_for(lambda: len(notes) == 3)
            super()._commit(notes, committed)

    def note(purpose):
        threads_seen.append(threading.get_ident())
        Access.objects.create(workspace=cast.workspace, at=cast.workspace.created_at, purpose=purpose)

    def log(purposes):
        shared = WaitsForThree()

        def read(purpose):
            with closing(connection):
                shared.write(lambda: note(purpose))
                return Access.objects.filter(purpose=purpose).count()

        with ThreadPoolExecutor(3) as threads:
            reads = [threads.submit(read, each) for each in purposes]
        return [type(each.exception()) if each.exception() else each.result() for each in reads]

    assert log(["a", "b", "c"]) == [1, 1, 1]
    assert len(set(threads_seen)) == 1
    assert log(["d", None, "e"]) == [1, IntegrityError, 1]


def test_each_way_in_gives_up_and_says_to_try_again(api, scene, settings):
    settings.LOCK_TIMEOUT = 0.3
    token, browser, note = api.agent.token(), scene.client(), scene.write()

    async def save():
        async with web() as client:
            return (await call(client, token, "/mcp", tool("save_memory", text="Late"))).json()["result"]

    with slow_change(scene):
        reply = api.agent.send("POST", "/records/batch", {"records": [record()]}, {"Idempotency-Key": "one"})
        assert reply.status_code == 503
        assert (reply.json()["code"], reply["Retry-After"]) == ("busy", "2")
        result = asyncio.run(save())
        assert result["isError"]
        assert "Try again" in result["content"][0]["text"]
        browser.raise_request_exception = False
        page = browser.post(f"/records/{note.id}/restore/")
        assert (page.status_code, "yours had no turn" in page.text) == (503, True)
    assert Record.objects.count() == 1
    assert api.agent.post("/records/batch", {"records": [record()]}, idempotency_key="one")["results"][0]["id"]


def test_not_ready_while_the_database_has_no_room(api, monkeypatch):
    api.agent.write()
    assert Client().get("/readyz").status_code == 200
    with connection.cursor() as cursor, monkeypatch.context() as patch:
        if is_postgresql():
            cursor.execute("SET default_transaction_read_only = on")
            assert Client().get("/readyz").status_code == 503
        else:
            patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
            assert Client().get("/readyz").status_code == 503
            patch.undo()
            cursor.execute("PRAGMA max_page_count = 1")
            api.agent.write(text="long " * 12_000, status=503)
            assert Client().get("/readyz").status_code == 503
    connection.close()
    api.agent.write()
    assert Client().get("/readyz").status_code == 200
    assert health.takes_writes()


@pytest.mark.process
@pytest.mark.services
def test_a_long_statement_finishes_and_one_to_a_frozen_server_does_not_hang(monkeypatch):
    monkeypatch.setattr(postgresql, "SILENT_SECONDS", 1.0)
    with own_services() as (server, _):
        options = {"ENGINE": "records.db.postgresql", "HOST": "127.0.0.1", "PORT": server.port, "USER": "postgres"}
        options |= {"NAME": "postgres", "OPTIONS": {"connect_timeout": 2}}
        database = postgresql.DatabaseWrapper(connections.configure_settings({"default": options})["default"])
        database.cursor().execute("SELECT pg_sleep(2.5)")

        for also in ([], [server.process.pid]):  # one session, then the whole server
            cursor = database.cursor()
            frozen = [database.connection.info.backend_pid, *also]
            with stopped(frozen), pytest.raises(OperationalError, match="stopped answering") as raised:
                cursor.execute("SELECT 1")
            assert isinstance(raised.value.__cause__, psycopg.OperationalError)
            database.close_if_unusable_or_obsolete()
        database.cursor().execute("SELECT 1")
        database.close()


@pytest.mark.services
def test_a_connection_that_the_server_ended_is_found_out_before_the_next_request():
    options = environ.Env.db_url_config(os.environ["TEST_DATABASE_URL"], engine="records.db.postgresql")
    options = connections.configure_settings({"default": options | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}})

    def session():
        database.close_if_unusable_or_obsolete()  # as each request does
        return database.cursor().execute("SELECT pg_backend_pid()").fetchone()

    with closing(postgresql.DatabaseWrapper(options["default"])) as database:
        first = session()
        assert session() == first
        with psycopg.connect(os.environ["TEST_DATABASE_URL"]) as other:
            other.execute("SELECT pg_terminate_backend(%s, 20000)", first)
        assert session() != first


@contextmanager
def stopped(processes):
    def send(number):
        for each in processes:
            os.kill(each, number)

    send(signal.SIGSTOP)
    thaw = threading.Timer(HANG_SECONDS, send, [signal.SIGCONT])
    thaw.start()
    try:
        yield
    finally:
        thaw.cancel()
        send(signal.SIGCONT)


@pytest.mark.services
def test_postgresql_soon_notices_a_host_that_vanished_with_a_lock():
    options = environ.Env.db_url_config(os.environ["TEST_DATABASE_URL"], engine="records.db.postgresql")
    with closing(
        postgresql.DatabaseWrapper(connections.configure_settings({"default": options})["default"])
    ) as database:
        cursor = database.cursor()
        cursor.execute("SELECT name, setting::int FROM pg_settings WHERE starts_with(name, 'tcp_keepalives_')")
        probing = {name.rpartition("_")[2]: number for name, number in cursor.fetchall()}
    assert probing["idle"] + probing["interval"] * probing["count"] == 60
