"""Ranks the records that passed recall's filter. Every statistic comes from those records alone."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

KEYWORD_WEIGHT = 0.4
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b
_FEW_TERMS = 64  # up to here, a fast pass over the texts for each term beats one slow pass for all


class Entry(NamedTuple):
    id: Any  # in any form that sorts as the UUID does
    terms: str
    vector: bytes | None
    key: str


def pack(vector: Sequence[float] | NDArray[Any]) -> bytes:
    """A vector's direction, in one signed byte a dimension."""
    values = np.asarray(vector, np.float32)
    return np.round(values * (127 / (np.abs(values).max() or 1))).astype(np.int8).tobytes()


def rank(entries: Sequence[Entry], terms: Sequence[str], vector: NDArray[Any] | None) -> dict[Any, float]:
    """Scores by id: best first, the later id on a tie. An entry with no matching term and no vector is left out."""
    if not entries:
        return {}
    ids, texts, vectors, _ = zip(*sorted(entries, key=itemgetter(0), reverse=True), strict=True)
    scores = _bm25(texts, terms)
    found = scores > 0
    if vector is not None:
        pieces = np.atleast_2d(vector)  # a long query has a vector for each piece
        embedded = np.array([len(each) if each else 0 for each in vectors]) == pieces.shape[1]
        scores = _standardised(scores)
        if embedded.any():
            similarity = _standardised(_cosines(list(compress(vectors, embedded.tolist())), pieces))
            scores[embedded] = KEYWORD_WEIGHT * scores[embedded] + (1 - KEYWORD_WEIGHT) * similarity
        found |= embedded
    scores = scores.round(6)
    order = np.argsort(-scores, kind="stable")
    order = order[found[order]]
    return dict(zip([ids[each] for each in order.tolist()], scores[order].tolist(), strict=True))


def _bm25(texts: Sequence[str], terms: Sequence[str]) -> Scores:
    scores = np.zeros(len(texts))
    stored = _StoredTerms(texts)
    if not stored.lengths.any():
        return scores
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * stored.lengths / stored.lengths.mean())
    if len(terms) > _FEW_TERMS:
        wanted = set(terms)
        matches = [Counter(filter(wanted.__contains__, text.split(" "))) for text in texts]
        holders = Counter(term for found in matches for term in found)
        weights = {term: _weight(matching, len(texts)) for term, matching in holders.items()}
        for place, (found, damped) in enumerate(zip(matches, damping.tolist(), strict=True)):
            scores[place] = sum(weights[term] * count / (count + damped) for term, count in found.items())
        return scores
    for term in terms:
        counts = stored.counts_of(term)
        if matching := int(np.count_nonzero(counts)):
            scores += _weight(matching, len(texts)) * counts / (counts + damping)
    return scores


def _weight(matching: int, total: int) -> float:
    return math.log(1 + (total - matching + 0.5) / (matching + 0.5)) * (_SATURATION + 1)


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


def _cosines(packed: list[bytes], pieces: NDArray[Any]) -> Scores:
    """With the nearest piece of the query. `einsum` stays off BLAS, whose threads only add delay."""
    matrix = np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix)).clip(min=1)
    directions = pieces / np.linalg.norm(pieces, axis=1, keepdims=True).clip(min=1e-9)
    nearest = np.max([np.einsum("ij,j->i", matrix, each) for each in directions], axis=0)
    return (nearest / lengths).astype(np.float64)


def _standardised(scores: Scores) -> Scores:
    spread = scores.std()
    return (scores - scores.mean()) / spread if spread > 1e-9 else np.zeros_like(scores)
