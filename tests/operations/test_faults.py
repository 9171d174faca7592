"""One production-like installation, taken through outages, a short drill and a clean stop."""

import signal
import time
from contextlib import contextmanager

import httpx
import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.drill.faults import kill_and_restart
from tests.drill.load import Load, observation
from tests.drill.site import running_site
from tests.drill.verdict import erasures_complete, nothing_erased_is_left, verdict, writes_are_there_once
from tests.installation import ADMIN_EMAIL, ADMIN_PASSWORD, HTTP, free_port, wait_for

pytestmark = [pytest.mark.process, pytest.mark.services]

TOKEN = "the-metrics-token"
QUICK_SECONDS = 15  # loose, for a busy machine: a hang lasts minutes


def test_through_faults_to_a_clean_stop(tmp_path):
    """One test, since starting the installation is most of its cost."""
    with (
        running_site(tmp_path, MEMORY_ADMIN_METRICS_TOKEN=TOKEN) as site,
        httpx.Client(base_url=site.installation.url, trust_env=False, timeout=QUICK_SECONDS) as visitor,
    ):
        every_web_process_reports_the_same_totals(site)
        without_the_database_each_reply_says_so(site, visitor)
        without_redis_agents_go_on_and_the_worker_catches_up(site, visitor)
        a_silent_redis_holds_nothing_up(site, visitor)
        the_drill_passes_and_its_checks_can_fail(site)
        sigterm_stops_each_process(site)


@contextmanager
def without(site, part):
    site.kill(part)
    yield
    site.start(part)


def scrape(url):
    reply = HTTP.get(f"{url}/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    families = text_string_to_metric_families(reply.raise_for_status().text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def sign_in(visitor):
    form = {"login": ADMIN_EMAIL, "password": ADMIN_PASSWORD}
    visitor.get("/accounts/login/")
    return visitor.post("/accounts/login/", data=form | {"csrfmiddlewaretoken": visitor.cookies["csrftoken"]})


def every_web_process_reports_the_same_totals(site):
    port = free_port()
    first, second = site.installation.url, f"http://127.0.0.1:{port}"
    process = site.installation.start("serve", "--port", port)
    wait_for(lambda: f"port {port}." in site.installation.log.read_text(), "the second server")
    for url in (first, first, second, second, second):
        site.agent.post(f"{url}/api/v1/recall", json={"customer": "C-1"}).raise_for_status()

    recalls = ("memory_admin_http_requests_total", "POST", "/api/v1/recall", "200")
    wait_for(lambda: scrape(first).get(recalls) == 5, "both processes' counts")
    assert scrape(second)[recalls] == 5
    site.agent.post(f"{second}/api/v1/recall", json={"customer": "C-1"})
    process.terminate()
    assert process.wait(60) == 0
    assert scrape(first)[recalls] == 6


def without_the_database_each_reply_says_so(site, visitor):
    assert sign_in(visitor).is_redirect
    with without(site, "postgres"):
        assert visitor.get("/healthz").status_code == 200
        ready = visitor.get("/readyz")
        assert (ready.status_code, ready.json()["checks"]["database"]) == (503, "down")
        refusal = site.agent.post("/records", json=observation("C-1", "Lost"), timeout=QUICK_SECONDS)
        assert (refusal.status_code, refusal.json()["code"]) == (503, "unavailable")
        page = visitor.get("/")
        assert page.status_code == 503
        assert "The database did not answer" in page.text
        figures = scrape(site.installation.url)
        assert figures["memory_admin_service_up", "database"] == 0
        assert ("memory_admin_review_candidates", "northwind") not in figures
    assert visitor.get("/readyz").json()["status"] == "ok"
    assert visitor.get("/", follow_redirects=True).status_code == 200


def without_redis_agents_go_on_and_the_worker_catches_up(site, visitor):
    load = Load(site.agent, site.operator)
    with without(site, "redis"):
        ready = visitor.get("/readyz")
        assert (ready.status_code, ready.json()["status"]) == (200, "degraded")
        assert scrape(site.installation.url)["memory_admin_service_up", "redis"] == 0
        home = visitor.get("/", follow_redirects=True)
        assert (home.status_code, home.url.path.startswith("/w/")) == (200, True)
        load.erase(0)
        assert site.operator.get(f"/erasures/{load.erasures[0].id}").json()["status"] == "running"
        visitor.cookies.clear()
        refusal = sign_in(visitor)  # wrong passwords cannot be counted, so none is tried
        assert refusal.status_code == 503
        assert "Redis did not answer" in refusal.text
    assert list(erasures_complete(site, load)) == []
    assert 503 not in load.replies


def a_silent_redis_holds_nothing_up(site, visitor):
    load, redis = Load(site.agent, site.operator), site.services["redis"].process
    redis.send_signal(signal.SIGSTOP)
    started = time.monotonic()
    for _ in range(30):  # at a timeout each, these would take twice as long as they may
        load.recall("C-1")
    assert time.monotonic() - started < QUICK_SECONDS
    assert visitor.get("/readyz").json()["checks"]["redis"] == "down"
    load.erase(0)
    assert set(load.replies) == {200, 201, 202}
    redis.send_signal(signal.SIGCONT)


def the_drill_passes_and_its_checks_can_fail(site):
    load = Load(site.agent, site.operator)
    with load.running():
        killed = list(kill_and_restart(site, load, kills=4))
    assert verdict(site, load) == []
    assert killed == ["postgres", "redis", "web", "worker"]

    with psycopg.connect(site.services["postgres"].url) as database:
        database.execute("UPDATE records_record SET text = %s WHERE id = %s", [load.erasures[0].secret, min(load.kept)])
    assert "is not there" in next(writes_are_there_once(site, load))
    assert "records_record" in next(nothing_erased_is_left(site, load))


def sigterm_stops_each_process(site):
    for process in site.processes.values():
        process.terminate()
    assert {part: process.wait(60) for part, process in site.processes.items()} == {"web": 0, "worker": 0, "beat": 0}
    assert any("errors" in line for line in site.installation.logged())  # and every line is JSON
