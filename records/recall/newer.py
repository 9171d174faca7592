"""Records dated after a result that may have overtaken it, which the query itself did not find."""

from bisect import bisect_left
from itertools import islice

import numpy as np

from records.recall.keywords import rarity
from records.recall.products import products
from records.recall.ranking import Kind, Ranked
from records.recall.term_table import Numbers

MOST_NEWER = 3
_RESULTS_FOLLOWED = 10
_LOSS_BY_PLACE = 0.1  # what follows a lower result must be closer
_RELATED, _CLOSE = 0.1, 0.4
_STEPS = 1 << 23  # in whole steps a share is summed without rounding, so that equal records tie


def newer_than(ranked: Ranked, page: Numbers) -> dict[int, int]:
    """Each with the result that it follows, the closest first. None is on the page."""
    results = page[:_RESULTS_FOLLOWED]
    later = [_count_later(ranked, each) for each in results.tolist()]
    if not any(later):
        return {}
    count = max(later)
    closeness = _closeness(ranked, results, count) * (np.arange(count) < np.array(later)[:, None])
    something_is_close = closeness[0].max() >= _CLOSE
    closeness[:, page[page < count]] = 0
    closeness *= (closeness >= _RELATED) / (1 + _LOSS_BY_PLACE * np.arange(len(results)))[:, None]

    # "Has moved to Porto" shares no word with "Lives in Ghent", so where nothing is close, the latest has a place.
    on_the_page = set(page.tolist())
    own = (each for each in range(later[0]) if each not in on_the_page and ranked.kinds[each] != Kind.SHARED)
    latest = [] if something_is_close else list(islice(own, MOST_NEWER))

    best = closeness.max(axis=0)
    newer: dict[int, int] = {}
    while len(newer.keys() | latest[:1]) < MOST_NEWER and best[closest := int(best.argmax())]:
        newer[closest], best[closest] = int(results[closeness[:, closest].argmax()]), 0
    for each in latest:
        if len(newer) < MOST_NEWER:
            newer.setdefault(each, int(results[closeness[:, each].argmax()]))
    return newer


def _count_later(ranked: Ranked, record: int) -> int:
    return bisect_left(ranked.since, True, hi=record, key=lambda since: since == ranked.since[record])


def _closeness(ranked: Ranked, results: Numbers, count: int) -> Numbers:
    """A row for each result, with the `count` newest records: the share of its words, rare ones counting for more."""
    table = ranked.table
    roots, has = table.roots_of(results)
    holds = table.having_roots(roots)
    weights = has * rarity(holds.sum(axis=0), table.size)
    weights *= _STEPS / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    shares = products(holds[:count], np.rint(weights)).astype(float) / _STEPS
    # A long record has many words by chance.
    shares *= np.minimum(2 * (table.lengths[results, None] + 1) / (table.lengths[:count] + 1), 1) ** 0.5
    if not ranked.directions or ranked.least_similarity is None:
        return shares
    usual = min(max(ranked.least_similarity, 0), 0.9)
    meaning = (ranked.directions.between(results, slice(count)) - usual) / (1 - usual)
    both_known = ranked.embedded[results, None] & ranked.embedded[:count]
    return np.where(both_known, np.maximum(0.3 * shares + 0.7 * meaning, 0.5 * shares), shares)
