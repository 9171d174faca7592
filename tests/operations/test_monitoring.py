import json
import logging
from datetime import timedelta

import pytest
import time_machine
from django.db import OperationalError
from django.utils import timezone
from django_celery_beat.schedulers import DatabaseScheduler
from prometheus_client.parser import text_string_to_metric_families

from memory_admin.celery import app
from memory_admin.monitoring.logs import JsonFormatter
from memory_admin.monitoring.traffic import traffic
from memory_admin.scheduler import PatientScheduler
from tests.cast import marker
from tests.erasing import verified

CREDENTIAL = {"Authorization": "Bearer scraper"}


def figures(client):
    families = text_string_to_metric_families(client.get("/metrics", headers=CREDENTIAL).text)
    samples = (sample for family in families for sample in family.samples)
    return {(each.name.removeprefix("memory_admin_"), *each.labels.values()): each.value for each in samples}


def test_metrics_need_their_own_credential(client, settings, cast):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "scraper"
    for secret in ("", "scrape", "é", cast.key("operator") and next(iter(cast.secrets.values()))):
        assert client.get("/metrics", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    assert client.get("/metrics", headers=CREDENTIAL | {"Host": "10.0.0.7"}).status_code == 200


def test_metrics_show_what_needs_a_person(client, settings, cast, outsider, tmp_path):
    settings.METRICS_TOKEN, settings.CONNECTORS_FILE, word = "scraper", tmp_path / "connectors.toml", marker()
    needs = ("review_candidates", "privacy_requests_overdue", "connectors_failing", "sweep_late")
    assert [figures(client)[name, "northwind"] for name in needs] == [0, 0, 0, 0]

    cast.write(word, category="fact", authority="model", text=word)
    cast.write("C-1")
    verified(cast, "C-1")
    settings.CONNECTORS_FILE.write_text("not toml")
    with time_machine.travel(timezone.now() + timedelta(days=40)):
        later = figures(client)
    assert [later[name, "northwind"] for name in needs] == [1, 1, 1, 1]
    assert later["review_oldest_candidate_age_seconds", "northwind"] == pytest.approx(40 * 86400, abs=300)
    assert later["review_candidates", "contoso"] == 0
    assert word not in str(later)


def test_request_times_make_a_histogram(client, settings, db):
    settings.METRICS_TOKEN, route, name = "scraper", f"/{marker()}", "http_request_duration_seconds"
    for seconds in (0.005, 0.2, 60):
        traffic.count(route, "GET", 200, seconds)
    seen = figures(client)
    assert [seen[f"{name}_bucket", bound, "GET", route] for bound in ("0.005", "0.1", "0.25", "+Inf")] == [1, 1, 2, 3]
    assert seen[f"{name}_sum", "GET", route] == pytest.approx(60.205)


@pytest.mark.parametrize(
    ("logger", "wording", "values"),
    [
        ("django.security.csrf", "Forbidden (%s): %s", ("no cookie", "/my/private/")),
        ("celery.app.trace", "Task %(name)s raised: %(exc)s", ({"name": "sweep", "exc": "KeyError('private')"},)),
        ("uvicorn.error", "Traceback (most recent call last): private", ()),
        ("mcp.server", "Bad arguments: private", ()),
        ("records.jobs", "It failed.", ()),
    ],
)
def test_no_line_quotes_a_value_or_an_errors_message(logger, wording, values):
    error = ValueError("private")
    error.__cause__ = KeyError("private")
    record = logging.LogRecord(logger, logging.ERROR, "library.py", 1, wording, values, (ValueError, error, None))
    line = JsonFormatter().format(record)
    assert "private" not in line
    assert [each["type"] for each in json.loads(line)["errors"]] == ["builtins.ValueError", "builtins.KeyError"]


@pytest.mark.process
def test_a_requests_line_has_its_id_and_pattern_and_nothing_that_was_sent(server):
    installation, word = server.installation, marker()
    with installation.client(word) as client:
        routes = {
            client.get(f"/fields/{word}?customer={word}"): "/api/v1/fields/<",
            client.post(f"{installation.url}/my/{word}/"): "/my/<",
            client.get(f"{installation.url}/{word}"): "unmatched",
            client.get(f"{installation.url}/", headers={"Host": word}): "unmatched",
        }
        client.get(f"{installation.url}/readyz")  # by when the last line is written
    lines = {line["request_id"]: line for line in installation.logged() if "route" in line}
    for reply, route in routes.items():
        line = lines[reply.headers["X-Request-ID"]]
        assert line["route"].startswith(route)
        assert line["status"] == reply.status_code
    assert word not in installation.log.read_text()


def test_beat_outlasts_a_database_that_is_down_when_it_reloads(db, monkeypatch):
    def fail(_):
        raise OperationalError

    monkeypatch.setattr("django_celery_beat.schedulers.close_old_connections", lambda: None)
    scheduler = PatientScheduler(app, lazy=True)
    scheduler._finalize.cancel()
    monkeypatch.setattr(DatabaseScheduler, "all_as_schedule", fail)
    assert scheduler.tick() == 5
    monkeypatch.setattr(DatabaseScheduler, "all_as_schedule", lambda _: {})
    scheduler.tick()
    assert scheduler._schedule == {}
