"""Embedding endpoints that differ from OpenAI's own."""

import time
from base64 import b64encode

import pytest
import time_machine

from records.recall.vectors.embedders import current_embedder, embed_query
from records.recall.vectors.job import take_a_turn
from tests.cast import days
from tests.records.recall.endpoint import Reply, running_endpoint


@pytest.fixture(autouse=True)
def configured(settings, endpoint):
    settings.EMBEDDINGS, settings.EMBEDDINGS_MODEL = endpoint.url, "small"


@pytest.mark.parametrize(
    "data",
    [
        [{"embedding": [1, 0]}, {"embedding": [0, 1]}],
        [{"embedding": [1, 0], "index": None}, {"embedding": [0, 1], "index": None}],
        [{"embedding": [0, 1], "index": 1}, {"embedding": [1, 0]}],
    ],
)
def test_vectors_without_an_index_keep_their_order(endpoint, data):
    endpoint.script = [Reply(body={"data": data})]
    assert current_embedder().embed(["one", "two"], 5).tolist() == [[1, 0], [0, 1]]


def test_a_login_in_the_url_is_sent(settings, endpoint):
    settings.EMBEDDINGS = endpoint.url.replace("//", "//ann:p%40ss@")
    assert embed_query("dog").vector is not None
    assert endpoint.calls == [("/v1/embeddings", f"Basic {b64encode(b'ann:p@ss').decode()}")]


@pytest.mark.parametrize("is_exempt", [False, True])
def test_the_environments_proxy_is_used_unless_the_host_is_exempt(endpoint, monkeypatch, is_exempt):
    with running_endpoint() as proxy:
        monkeypatch.setenv("http_proxy", f"http://ann:secret@127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1" if is_exempt else "other.example")
        assert embed_query("dog").vector is not None
    seen = [(path, sent["Proxy-Authorization"]) for (path, _), sent in zip(proxy.calls, proxy.headers, strict=True)]
    expected = [(f"{endpoint.url}/embeddings", f"Basic {b64encode(b'ann:secret').decode()}")]
    assert (seen, len(endpoint.calls)) == (([], 1) if is_exempt else (expected, 0))
    assert all(sent["Host"] == f"127.0.0.1:{endpoint.server_port}" for sent in proxy.headers)


def test_queries_leave_the_endpoint_alone_for_as_long_as_it_asks(endpoint):
    endpoint.script = [Reply(429, headers={"Retry-After": "600"})]
    embed_query("dog")
    assert current_embedder().rest_until - time.monotonic() == pytest.approx(600, abs=60)


def test_so_does_the_job(cast, endpoint):
    cast.write()
    endpoint.script = [Reply(429, headers={"Retry-After": "600"})]
    asked = []
    for minutes in (0, 9, 11):
        with time_machine.travel(days(minutes / 24 / 60)):
            take_a_turn()
        asked.append(len(endpoint.requests))
    assert asked[:2] == [1, 1]
    assert asked[2] > 1
