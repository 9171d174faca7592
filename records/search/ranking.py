"""Ranks the records that passed recall's filter. Every statistic comes from those records alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

KEYWORD_WEIGHT = 0.4
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b


class Entry(NamedTuple):
    id: Any  # in any form that sorts as the UUID does
    terms: str
    vector: bytes | None


def pack(vector: Sequence[float] | NDArray[Any]) -> bytes:
    """A vector's direction, in one signed byte a dimension."""
    values = np.asarray(vector, np.float32)
    return np.round(values * (127 / (np.abs(values).max() or 1))).astype(np.int8).tobytes()


def rank(entries: Sequence[Entry], terms: Sequence[str], vector: NDArray[Any] | None) -> list[Any]:
    """Ids, best first, and the later id on a tie. An entry with no matching term and no vector is left out."""
    if not entries:
        return []
    ids, texts, vectors = zip(*sorted(entries, reverse=True), strict=True)
    scores = _bm25(texts, terms)
    found = scores > 0
    if vector is not None:
        embedded = np.array([each is not None and len(each) == len(vector) for each in vectors])
        scores = _standardised(scores)
        if embedded.any():
            similarity = _standardised(_cosines([vectors[each] for each in np.flatnonzero(embedded)], vector))
            scores[embedded] = KEYWORD_WEIGHT * scores[embedded] + (1 - KEYWORD_WEIGHT) * similarity
        found |= embedded
    order = np.argsort(-scores.round(6), kind="stable")
    return [ids[each] for each in order[found[order]].tolist()]


def _bm25(texts: Sequence[str], terms: Sequence[str]) -> Scores:
    scores = np.zeros(len(texts))
    everything = "".join(texts)
    needles = [needle for term in terms if (needle := f" {term} ") in everything]
    if not needles:
        return scores
    lengths = np.array([text.count(" ") for text in texts])
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / lengths.mean())
    for needle in needles:
        counts = np.array([text.count(needle) for text in texts])
        matching = np.count_nonzero(counts)
        rarity = np.log(1 + (len(texts) - matching + 0.5) / (matching + 0.5))
        scores += rarity * counts * (_SATURATION + 1) / (counts + damping)
    return scores


def _cosines(packed: list[bytes], vector: NDArray[Any]) -> Scores:
    """Up to the query's length, which is the same for all. `einsum` stays off BLAS, whose threads only add delay."""
    matrix = np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix)).clip(min=1)
    return (np.einsum("ij,j->i", matrix, vector) / lengths).astype(np.float64)


def _standardised(scores: Scores) -> Scores:
    spread = scores.std()
    return (scores - scores.mean()) / spread if spread > 1e-9 else np.zeros_like(scores)
