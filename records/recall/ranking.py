"""Ranks the records that passed recall's filter. Every statistic comes from those records alone."""

from collections.abc import Sequence
from enum import IntEnum
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from records.recall.keywords import match
from records.recall.products import products
from records.recall.term_table import Numbers, TermTable
from records.recall.terms import Keywords

KEYWORD_WEIGHT = 0.3
_ROWS_AT_A_TIME = 128  # all at once, getting the memory for them takes longer than the sums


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
    """The records' vectors, and their cosines with the nearest of the query's. One that has none has a cosine of 0."""

    def __init__(self, packed: Sequence[Any], asked: Numbers) -> None:
        width = asked.shape[1]
        if not all(packed) or set(map(len, packed)) != {width}:
            packed = [each if each and len(each) == width else bytes(width) for each in packed]
        self._rows = np.frombuffer(b"".join(packed), np.int8).reshape(-1, width)
        squares, dots = np.empty(len(packed), np.float32), np.empty((len(asked), len(packed)), np.float32)
        for start in range(0, len(packed), _ROWS_AT_A_TIME):
            part = slice(start, start + _ROWS_AT_A_TIME)
            rows = self._rows[part].astype(np.float32)
            # Not `products`: here each row is summed in the same order, so that equal records tie.
            squares[part], dots[:, part] = np.vecdot(rows, rows), np.vecdot(rows, asked[:, None])
        self.known, self._lengths = squares > 0, np.maximum(np.sqrt(squares), 1)
        lengths = np.maximum(np.sqrt(np.vecdot(asked, asked)), 1e-9)
        self.similarities = (dots / self._lengths / lengths[:, None]).max(axis=0)

    def between(self, records: Numbers, among: Numbers | slice) -> Numbers:
        """A row of cosines for each of `records`."""
        return products(self._rows[among], self._rows[records]) / self._lengths[among] / self._lengths[records, None]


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
        self.directions = None if vectors is None else Directions(packed, vectors)
        self.embedded, self.similarities = np.zeros(len(texts), bool), np.zeros(len(texts))
        if self.directions:
            self.embedded, self.similarities = self.directions.known, self.directions.similarities
            scores, known = _standardised(scores), self.embedded
            by_meaning = _standardised(self.similarities[known])
            scores[known] = KEYWORD_WEIGHT * scores[known] + (1 - KEYWORD_WEIGHT) * by_meaning
        self.scores = scores.round(6)
        # Some models find all texts alike, and an English one all that are not English. This tells how alike.
        known_similarities = self.similarities[self.embedded]
        self.least_similarity = float(known_similarities.min()) if len(known_similarities) else None

    def best_first(self, min_similarity: float | None = None) -> Numbers:
        """The newer on a tie. A record that neither a keyword nor a vector speaks for is left out."""
        if min_similarity is None:
            found = self.has_keyword | self.embedded
        else:
            found = self.has_term | self.embedded & (self.similarities.astype(float).round(4) >= min_similarity)
        order = (-self.scores).argsort(kind="stable")
        return order[found[order]]

    def similarity(self, record: int) -> float | None:
        return min(round(self.similarities.item(record), 4), 1.0) if self.embedded.item(record) else None


def _standardised(scores: Numbers) -> Numbers:
    centred = scores - scores.sum(dtype=float) / max(len(scores), 1)
    spread = (float(centred.dot(centred)) / max(len(scores), 1)) ** 0.5
    return centred / spread if spread > 1e-6 else np.zeros(len(scores))
