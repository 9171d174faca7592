"""Embedding endpoints that differ from OpenAI's own."""

import time

import pytest
import time_machine

from records.recall.vectors.embedders import current_embedder, embed_query
from records.recall.vectors.job import take_a_turn
from tests.cast import days
from tests.records.recall.endpoint import Reply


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
