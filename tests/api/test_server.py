"""What only a real server or a real Redis shows."""

import json

import httpx
import pytest

from memory_admin.monitoring.traffic import redis_client
from tests.api.caller import at_once, record
from tests.cast import days, marker
from tests.installation import scratch_redis


def post_in_chunks(server, body):
    """With no Content-Length."""
    headers = {"Authorization": f"Bearer {server.agent.secret}", "Content-Type": "application/json"}
    chunks = (body[start : start + 50_000] for start in range(0, len(body), 50_000))
    url = f"{server.installation.url}/api/v1/records"
    return httpx.post(url, content=chunks, headers=headers, trust_env=False, timeout=60)


@pytest.mark.process
def test_the_limit_on_a_request_holds_with_or_without_a_declared_length(server):
    body = json.dumps(record(f"C-{marker()}")).encode()
    assert post_in_chunks(server, body.ljust(8 * 1024 * 1024)).status_code == 201
    assert post_in_chunks(server, body.ljust(30_000_000)).json()["code"] == "too_large"
    assert server.agent.post("/records", body.ljust(30_000_000), 413)["code"] == "too_large"


@pytest.mark.process
def test_no_query_path_or_refused_body_reaches_the_log(server):
    word = marker()
    server.operator.get(f"/records?customer={word}&q={word}")
    server.operator.get(f"/fields/{word}", 404)
    server.operator.get(f"/{word}", 404)
    server.agent.write(word, 422, category="summary", text=word)
    assert word not in server.installation.log.read_text()


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_redis_counts_parallel_requests_exactly_and_its_loss_stops_nobody(
    api, settings, tmp_path, time_machine, request
):
    time_machine.move_to(days(0), tick=False)
    reader, settings.MAX_REQUESTS_PER_MINUTE = api.reader, 5
    with scratch_redis(tmp_path) as url:
        settings.REDIS_URL = url
        redis_client.cache_clear()
        request.addfinalizer(redis_client.cache_clear)
        responses = at_once(*[lambda: reader.send("GET", "/fields")] * 8)
        assert sorted(response.status_code for response in responses) == [200] * 5 + [429] * 3
        assert [redis_client().ttl(each) > 0 for each in redis_client().scan_iter()] == [True]
    assert [reader.send("GET", "/fields").status_code for _ in range(6)] == [200] * 5 + [429]
