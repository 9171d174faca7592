"""What an agent gets for a question: filter first, rank second. `recall` logs it, and `answer` does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from uuid import UUID

from records.actor import Actor
from records.db.taking_turns import in_turn
from records.recall.access_log import note_use
from records.recall.asking_again import mark_unconfirmed
from records.recall.conflicts import KeyConflict, find_conflicts
from records.recall.copies import with_copies_moved_down
from records.recall.fetch import RecalledRecord, visible_by_id, visible_by_key, visible_entries, visible_records
from records.recall.newer import MOST_NEWER, newer_than
from records.recall.question import Question
from records.recall.ranking import Ranked
from records.recall.terms import keywords_of
from records.recall.vectors.embedders import EmbeddedQuery, embed_query
from records.visibility import Scope

Ranking = Literal["newest", "keyword", "hybrid"]


@dataclass(frozen=True)
class Recalled:
    scope: Scope
    records: list[RecalledRecord]
    has_more: bool
    conflicts: list[KeyConflict]
    prevailing: list[RecalledRecord]  # those that win a conflict and are not among `records`
    newer: dict[RecalledRecord, UUID]  # each with the result that it follows
    ranking: Ranking
    notice: str  # why all or part of the query was matched by keyword alone, although a model is configured


class _Page(NamedTuple):
    records: list[RecalledRecord]
    has_more: bool
    newer: dict[RecalledRecord, UUID]
    rivals: list[RecalledRecord]  # of `records` and `newer`
    ranking: Ranking
    notice: str = ""


def answer(question: Question, actor: Actor) -> Recalled:
    question.check()
    scope = Scope.of(actor, question.customer, question.purpose, question.case, question.as_of)
    page = _best(question, embed_query(question.query), scope) if question.query.strip() else _newest(question, scope)
    every_conflict, keys = find_conflicts(page.rivals), {record.key for record in page.records}
    conflicts = [conflict for conflict in every_conflict if conflict.key in keys]
    missing = {conflict.prevails for conflict in conflicts} - {record.id for record in page.records}
    prevailing = sorted((rival for rival in page.rivals if rival.id in missing), key=lambda rival: rival.key)
    # One that yields in a conflict has overtaken nothing.
    settled = missing.union(*(conflict.yields for conflict in every_conflict))
    newer = {record: follows for record, follows in page.newer.items() if record.id not in settled}
    mark_unconfirmed([*page.records, *prevailing, *newer], page.rivals, scope)
    return Recalled(scope, page.records, page.has_more, conflicts, prevailing, newer, page.ranking, page.notice)


def _newest(question: Question, scope: Scope) -> _Page:
    conditions, parameters = question.narrowing(scope)
    rest = f"{conditions} ORDER BY r.valid_from DESC, r.id DESC LIMIT %(limit)s OFFSET %(offset)s"
    records = visible_records(scope, rest, limit=question.limit + 1, offset=question.offset, **parameters)
    records, has_more = records[: question.limit], len(records) > question.limit
    rivals = rivals_of(records, scope) if has_more or question.offset or question.hides_rivals else records
    return _Page(records, has_more, {}, rivals, "newest")


@in_turn()
def _best(question: Question, embedded: EmbeddedQuery, scope: Scope) -> _Page:
    ranking: Ranking = "keyword" if embedded.vector is None else "hybrid"
    conditions, parameters = question.narrowing(scope)
    entries = visible_entries(scope, conditions, embedded.model, **parameters)
    if not entries:
        return _Page([], False, {}, [], ranking, embedded.notice)
    ranked = Ranked(entries, keywords_of(question.query), embedded.vector)
    order, scores = with_copies_moved_down(ranked, ranked.best_first(question.min_similarity))
    asked = slice(question.offset, question.offset + question.limit)
    results = dict(zip(order[asked].tolist(), scores[asked].tolist(), strict=True))
    later = newer_than(ranked, order[asked]) if question.newer else {}

    found = _fetched(ranked, [*results, *later], scope)
    if question.newer and (named := _named_by_the_judge(ranked, list(results), found)):
        later = dict([*named.items(), *(each for each in later.items() if each[0] not in named)][:MOST_NEWER])
        found = _fetched(ranked, [*results, *later], scope)
    for place in results.keys() & found.keys():
        found[place].score = results[place]
    records = [found[each] for each in results if each in found]
    newer = {found[each]: found[result].id for each, result in later.items() if each in found and result in found}
    rivals = rivals_of([*records, *newer], scope) if question.hides_rivals else [r for r in found.values() if r.key]
    return _Page(records, len(order) > asked.stop, newer, rivals, ranking, embedded.notice)


def _named_by_the_judge(ranked: Ranked, results: list[int], found: dict[int, RecalledRecord]) -> dict[int, int]:
    """What may have outdated a result and is no result itself, with that result. A bare id would not help a model."""
    named: dict[int, int] = {}
    for result in (each for each in results if each in found):
        if (later := found[result].maybe_outdated_by) and later.hex in ranked.ids:
            named.setdefault(ranked.ids.index(later.hex), result)
    return {place: result for place, result in named.items() if place not in results}


def _fetched(ranked: Ranked, places: list[int], scope: Scope) -> dict[int, RecalledRecord]:
    """These records and their rivals, in one statement. Through the filter again: one may have been withdrawn since."""
    if keys := {ranked.keys[each] for each in places} - {""}:
        places = [*places, *(each for each, key in enumerate(ranked.keys) if key in keys)]
    place_of = {ranked.ids[each]: each for each in places}
    found = {place_of[each]: record for each, record in visible_by_id(scope, place_of).items()} if places else {}
    for place, record in found.items():
        record.similarity = ranked.similarity(place)
    return found


def rivals_of(records: Sequence[RecalledRecord], scope: Scope) -> list[RecalledRecord]:
    """Every recallable record with one of these records' keys, so that no query or limit hides a conflict."""
    return visible_by_key(scope, {record.key for record in records} - {""})


def recall(question: Question, *, actor: Actor) -> Recalled:
    recalled = answer(question, actor)
    note_use("recall", recalled.scope, [*recalled.records, *recalled.prevailing], actor, unasked=list(recalled.newer))
    return recalled
