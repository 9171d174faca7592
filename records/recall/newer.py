"""Records dated after a result that may have overtaken it, which the query itself did not find."""

import numpy as np

from records.recall.keywords import rarity
from records.recall.ranking import Kind, Ranked
from records.recall.term_table import Numbers

MOST_NEWER = 3
_RESULTS_FOLLOWED = 10
_LOSS_BY_PLACE = 0.1  # what follows a lower result must be closer
_RELATED, _CLOSE = 0.1, 0.4


def newer_than(ranked: Ranked, page: Numbers) -> dict[int, int]:
    """Each with the result that it follows, the closest first. None is on the page."""
    results = page[:_RESULTS_FOLLOWED]
    later = [ranked.since.index(ranked.since[each]) for each in results.tolist()]  # how many records are, for each
    if not any(later):
        return {}
    count = max(later)
    closeness = _closeness(ranked, results, count) * (np.arange(count) < np.array(later)[:, None])
    something_is_close = closeness[0].max() >= _CLOSE
    closeness[:, page[page < count]] = 0
    closeness *= (closeness >= _RELATED) / (1 + _LOSS_BY_PLACE * np.arange(len(results)))[:, None]
    best = closeness.max(axis=0)
    closest = [each for each in (-best).argsort(kind="stable")[:MOST_NEWER].tolist() if best[each]]
    newer = {each: int(results[closeness[:, each].argmax()]) for each in closest}

    # "Has moved to Porto" shares no word with "Lives in Ghent".
    on_the_page = set(page.tolist())
    for latest in range(0 if something_is_close else later[0]):
        if len(newer) == MOST_NEWER:
            break
        if latest not in on_the_page and ranked.kinds[latest] != Kind.SHARED:
            newer.setdefault(latest, int(results[0]))
    return newer


def _closeness(ranked: Ranked, results: Numbers, count: int) -> Numbers:
    """A row for each result, with the `count` newest records: the share of its words, rare ones counting for more."""
    table = ranked.table
    roots, has = table.roots_of(results)
    hits = table.with_roots(roots)
    weights = has * rarity(hits, table.size, len(roots))
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    is_later = hits.record < count
    wanted, record = hits.wanted[is_later], hits.record[is_later]
    shares = np.array([np.bincount(record, each[wanted], count) for each in weights], float)
    # A long record has many words by chance.
    shares *= np.minimum(2 * (table.lengths[results, None] + 1) / (table.lengths[:count] + 1), 1) ** 0.5
    if not ranked.directions or not ranked.embedded.any():
        return shares
    usual = np.clip(ranked.similarities[ranked.embedded].min(), 0, 0.9)  # some models find all texts alike
    meaning = (ranked.directions.between(results, slice(count)) - usual) / (1 - usual)
    both_known = ranked.embedded[results, None] & ranked.embedded[:count]
    return np.where(both_known, np.maximum(0.3 * shares + 0.7 * meaning, 0.5 * shares), shares)
