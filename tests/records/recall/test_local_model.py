"""The real local models. Their first run downloads 570 MB."""

import tempfile
from pathlib import Path

import pytest

from records.recall.vectors.embedders import EmbeddingFailed, current_embedder
from records.recall.vectors.job import take_a_turn
from tests.records.recall.shortcuts import ask, found, remember

pytestmark = pytest.mark.peers

ANSWERS = {
    "any pets?": "Has a golden retriever called Max",
    "food intolerance": "Is allergic to peanuts",
    "how to get in touch": "Prefers e-mail over phone calls",
    "hospital job": "Works night shifts as a nurse",
    "快递": "请用快递送到家门口",
    "PUDO-17": "Collects parcels at PUDO-17",
    "PUDO-71": "Collects parcels at PUDO-71",
}


def test_the_default_model_finds_by_meaning_and_keywords_still_count(cast, settings, monkeypatch):
    monkeypatch.setenv("FASTEMBED_CACHE_PATH", str(Path(tempfile.gettempdir(), "memory-admin-test-models")))
    remember(cast, *ANSWERS.values(), "发票请寄到公司")
    assert found(cast, "any pets?") == []
    settings.EMBEDDINGS = "local"
    current_embedder().embed(["hello"], timeout=240)
    take_a_turn()
    assert {query: found(cast, query)[0] for query in ANSWERS} == ANSWERS
    assert ask(cast, "any pets?").ranking == "hybrid"


def test_a_folder_without_a_model_leaves_keyword_search_working(cast, settings, tmp_path):
    settings.EMBEDDINGS, settings.EMBEDDINGS_MODEL = "local", str(tmp_path)
    remember(cast, "Has a puppy")
    with pytest.raises(EmbeddingFailed, match="did not load"):
        current_embedder().embed(["hello"], timeout=240)
    recalled = ask(cast, "puppy")
    assert (len(recalled.records), recalled.ranking) == (1, "keyword")
    assert "keyword alone" in recalled.notice


def test_the_multilingual_model_answers_an_english_query_in_other_languages(cast, settings, monkeypatch):
    monkeypatch.setenv("FASTEMBED_CACHE_PATH", str(Path(tempfile.gettempdir(), "memory-admin-test-models")))
    answers = {"any pets?": "У неё есть собака", "food allergy": "لديه حساسية من الفول السوداني", "job": "Ist Lehrerin"}
    remember(cast, *answers.values(), "Pays by bank transfer")
    settings.EMBEDDINGS = "multilingual"
    current_embedder().embed(["hello"], timeout=240)
    take_a_turn()
    assert {query: found(cast, query)[0] for query in answers} == answers
