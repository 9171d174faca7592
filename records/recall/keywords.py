"""Scores records by a query's words, and by parts of them, which serves languages that no stemmer here knows."""

from typing import NamedTuple

import numpy as np

from records.recall.products import products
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
    usual_length = max(int(table.lengths.sum()), 1) / table.size
    damping = table.lengths * (_SATURATION * _LENGTH_WEIGHT / usual_length) + _SATURATION * (1 - _LENGTH_WEIGHT)
    hits, split = table.with_terms(), table.with_terms_split(min(len(keywords.own), _MOST_WORDS))
    scores = _bm25(Hits(*map(np.concatenate, zip(hits, split, strict=True))) if split else hits, damping)
    has_term = scores > 0
    scores += _ROOT_WEIGHT * _bm25(table.with_asked_roots(), damping)
    found = scores > 0
    words = [f" {term} " for term in keywords.own[:_MOST_WORDS] if term.isascii() and term.isalpha() and len(term) > 2]
    if not words:
        return Matches(scores, has_term, found)

    grams: dict[str, int] = {}
    of_words = [{grams.setdefault(w[at : at + GRAM], len(grams)) for at in range(len(w) - GRAM + 1)} for w in words]
    hits = table.with_grams(list(grams))
    weights = {gram: (_USUAL_GRAMS / len(word)) ** 0.5 for word in sorted(of_words, key=len)[::-1] for gram in word}
    scores += _GRAM_WEIGHT * _bm25(hits, damping, np.array([weights[gram] for gram in range(len(grams))]))
    if not found[hits.record].all():
        found |= _has_half_of_a_word(hits, of_words, len(grams), table.size, keywords)
    return Matches(scores, has_term, found)


def _has_half_of_a_word(hits: Hits, words: list[set[int]], grams: int, size: int, keywords: Keywords) -> Numbers:
    """Three Latin letters start too many words. In other scripts they are often a whole word without its vowels."""
    has = np.zeros((grams, size), bool)
    has[hits.wanted, hits.record] = True
    in_word = np.array([[gram in word for gram in range(grams)] for word in words], np.float32)
    enough = np.array([max(len(word) / 2, 2 if keywords.is_ascii else 1) for word in words])
    return np.logical_or.reduce(products(has.T, in_word) >= enough[:, None])


def rarity(holders: Numbers, total: int) -> Numbers:
    """BM25's weight of each thing that so many records have."""
    return np.log((total + 1) / (np.minimum(holders, total) + 0.5))


def _bm25(hits: Hits, damping: Numbers, weights: Numbers | None = None) -> Numbers:
    each = rarity(np.bincount(hits.wanted), len(damping))
    if weights is not None:
        each *= weights[: len(each)]
    gains = each[hits.wanted] * hits.times / (hits.times + damping[hits.record])
    return np.bincount(hits.record, gains, len(damping)) * (_SATURATION + 1)
