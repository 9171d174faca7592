"""Scores records by a query's words, and by parts of them, which serves languages that no stemmer here knows."""

from typing import NamedTuple

import numpy as np

from records.recall.term_table import GRAM, Hits, Numbers, TermTable
from records.recall.terms import Keywords

_ROOT_WEIGHT, _GRAM_WEIGHT = 0.7, 0.6  # beside a whole term's 1
_USUAL_GRAMS = 5  # a longer word's count for less each
_SATURATION, _LENGTH_WEIGHT = 0.6, 0.5  # BM25's k1 and b
_MOST_WORDS = 64  # of a longer query, the rest is matched as whole words only


class Matches(NamedTuple):
    scores: Numbers
    has_term: Numbers
    found: Numbers  # by a term, its root, or at least half of it


def match(table: TermTable, keywords: Keywords) -> Matches:
    relative_length = table.lengths * (table.size / max(table.lengths.sum(), 1))
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative_length)
    hits, split = table.with_terms(), table.with_terms_split(min(len(keywords.own), _MOST_WORDS))
    scores = _bm25(Hits(*map(np.concatenate, zip(hits, split, strict=True))) if len(split.record) else hits, damping)
    has_term = scores > 0
    scores += _ROOT_WEIGHT * _bm25(table.with_roots(table.asked_roots()), damping)
    found = scores > 0
    words = [f" {term} " for term in keywords.own[:_MOST_WORDS] if term.isascii() and term.isalpha() and len(term) > 2]
    if not words:
        return Matches(scores, has_term, found)

    grams: dict[str, int] = {}
    of_words = [{grams.setdefault(w[at : at + GRAM], len(grams)) for at in range(len(w) - GRAM + 1)} for w in words]
    hits = table.with_grams(list(grams))
    weights = {gram: (_USUAL_GRAMS / len(word)) ** 0.5 for word in sorted(of_words, key=len)[::-1] for gram in word}
    scores += _GRAM_WEIGHT * _bm25(hits, damping, np.array([weights[gram] for gram in range(len(grams))]))
    return Matches(scores, has_term, found | _has_half_of_a_word(hits, of_words, len(grams), table.size, keywords))


def _has_half_of_a_word(hits: Hits, words: list[set[int]], grams: int, size: int, keywords: Keywords) -> Numbers:
    """Three Latin letters start too many words. In other scripts they are often a whole word without its vowels."""
    has = np.zeros((grams, size), np.int8)
    has[hits.wanted, hits.record] = 1
    rows, starts = [gram for word in words for gram in word], np.cumsum([0, *map(len, words[:-1])])
    counts = np.add.reduceat(has[rows], starts, dtype=np.int8)
    enough = np.array([max(len(word) / 2, 2 if keywords.is_ascii else 1) for word in words])
    return np.logical_or.reduce(counts >= enough[:, None])


def rarity(hits: Hits, total: int, wanted: int = 0) -> Numbers:
    """BM25's weight of each thing that was looked for."""
    holders = np.bincount(hits.wanted, minlength=wanted)
    return np.log1p((total - np.minimum(holders, total) + 0.5) / (holders + 0.5))


def _bm25(hits: Hits, damping: Numbers, weights: Numbers | None = None) -> Numbers:
    each = rarity(hits, len(damping)) if weights is None else rarity(hits, len(damping), len(weights)) * weights
    gains = each[hits.wanted] * hits.times / (hits.times + damping[hits.record])
    return np.bincount(hits.record, gains, len(damping)) * (_SATURATION + 1)
