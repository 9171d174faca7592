"""Hybrid recall with an endpoint's vectors, and the job that makes them."""

import sys

import pytest
import time_machine
from django.urls import reverse

from records.models import IndexEntry
from records.recall.vectors import embedders
from records.recall.vectors.embedders import Embedder, current_embedder
from records.recall.vectors.job import embed_batch, take_a_turn
from records.recall.vectors.progress import embedding_progress
from retention.forget import forget
from tests.cast import days, fresh
from tests.dashboard.reading import words
from tests.erasing import EMAIL, describe, erase, verified
from tests.records.recall.endpoint import HANG, HANG_UP, Reply, vectors_by_topic
from tests.records.recall.shortcuts import ask, found, remember

TEXTS = ["Has a puppy", "Wants one invoice a month", "Prefers a courier", "Lives in Leeds"]


@pytest.fixture(autouse=True)
def configured(settings, endpoint):
    settings.EMBEDDINGS, settings.EMBEDDINGS_MODEL, settings.EMBEDDINGS_API_KEY = endpoint.url, "topics-1", "sesame"


def with_vectors():
    return set(IndexEntry.objects.exclude(vector=None).values_list("pk", flat=True))


def overview(scene):
    return words(scene.client().get(reverse("overview:index")))


def test_a_write_queues_the_job_and_then_meaning_finds_it(cast, endpoint, run_jobs):
    remember(cast, *TEXTS)
    assert endpoint.requests == []
    assert run_jobs() == ["records.embed"]
    assert [found(cast, query)[0] for query in ("dog", "bill", "parcel", "Leeds")] == TEXTS
    assert (ask(cast, "dog").ranking, ask(cast, "dog").notice) == ("hybrid", "")
    assert set(endpoint.calls) == {("/v1/embeddings", "Bearer sesame")}
    assert {request["model"] for request in endpoint.requests} == {"topics-1"}


def test_a_record_without_a_vector_is_found_by_keyword(cast):
    remember(cast, *TEXTS)
    assert found(cast, "puppy") == ["Has a puppy"]
    take_a_turn()
    remember(cast, "Keeps a walrus")
    assert found(cast, "walrus")[0] == "Keeps a walrus"


def test_a_forgotten_record_is_not_found_in_other_words(cast):
    puppy, *_ = remember(cast, *TEXTS)
    take_a_turn()
    assert found(cast, "dog")[0] == puppy.text
    forget(puppy.id, actor=cast.agent)
    assert puppy.text not in found(cast, "dog")


def test_a_change_of_model_indexes_again_and_shows_its_progress(scene, outsider, settings):
    remember(scene, *TEXTS)
    take_a_turn()
    assert "Indexing" not in overview(scene)
    settings.EMBEDDINGS_MODEL = "topics-2"
    assert (found(scene, "dog"), found(scene, "puppy")) == ([], ["Has a puppy"])
    assert "is 0% done" in overview(scene)
    embed_batch(current_embedder(), 3)
    remember(outsider, *TEXTS)
    assert "is 75% done" in overview(scene)
    take_a_turn()
    assert "Indexing" not in overview(scene)
    assert found(scene, "dog")[0] == "Has a puppy"


def test_a_backlog_is_worked_off_in_turns(cast, run_jobs, monkeypatch):
    monkeypatch.setattr("records.recall.vectors.job.TURN_SECONDS", 0)
    remember(cast, *(f"Note {number}" for number in range(70)))
    run_jobs()
    assert len(with_vectors()) == 64
    with time_machine.travel(days(1)):
        run_jobs(delayed=True)
    assert len(with_vectors()) == 70


@pytest.mark.parametrize(
    ("reply", "notice"),
    [
        (Reply(500, b"Has a puppy"), "status 500"),
        (Reply(429), "status 429"),
        (Reply(body=b"<html>Has a puppy"), "failed"),
        (Reply(body={"data": []}), "one vector for each text"),
        (Reply(body=b'{"data": [{"index": 0, "embedding": [NaN]}]}'), "one vector for each text"),
        (HANG_UP, "did not answer"),
    ],
)
def test_a_failing_model_leaves_keyword_search_working_and_says_so(scene, endpoint, caplog, reply, notice):
    remember(scene, *TEXTS)
    endpoint.usual = reply
    take_a_turn()
    recalled = ask(scene, "puppy")
    assert ([record.text for record in recalled.records], recalled.ranking) == (["Has a puppy"], "keyword")
    assert notice in recalled.notice
    assert notice in embedding_progress(scene.workspace).problem
    assert "puppy" not in caplog.text + recalled.notice


