"""Where vectors come from. Whatever goes wrong here, keyword search goes on."""

import hashlib
import logging
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from django.conf import settings
from django.utils.module_loading import import_string
from numpy.typing import NDArray

logger = logging.getLogger(__name__)

Vectors = NDArray[np.float32]

MAX_CHARACTERS = 2000  # the rest of a long record is found by keyword
QUERY_SECONDS = 3
# A long query goes to the model in pieces, since a small model reads only the first hundred words or so of a text.
PIECE_CHARACTERS, MOST_PIECES = 500, 32
REST_SECONDS = 30
_PIECE = re.compile(rf"\S.{{0,{PIECE_CHARACTERS - 1}}}(?!\S)|\S{{1,{PIECE_CHARACTERS}}}", re.DOTALL)


class EmbeddingFailed(Exception):
    """Its message is for operators, and never quotes a text or a reply."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.rest_seconds = max(retry_after, REST_SECONDS)


class StillLoading(EmbeddingFailed):
    pass


class TextRefused(EmbeddingFailed):
    """The model works, but not on one of these texts."""


class Embedder(ABC):
    def __init__(self, model: str) -> None:
        self.model = model
        self.id = hashlib.sha256(f"1 {type(self).__name__} {model}".encode()).hexdigest()[:12]
        self.failure = ""
        self.rest_until = 0.0

    @abstractmethod
    def compute(self, texts: list[str], timeout: float) -> Any:
        """One vector for each text."""

    def embed(self, texts: Sequence[str], timeout: float) -> Vectors:
        try:
            vectors = np.asarray(self.compute([text[:MAX_CHARACTERS] for text in texts], timeout), np.float32)
        except EmbeddingFailed:
            raise
        except Exception as error:
            raise EmbeddingFailed(f"The embedding model failed ({type(error).__name__}).") from None
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
            raise EmbeddingFailed("The embedding model did not return one vector for each text.")
        return vectors


class EmbeddedQuery(NamedTuple):
    model: str | None = None
    vector: Vectors | None = None  # a row for each piece
    notice: str = ""


def current_embedder() -> Embedder | None:
    """`EMBEDDINGS` is `off`, `local`, `multilingual`, a URL, or, for tests and benchmarks, an `Embedder`."""
    if isinstance(settings.EMBEDDINGS, Embedder):
        return settings.EMBEDDINGS
    return None if settings.EMBEDDINGS == "off" else _configured(settings.EMBEDDINGS, settings.EMBEDDINGS_MODEL)


def embed_query(query: str) -> EmbeddedQuery:
    embedder = current_embedder()
    if not embedder:
        return EmbeddedQuery()
    if time.monotonic() >= embedder.rest_until:
        try:
            pieces, notice = _pieces(query)
            return EmbeddedQuery(embedder.id, embedder.embed(pieces, QUERY_SECONDS), notice)
        except EmbeddingFailed as failure:
            logger.warning("%s", failure)
            embedder.failure = str(failure)
            # A model that is down would otherwise add its timeout to every recall.
            if not isinstance(failure, TextRefused | StillLoading):
                embedder.rest_until = time.monotonic() + failure.rest_seconds
    return EmbeddedQuery(notice=f"{embedder.failure} These results are ranked by keyword alone.")


def _pieces(query: str) -> tuple[list[str], str]:
    pieces = [each.strip() for each in _PIECE.findall(query)] if len(query) > PIECE_CHARACTERS else [query]
    if len(pieces) <= MOST_PIECES:
        return pieces, ""
    notice = "The query is so long that its middle was matched by keyword alone."
    return pieces[: MOST_PIECES // 2] + pieces[-MOST_PIECES // 2 :], notice


@cache
def _configured(source: str, model: str) -> Embedder:
    # Imported late: their libraries take time and memory that an installation without vectors should not pay.
    if source == "local":
        return import_string("records.recall.vectors.local_model.LocalEmbedder")(model)
    if source == "multilingual":
        return import_string("records.recall.vectors.local_model.MultilingualEmbedder")()
    return import_string("records.recall.vectors.endpoint.EndpointEmbedder")(source, model)
