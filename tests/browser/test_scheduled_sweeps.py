"""Real beat, real workers and SIGKILL."""

import sqlite3
from contextlib import closing
from itertools import pairwise

import psycopg
import pytest
from celery import Celery
from playwright.sync_api import expect
from redis import Redis

from retention.expiry.sweep import BATCH_SIZE
from tests.installation import ADMIN_EMAIL, ADMIN_PASSWORD, wait_for

pytestmark = [pytest.mark.browser, pytest.mark.process]

# Beat's last run is put half an hour back: not due under the hourly schedule, and due at once under a shorter one.
PREPARE = """
from django_celery_beat.models import PeriodicTask
from records.models import Workspace
from retention.expiry.sweep import BATCH_SIZE
from tests.cast import Cast, days
from tests.retention.expiry.shortcuts import add_policy, fill

cast = Cast(Workspace.objects.get())
fill(cast.workspace, BATCH_SIZE + 200, "model")
fill(cast.workspace, 50, "tool")
add_policy(cast, authority="model", max_age_days=0)
PeriodicTask.objects.update(last_run_at=days(-1 / 48))
"""
SWEEP_AND_DIE = """
import os, signal
from retention.expiry import sweep

sweep.let_writers_in = lambda: os.kill(os.getpid(), signal.SIGKILL)
sweep.sweep(cast.workspace)
"""
RUNS = "SELECT trigger, status, deleted FROM retention_sweeprun ORDER BY created_at"
ROWS = "SELECT (SELECT count(*) FROM records_record), (SELECT count(*) FROM records_indexentry)"


@pytest.fixture
def shorten_the_schedule(chromium):
    with closing(chromium.new_context()) as context:

        def shorten(installation):
            page = context.new_page()
            page.set_default_timeout(90_000)
            page.goto(f"{installation.url}/retention/sweeps/schedule/")
            page.locator("[name=login]").fill(ADMIN_EMAIL)
            page.locator("[name=password]").fill(ADMIN_PASSWORD)
            page.keyboard.press("Enter")
            page.get_by_label("Minutes between sweeps").fill("20")
            page.get_by_role("button", name="Save the schedule").click()
            expect(page.locator("#messages")).to_contain_text("Every 20 minutes", timeout=90_000)

        yield shorten


@pytest.mark.services
def test_on_redis_an_edited_schedule_fires_sweeps_take_turns_and_a_killed_one_is_finished(
    install, shorten_the_schedule
):
    site = install(postgres=True, redis=True)
    site.python(PREPARE)
    # One job at a time each, so that while one sweeps, whatever else is sent reaches the other.
    workers = {name: site.start("worker", "--concurrency=1", PGAPPNAME=name) for name in ("worker-a", "worker-b")}
    site.start("beat")
    site.serve()
    url = site.env["DATABASE_URL"]
    with psycopg.connect(url, autocommit=True) as database, psycopg.connect(url) as obstacle:

        def ask(query):
            return database.execute(query).fetchall()

        # The sweep goes by id, so this row stops it in the middle of its second batch.
        obstacle.execute("SELECT 1 FROM records_record WHERE authority = 'model' ORDER BY id DESC LIMIT 1 FOR UPDATE")
        with Celery(broker=site.env["REDIS_URL"], set_as_current=False) as queue:
            assert ask(RUNS) == []
            shorten_the_schedule(site)
            stuck = """SELECT application_name FROM pg_stat_activity WHERE datname = current_database()
                       AND wait_event_type = 'Lock' AND query LIKE '%DELETE FROM records_record %'"""
            [(sweeping,)] = wait_for(lambda: ask(stuck), "beat to start a sweep")

            [(workspace,)] = ask("SELECT id FROM records_workspace")
            for _ in range(5):
                queue.send_task("retention.sweep", [str(workspace)])
            # A worker holds two jobs at most. Once these idle ones are taken, the other has finished the sweeps.
            for _ in range(4):
                queue.send_task("records.log_what_was_shelved")
            with Redis.from_url(site.env["REDIS_URL"]) as redis:
                wait_for(lambda: not redis.llen("celery"), "the other worker to take them")
            assert ask(RUNS) == [("schedule", "running", BATCH_SIZE)]
            assert ask(ROWS) == [(250, 250)]

            site.kill(workers[sweeping])
            obstacle.rollback()
            wait_for(lambda: not ask(f"SELECT 1 FROM pg_stat_activity WHERE application_name = '{sweeping}'"))

            queue.send_task("memory_admin.pick_up")  # as beat does within a minute
            wait_for(lambda: ask(RUNS)[-1][1] == "completed", "the other worker to finish it")

        assert [run[1:] for run in ask(RUNS)] == [("interrupted", BATCH_SIZE), ("completed", 200)]
        assert ask(ROWS) == [(50, 50)]
        times = ask("SELECT started_at, finished_at FROM retention_sweeprun ORDER BY created_at")
        assert all(earlier[1] <= later[0] for earlier, later in pairwise(times))
    assert site.errors_logged() == []


def test_without_redis_serve_finishes_a_killed_sweep_and_follows_the_schedule(install, shorten_the_schedule):
    site = install()
    assert site.run("shell", "--no-imports", "--command", PREPARE + SWEEP_AND_DIE, check=False).returncode == -9
    with closing(sqlite3.connect(site.home / "memory.sqlite3", timeout=60)) as database:

        def ask(query):
            return database.execute(query).fetchall()

        assert (ask(RUNS), ask(ROWS)) == ([("command", "running", BATCH_SIZE)], [(250, 250)])
        site.serve()
        wait_for(lambda: ask(RUNS)[-1][1] == "completed", "the killed sweep to be finished")
        assert (ask(RUNS), ask(ROWS)) == (
            [("command", "interrupted", BATCH_SIZE), ("resume", "completed", 200)],
            [(50, 50)],
        )

        shorten_the_schedule(site)
        wait_for(lambda: ask(RUNS)[2:] == [("schedule", "completed", 0)], "beat to start a sweep")
    assert site.errors_logged() == []