def test_the_overview_shows_a_failure_until_the_model_is_back(scene, endpoint):
    remember(scene, *TEXTS)
    endpoint.script = [Reply(503)]
    take_a_turn()
    assert "status 503. Keyword search still finds every record." in overview(scene)
    with time_machine.travel(days(1)):
        take_a_turn()
    assert "503" not in overview(scene)
    assert len(with_vectors()) == 4


def test_a_model_that_hangs_delays_one_recall_and_is_then_left_alone(cast, endpoint, monkeypatch):
    remember(cast, *TEXTS)
    endpoint.usual = HANG
    with monkeypatch.context() as patch:
        patch.setattr(embedders, "QUERY_SECONDS", 0.2)
        assert "Timeout" in ask(cast, "puppy").notice
    endpoint.usual = vectors_by_topic
    assert "Timeout" in ask(cast, "puppy").notice
    current_embedder().rest_until = 0
    assert ask(cast, "puppy").ranking == "hybrid"


@pytest.mark.parametrize(
    ("setting", "value", "notice"),
    [
        ("EMBEDDINGS", "local", "`semantic` extra"),
        ("EMBEDDINGS", "on", "off, local, multilingual or"),
        ("EMBEDDINGS_MODEL", "", "Name"),
    ],
)
def test_a_missing_model_is_named_in_the_reply(api, settings, monkeypatch, setting, value, notice):
    monkeypatch.setitem(sys.modules, "fastembed", None)
    setattr(settings, setting, value)
    api.agent.write(text="Has a puppy")
    reply = api.agent.post("/recall", {"customer": "C-1", "query": "puppy"})
    assert (len(reply["records"]), reply["ranking"]) == (1, "keyword")
    assert notice in reply["notice"]


def test_a_text_that_the_model_refuses_does_not_block_the_others(cast, endpoint):
    puppy, *others = remember(cast, *TEXTS)
    endpoint.usual = lambda request: Reply(400) if puppy.text in request["input"] else vectors_by_topic(request)
    take_a_turn()
    assert with_vectors() == {record.id for record in others}
    assert embedding_progress(cast.workspace).waiting == 0
    assert found(cast, "Has puppy")[0] == puppy.text


def test_a_model_that_refuses_everything_loses_no_record_its_turn(cast, endpoint):
    remember(cast, *TEXTS)
    endpoint.usual = Reply(400)
    take_a_turn()
    assert embedding_progress(cast.workspace).waiting == 4


def test_the_model_is_not_shown_what_is_hidden_or_restricted(cast, endpoint):
    puppy, _ = remember(cast, "Has a puppy", "Lives in Leeds")
    remember(cast, "Prefers a courier", customer="C-2")
    cast.write(None, authority="system", text="Closed on Sundays")
    forget(puppy.id, actor=cast.agent)
    verified(cast, "C-2")
    take_a_turn()
    assert sorted(endpoint.requests[0]["input"]) == ["Closed on Sundays", "Lives in Leeds"]


class Slow(Embedder):
    """While it works, something else happens."""

    def __init__(self, meanwhile):
        super().__init__("slow")
        self.meanwhile, self.texts = meanwhile, []

    def compute(self, texts, timeout):
        self.texts += texts
        self.meanwhile()
        return [[1, 2]] * len(texts)


def test_the_job_lets_a_stream_of_writes_gather(cast, settings, run_jobs):
    later = ["Has a kitten", "Has a foal", "Has a lamb"]
    settings.EMBEDDINGS = Slow(lambda: later and remember(cast, later.pop()))
    remember(cast, "Has a puppy")
    run_jobs()
    assert len(with_vectors()) == 2
    with time_machine.travel(days(1)):
        run_jobs(delayed=True)
    assert len(with_vectors()) == 4


def test_a_slow_job_does_not_bring_back_a_deleted_records_vector(cast):
    puppy, leeds = remember(cast, "Has a puppy", "Lives in Leeds")
    model = Slow(lambda: forget(puppy.id, actor=cast.operator))
    embed_batch(model)
    assert puppy.text in model.texts
    assert set(IndexEntry.objects.values_list("pk", flat=True)) == with_vectors() == {leeds.id}


@pytest.mark.usefixtures("uncompacted")
def test_nor_the_vector_of_an_erased_customer_or_of_words_that_were_redacted(cast, endpoint):
    describe(cast)
    remember(cast, "Has a puppy")
    (mention,) = remember(cast, f"Her neighbour is {EMAIL}", customer="C-2")
    model = Slow(lambda: erase(cast))
    embed_batch(model)
    assert set(model.texts) == {"Has a puppy", mention.text}
    assert (IndexEntry.objects.get().pk, with_vectors()) == (mention.id, set())
    take_a_turn()
    assert endpoint.requests[0]["input"] == [fresh(mention).text] != [mention.text]
