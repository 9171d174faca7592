"""What an agent gets for a question: filter first, rank second. `recall` logs it, and `answer` does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from records import validation
from records.actor import Actor
from records.errors import Invalid
from records.normal_forms import normalise
from records.recall.access_log import note_use
from records.recall.conflicts import KeyConflict, find_conflicts
from records.recall.fetch import RecalledRecord, visible_among, visible_entries, visible_records
from records.recall.ranking import Entry, rank
from records.recall.terms import query_terms
from records.recall.vectors.embedders import embed_query
from records.visibility import Scope
from records.vocabulary import Category

MAX_LIMIT = 200
MAX_OFFSET = 1_000_000

Ranking = Literal["newest", "keyword", "hybrid"]


@dataclass(frozen=True, kw_only=True)
class Question:
    customer: str | None = None  # a bound credential may leave it out
    query: str = ""
    purpose: str = ""
    case: str = ""
    as_of: datetime | None = None
    category: str = ""
    key: str = ""
    key_prefix: str = ""
    not_key_prefix: str = ""
    shared: bool | None = None  # only the shared records, or only the customer's
    limit: int = 10
    offset: int = 0


@dataclass(frozen=True)
class Recalled:
    scope: Scope
    records: list[RecalledRecord]
    has_more: bool
    conflicts: list[KeyConflict]
    prevailing: list[RecalledRecord]  # those that win a conflict and are not among `records`
    ranking: Ranking
    notice: str  # why all or part of the query was matched by keyword alone, although a model is configured
    scores: dict[str, float]  # by id in hex, for those that a query ranked


def answer(question: Question, actor: Actor) -> Recalled:
    _check(question)
    scope = Scope.of(actor, question.customer, question.purpose, question.case, question.as_of)
    conditions, parameters = _narrowing(question)
    start, end = question.offset, question.offset + question.limit
    hides_rivals = bool(question.category) or question.shared is not None
    ranking: Ranking
    scores: dict[str, float] = {}
    if question.query.strip():
        embedded = embed_query(question.query)
        entries = visible_entries(scope, conditions, embedded.model, **parameters)
        scores = rank(entries, query_terms(question.query), embedded.vector)
        ids = list(scores)
        # Through the filter again: a record may have been withdrawn since the first statement.
        wanted = _with_same_keys(ids[start:end], entries)
        found = {record.id.hex: record for record in visible_among(scope, "id", wanted)}
        records, has_more = [found[each] for each in ids[start:end] if each in found], len(ids) > end
        ranking, notice = "keyword" if embedded.vector is None else "hybrid", embedded.notice
        keys = {record.key for record in records} - {""}
        rivals = rivals_of(records, scope) if hides_rivals else [r for r in found.values() if r.key in keys]
    else:
        order = "ORDER BY r.valid_from DESC, r.id DESC LIMIT %(limit)s OFFSET %(offset)s"
        records = visible_records(scope, f"{conditions} {order}", limit=question.limit + 1, offset=start, **parameters)
        records, has_more = records[: question.limit], len(records) > question.limit
        ranking, notice = "newest", ""
        rivals = rivals_of(records, scope) if has_more or start or hides_rivals else records
    conflicts = find_conflicts(rivals)
    missing = {conflict.prevails for conflict in conflicts} - {record.id for record in records}
    prevailing = sorted((rival for rival in rivals if rival.id in missing), key=lambda rival: rival.key)
    return Recalled(scope, records, has_more, conflicts, prevailing, ranking, notice, scores)


def rivals_of(records: Sequence[RecalledRecord], scope: Scope) -> list[RecalledRecord]:
    """Every recallable record with one of these records' keys, so that no query or limit hides a conflict."""
    return visible_among(scope, "key", {record.key for record in records} - {""})


def _with_same_keys(ids: Sequence[str], entries: Sequence[Entry]) -> list[str]:
    """These records and their rivals, so that one statement fetches both."""
    key_of = {each: key for each, _, _, key in entries if key}
    keys = {key_of.get(each) for each in ids}
    return list({*ids, *(each for each, key in key_of.items() if key in keys)})


def _check(question: Question) -> None:
    validation.check_text("query", question.query)
    validation.check_text("key_prefix", question.key_prefix)
    validation.check_text("not_key_prefix", question.not_key_prefix)
    if question.category:
        validation.check_choice("category", question.category, Category.values)
    if not 1 <= question.limit <= MAX_LIMIT:
        raise Invalid.at("limit", f"must lie between 1 and {MAX_LIMIT}. Use `offset` for more.")
    if not 0 <= question.offset <= MAX_OFFSET:
        raise Invalid.at("offset", f"must lie between 0 and {MAX_OFFSET:,}.")


def _narrowing(question: Question) -> tuple[str, dict[str, Any]]:
    key = validation.clean_name("key", question.key, required=False, limit=validation.MAX_KEY_LENGTH)
    prefix, not_prefix = normalise("NFC", question.key_prefix), normalise("NFC", question.not_key_prefix)
    conditions = [
        question.category and "AND r.category = %(category)s",
        key and "AND r.key = %(key)s",
        # Not LIKE, which ignores case on SQLite.
        prefix and "AND substr(r.key, 1, %(length)s) = %(prefix)s",
        not_prefix and "AND substr(r.key, 1, %(not_length)s) <> %(not_prefix)s",
        {None: "", True: "AND r.customer_id IS NULL", False: "AND r.customer_id IS NOT NULL"}[question.shared],
    ]
    prefixes = {"prefix": prefix, "length": len(prefix), "not_prefix": not_prefix, "not_length": len(not_prefix)}
    return " ".join(conditions), {"category": question.category, "key": key, **prefixes}


def recall(question: Question, *, actor: Actor) -> Recalled:
    recalled = answer(question, actor)
    note_use("recall", recalled.scope, [*recalled.records, *recalled.prevailing], actor)
    return recalled
