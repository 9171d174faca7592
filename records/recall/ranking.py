"""Ranks the records that passed recall's filter. Every statistic comes from those records alone."""

import math
from collections.abc import Sequence
from itertools import compress
from operator import itemgetter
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
    key: str


def pack(vector: Sequence[float] | NDArray[Any]) -> bytes:
    """A vector's direction, in one signed byte a dimension."""
    values = np.asarray(vector, np.float32)
    return np.round(values * (127 / (np.abs(values).max() or 1))).astype(np.int8).tobytes()


def rank(entries: Sequence[Entry], terms: Sequence[str], vector: NDArray[Any] | None) -> list[Any]:
    """Ids, best first, and the later id on a tie. An entry with no matching term and no vector is left out."""
    if not entries:
        return []
    ids, texts, vectors, _ = zip(*sorted(entries, key=itemgetter(0), reverse=True), strict=True)
    scores = _bm25(texts, terms)
    found = scores > 0
    if vector is not None:
        embedded = np.array([len(each) if each else 0 for each in vectors]) == len(vector)
        scores = _standardised(scores)
        if embedded.any():
            similarity = _standardised(_cosines(list(compress(vectors, embedded.tolist())), vector))
            scores[embedded] = KEYWORD_WEIGHT * scores[embedded] + (1 - KEYWORD_WEIGHT) * similarity
        found |= embedded
    order = np.argsort(-scores.round(6), kind="stable")
    return [ids[each] for each in order[found[order]].tolist()]


def _bm25(texts: Sequence[str], terms: Sequence[str]) -> Scores:
    scores = np.zeros(len(texts))
    stored = _StoredTerms(texts)
    if not stored.lengths.any():
        return scores
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * stored.lengths / stored.lengths.mean())
    for term in terms:
        counts = stored.counts_of(term)
        if matching := np.count_nonzero(counts):
            rarity = math.log(1 + (len(texts) - matching + 0.5) / (matching + 0.5))
            scores += rarity * (_SATURATION + 1) * counts / (counts + damping)
    return scores


class _StoredTerms:
    """Compares a term with those of every text at once, eight bytes at a time: much faster than `str.count` on each."""

    def __init__(self, texts: Sequence[str]) -> None:
        joined = "\0".join([*texts, " " * 8]).encode()
        octets = np.frombuffer(joined, np.uint8)
        self._eight_from = np.ndarray(len(joined) - 7, "<u8", joined, strides=(1,))
        self._starts = np.flatnonzero((octets[:-1] == ord(" ")) & (octets[1:] > ord(" "))) + 1
        self._heads = self._eight_from[self._starts]
        self._text_ends = np.flatnonzero(octets == 0)
        self.lengths = np.diff(self._starts.searchsorted(self._text_ends), prepend=0)

    def counts_of(self, term: str) -> NDArray[np.intp]:
        wanted, starts = f"{term} ".encode(), self._starts
        for offset in range(0, len(wanted), 8):
            part = wanted[offset : offset + 8]
            found = self._eight_from[starts + offset] if offset else self._heads
            starts = starts[found & np.uint64(256 ** len(part) - 1) == np.uint64(int.from_bytes(part, "little"))]
        return np.bincount(self._text_ends.searchsorted(starts), minlength=len(self._text_ends))


def _cosines(packed: list[bytes], vector: NDArray[Any]) -> Scores:
    """Up to the query's length, which is the same for all. `einsum` stays off BLAS, whose threads only add delay."""
    matrix = np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix)).clip(min=1)
    return (np.einsum("ij,j->i", matrix, vector) / lengths).astype(np.float64)


def _standardised(scores: Scores) -> Scores:
    spread = scores.std()
    return (scores - scores.mean()) / spread if spread > 1e-9 else np.zeros_like(scores)
