"""Reads what a scope may get. The SQL is written out, since building it in the ORM takes longer than running it."""

import json
from collections.abc import Iterable
from operator import itemgetter
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db.models import Exists, OuterRef

from records.db.dialect import as_hex, as_sortable, hex_array, id_list, is_among, primary_index, using_index
from records.db.sql import columns, instances, listed, rows
from records.models import Pair, Record
from records.recall.index import terms_of
from records.recall.ranking import Entry, Kind
from records.recall.terms import TERMS_VERSION
from records.visibility import Scope, visible, visible_sql

if TYPE_CHECKING:

    class RecalledRecord(Record):
        change_pending: bool
        ask_again: bool
        score: float | None
        similarity: float | None
        maybe_outdated_by: UUID | None

else:
    RecalledRecord = Record

_BY_CUSTOMER = "record_by_customer"
# What it takes to hand a record to an agent: half of the columns.
_SERVED = (
    *("id", "workspace", "customer", "case", "purpose", "category", "key", "text", "value", "metadata", "typed"),
    *("schema_version", "sensitive", "authority", "verified", "confidence", "import_id", "authority_stated"),
    *("source_system", "source_ref", "source_version", "valid_from", "valid_until", "ended_by", "state", "stale_at"),
    *("hidden_at", "created_at", "last_recalled_at"),
)
_CHANGE_PENDING = """EXISTS (
    SELECT 1 FROM records_record c
    WHERE (c.slot = r.slot OR c.replaces_id = r.id) AND c.state || '' = 'candidate'
        AND c.hidden_at IS NULL AND c.quarantine_id IS NULL AND (c.valid_until IS NULL OR c.valid_until > %(now)s)
)"""  # The `|| ''` keeps planners off the review queue's index, which they would read whole.
_KIND = f"""CASE
    WHEN r.customer_id IS NULL THEN {Kind.SHARED:d}
    WHEN r.authority IN ('system', 'staff') THEN {Kind.TRUSTED:d} ELSE {Kind.OTHER:d}
END"""
_IN_A_PAIR = "EXISTS (SELECT 1 FROM records_pair p WHERE p.older_id = r.id AND p.kept || '' = '')"


def visible_records(
    scope: Scope, rest: str, index: str = _BY_CUSTOMER, *, whole: bool = False, **parameters: Any
) -> list[RecalledRecord]:
    """`rest` goes on from the filter: more conditions on `r`, an order, a limit."""
    only = () if whole else _SERVED
    found = _select(
        f"{columns(Record, 'r', only)}, {_IN_A_PAIR}, {_CHANGE_PENDING}", "", scope, rest, parameters, index
    )
    records = instances(RecalledRecord, found, only)
    doubted = _maybe_outdated(scope, [record for record, row in zip(records, found, strict=True) if row[-2]])
    for record, row in zip(records, found, strict=True):
        record.change_pending = bool(row[-1])
        record.ask_again, record.score, record.similarity = False, None, None
        record.maybe_outdated_by = doubted.get(record.id)
    return records


def _maybe_outdated(scope: Scope, older: list[RecalledRecord]) -> dict[UUID, UUID]:
    """For each, the latest record that it waits with in Tidy, of those that this scope may get too."""
    if not older:
        return {}
    may_get = Exists(visible(scope).filter(pk=OuterRef("newer")))
    pairs = Pair.objects.filter(may_get, older__in=id_list(each.id for each in older), kept="")
    return dict(pairs.order_by("newer__valid_from", "newer").values_list("older", "newer"))


def visible_by_id(scope: Scope, ids: Iterable[str], *, whole: bool = False) -> dict[str, RecalledRecord]:
    """Ids are in hex. They go as one parameter, so that PostgreSQL plans one statement for any number of them."""
    rest, index = f"AND r.id {is_among('ids')}", primary_index(Record._meta.db_table)
    return {each.id.hex: each for each in visible_records(scope, rest, index, whole=whole, ids=hex_array(ids))}


def visible_by_key(scope: Scope, keys: Iterable[str]) -> list[RecalledRecord]:
    markers, parameters = listed(keys)
    return visible_records(scope, f"AND r.key IN ({markers})", **parameters) if parameters else []


def count_visible(scope: Scope, rest: str) -> int:
    return int(_select("count(*)", "", scope, rest, {})[0][0])


def visible_metadata(scope: Scope) -> list[tuple[UUID, dict[str, Any]]]:
    found = _select(f"{as_hex('r.id')}, r.metadata", "", scope, "AND r.metadata <> '{}'", {})
    return [(UUID(each), json.loads(metadata)) for each, metadata in found]


def visible_entries(scope: Scope, rest: str, vector_model: str | None, **parameters: Any) -> list[Entry]:
    """What ranking needs of each record. Ids are in hex."""
    terms = f"CASE WHEN i.terms_version >= {TERMS_VERSION} THEN i.terms END"
    vector = "CASE WHEN i.vector_model = %(vector_model)s THEN i.vector END"
    wanted = f"{as_hex('r.id')}, {terms}, {vector}, r.key, {as_sortable('r.valid_from')}, {_KIND}"
    join, parameters = "CROSS JOIN records_indexentry i", parameters | {"vector_model": vector_model}
    return _with_current_terms(_select(wanted, join, scope, f"AND i.record_id = r.id {rest}", parameters))


def _with_current_terms(entries: list[Any]) -> list[Entry]:
    """Works out the terms of entries that `reindex` has not reached, so that an upgrade changes no recall's quality."""
    if None not in map(itemgetter(1), entries):
        return entries
    outdated = [UUID(entry[0]) for entry in entries if entry[1] is None]
    records = Record.objects.filter(pk__in=id_list(outdated)).only("text", "key", "value")
    current = {record.id.hex: terms_of(record) for record in records}
    return [Entry(each, terms or current.get(each, ""), *rest) for each, terms, *rest in entries]


def _select(
    wanted: str, join: str, scope: Scope, rest: str, parameters: dict[str, Any], index: str = _BY_CUSTOMER
) -> list[Any]:
    sql = f"SELECT {wanted} FROM records_record r {using_index(index)} {join} WHERE {visible_sql(scope)} {rest}"
    return rows(sql, **scope.parameters(), **parameters)
