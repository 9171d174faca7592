"""Ranks the records that passed recall's filter. Every statistic comes from those records alone."""

from collections.abc import Sequence
from enum import IntEnum
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from records.recall.keywords import match
from records.recall.term_table import Numbers, TermTable
from records.recall.terms import Keywords

KEYWORD_WEIGHT = 0.3


class Kind(IntEnum):
    """Only records of one kind are near copies, so that a model's note never takes the place of a system's."""

    SHARED = 0
    TRUSTED = 1
    OTHER = 2


class Entry(NamedTuple):
    id: Any  # in any form that sorts as the UUID does
    terms: str
    vector: bytes | None
    key: str = ""
    since: Any = 0  # in any form that sorts as `valid_from` does
    kind: int = Kind.OTHER


def pack(vector: Sequence[float] | Numbers) -> bytes:
    """A vector's direction, in one signed byte a dimension."""
    values = np.asarray(vector, np.float32)
    return np.round(values * (127 / (np.abs(values).max() or 1))).astype(np.int8).tobytes()


class Directions:
    """The records' vectors. One that has none has a cosine of 0 with everything."""

    def __init__(self, packed: Sequence[bytes | None], width: int) -> None:
        none = bytes(width)
        joined = b"".join([each if each and len(each) == width else none for each in packed])
        self._rows = np.frombuffer(joined, np.int8).reshape(-1, width).astype(np.float32)
        lengths = np.sqrt(np.vecdot(self._rows, self._rows))
        self.known, self._lengths = lengths > 0, np.maximum(lengths, 1)

    def cosines(self, vectors: Numbers, among: Numbers | slice = slice(None)) -> Numbers:
        """A row for each of `vectors`. Not a product of matrices, for which BLAS starts threads that only add delay."""
        lengths = np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-9)
        return np.vecdot(self._rows[among, None], vectors).T / self._lengths[among] / lengths[:, None]

    def between(self, records: Numbers, among: Numbers | slice) -> Numbers:
        return self.cosines(self._rows[records], among)


class Ranked:
    """One query's scores. A record is known by its place in `ids`, where the newest comes first.

    `vectors` has a row for each piece of the query.
    """

    def __init__(self, entries: Sequence[Entry], keywords: Keywords, vectors: Numbers | None) -> None:
        by_id = sorted(entries, key=itemgetter(0), reverse=True)  # two sorts by one column beat one by two
        columns = zip(*sorted(by_id, key=itemgetter(4), reverse=True), strict=True)
        self.ids, texts, packed, self.keys, self.since, self.kinds = columns
        self.table = TermTable(texts, keywords.terms)
        scores, self.has_term, self.has_keyword = match(self.table, keywords)
        self.directions = None if vectors is None else Directions(packed, vectors.shape[1])
        self.embedded, self.similarities = np.zeros(len(texts), bool), np.zeros(len(texts))
        if self.directions and vectors is not None:
            self.embedded, self.similarities = self.directions.known, self.directions.cosines(vectors).max(axis=0)
            scores, known = _standardised(scores), self.embedded
            scores[known] *= KEYWORD_WEIGHT
            scores[known] += (1 - KEYWORD_WEIGHT) * _standardised(self.similarities[known])
        self.scores = scores.round(6)

    def best_first(self, min_similarity: float | None = None) -> Numbers:
        """The newer on a tie. A record that neither a keyword nor a vector speaks for is left out."""
        if min_similarity is None:
            found = self.has_keyword | self.embedded
        else:
            found = self.has_term | self.embedded & (self.similarities.astype(float).round(4) >= min_similarity)
        order = (-self.scores).argsort(kind="stable")
        return order[found[order]]

    def similarity(self, record: int) -> float | None:
        return min(round(float(self.similarities[record]), 4), 1.0) if self.embedded[record] else None


def _standardised(scores: Numbers) -> Numbers:
    centred = scores - scores.sum(dtype=float) / max(len(scores), 1)
    spread = np.sqrt((centred * centred).sum() / max(len(scores), 1))
    return centred / spread if spread > 1e-6 else np.zeros(len(scores))
