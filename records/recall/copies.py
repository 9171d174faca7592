"""Near copies: records in nearly the same words. One may say the opposite of another, so none is ever dropped."""

from typing import NamedTuple

import numpy as np

from records.recall.products import products
from records.recall.ranking import Ranked
from records.recall.term_table import Numbers

COMPARED, COMPARED_AT_MOST = 30, 200  # the more, if the first are mostly copies
_ENOUGH_DISTINCT = 10
_IS_ABOVE = np.tri(COMPARED_AT_MOST, dtype=bool)
# The share of their words that two copies have in common. Less will do in a crowd of short notes.
_SAME_WORDS, _CLOSE_WORDS, _LOOSE_WORDS = 0.8, 0.65, 0.5
_CROWD, _MOST_OTHER_WORDS = 3, 3
# How far their cosine lies on the way from a usual one to 1.
_USUAL_COSINE, _SAME_MEANING, _CLOSE_MEANING = 0.4, 0.92, 0.67


class Likeness(NamedTuple):
    """Of some records, in the order in which they were given."""

    copies: Numbers  # for each pair
    own_words: Numbers  # how many each has that none of the others has
    asked_words: Numbers  # which of the query's each has


def likeness(ranked: Ranked, records: Numbers) -> Likeness:
    roots, has = ranked.table.roots_of(records)
    sizes, common = has.sum(axis=1), has[:, has.sum(axis=0) > 1].astype(np.float32)
    shared = products(common, common)
    shared.flat[:: len(records) + 1] = 0  # no record is its own copy
    share = 2 * shared / np.maximum(sizes[:, None] + sizes, 1)
    other_words = np.maximum(sizes[:, None], sizes) - shared
    same, close, loose = share >= _SAME_WORDS, share >= _CLOSE_WORDS, share >= _LOOSE_WORDS
    if ranked.directions and ranked.least_similarity is not None:
        # For a model that finds all texts alike, the bar rises, and words must be shared too.
        usual = min(max(ranked.least_similarity, _USUAL_COSINE), 0.99)
        meaning = (ranked.directions.between(records, records) - usual) / (1 - usual)
        same |= (meaning >= _SAME_MEANING) & (shared > 0)
        close |= meaning >= _CLOSE_MEANING
    loose = (loose | close) & (shared > 1) & (other_words <= _MOST_OTHER_WORDS)
    in_a_crowd = loose.sum(axis=1) >= _CROWD
    copies = same | loose & (close & (other_words < _MOST_OTHER_WORDS) | in_a_crowd | in_a_crowd[:, None])
    return Likeness(copies, sizes - common.sum(axis=1), has[:, ranked.table.are_asked(roots)])


def with_copies_moved_down(ranked: Ranked, order: Numbers) -> tuple[Numbers, Numbers]:
    """The new order, and scores that fall along it. It is the same for every page of results."""
    scores = ranked.scores[order]
    if len(order) < 2:
        return order, scores
    for count in (COMPARED, COMPARED_AT_MOST):
        best = order[:count]
        alike = likeness(ranked, best)
        kinds = np.array([ranked.kinds[each] for each in best.tolist()])
        # A key says that its record is a thing of its own, and the words of similar keys would make all alike.
        has_key = np.array([bool(ranked.keys[each]) for each in best.tolist()])
        alike.copies[(kinds[:, None] != kinds) | has_key[:, None] | has_key] = False
        is_copy = np.logical_or.reduce(alike.copies & _IS_ABOVE[: len(best), : len(best)], axis=1)
        if len(order) <= count or count - is_copy.sum() >= _ENOUGH_DISTINCT:
            break
    if not is_copy.any():
        return order, scores

    places = _newest_in_the_high_places(alike, is_copy, best)
    # A model ranks every record, and a copy is still a better answer than a record on another subject.
    is_relevant = ranked.has_keyword[best] | (ranked.similarities[best] >= ranked.similarities.max() / 3)
    # Of the copies, those with the most words of their own are the likeliest to be no copies after all.
    tiers = np.where(is_copy, 4 - np.minimum(alike.own_words[places], 3), 0) + 5 * ~is_relevant
    moved = tiers.argsort(kind="stable")
    order = np.concatenate([best[places[moved]], order[count:]])
    return order, np.minimum.accumulate(np.concatenate([scores[moved], scores[count:]]))


def _newest_in_the_high_places(alike: Likeness, is_copy: Numbers, records: Numbers) -> Numbers:
    """Who stands in each place. A copy that lacks a word of the query stays down: it may be about another order."""
    places, is_free = np.arange(len(records)), is_copy.copy()
    for high in (~is_copy & alike.copies.any(axis=1)).nonzero()[0].tolist():
        as_fitting = (alike.asked_words >= alike.asked_words[high]).all(axis=1)
        newer = (alike.copies[high] & is_free & as_fitting & (records < records[high])).nonzero()[0]
        if len(newer):
            newest = newer[records[newer].argmin()]
            places[high], places[newest], is_free[newest] = newest, high, False
    return places
