"""The records that are most like a text or a record, among those that a scope may get.

Nothing here is logged: a caller that hands them to an agent calls `note_use`. It may call the embedding model, so keep
it outside a change.
"""

from datetime import datetime

import numpy as np
from django.utils import timezone

from records.models import Record
from records.recall.copies import COMPARED_AT_MOST, likeness
from records.recall.fetch import RecalledRecord, visible_by_id, visible_entries
from records.recall.index import searchable_text, terms_of
from records.recall.ranking import Entry, Ranked, pack
from records.recall.terms import keywords_of
from records.recall.vectors.embedders import embed_query
from records.visibility import Scope


def scope_of(record: Record) -> Scope:
    """That of an agent who works where the record lies. For an actor's own rights, use `Scope.of`."""
    customer = record.customer.external_id if record.customer else ""
    return Scope(record.workspace_id, customer, record.purpose, record.case, timezone.now())


def nearest(
    to: str | Record, scope: Scope, limit: int = 5, *, before: datetime | None = None, shared: bool = False
) -> list[RecalledRecord]:
    """Nearest first, by terms and any vectors. The customer's own, or with `shared` those of no customer."""
    text = to if isinstance(to, str) else searchable_text(to)
    embedded = embed_query(text)
    entries = _others(to, scope, embedded.model, before, shared)
    if not entries:
        return []
    ranked = Ranked(entries, keywords_of(text), embedded.vector)
    return _in_order([ranked.ids[each] for each in ranked.best_first()[:limit]], scope)


def near_copies(record: Record, limit: int = 20) -> list[RecalledRecord]:
    """Those in its scope that say nearly the same, or its opposite in nearly the same words; and their own copies."""
    text, scope = searchable_text(record), scope_of(record)
    embedded = embed_query(text)
    entries = _others(record, scope, embedded.model, None, shared=record.customer_id is None)
    if not entries:
        return []
    vector = None if embedded.vector is None else pack(embedded.vector[0])
    itself = Entry(record.id.hex, terms_of(record), vector, since=entries[0][4])
    ranked = Ranked([itself, *entries], keywords_of(text), embedded.vector)
    own, best = ranked.ids.index(itself.id), ranked.best_first()[:COMPARED_AT_MOST]
    best = best[best != own]
    copies = likeness(ranked, np.append(own, best)).copies
    is_near = copies[0] | copies[copies[0]].any(axis=0)
    return _in_order([ranked.ids[each] for each in best[is_near[1:]][:limit]], scope)


def _others(to: str | Record, scope: Scope, model: str | None, before: datetime | None, shared: bool) -> list[Entry]:
    conditions = [
        "AND r.customer_id IS NULL" if shared else "AND r.customer_id IS NOT NULL",
        "AND r.valid_from <= %(before)s" if before else "",
        "" if isinstance(to, str) else "AND r.id <> %(itself)s",
    ]
    return visible_entries(scope, " ".join(conditions), model, before=before, itself=getattr(to, "id", None))


def _in_order(ids: list[str], scope: Scope) -> list[RecalledRecord]:
    found = visible_by_id(scope, ids, whole=True) if ids else {}
    return [found[each] for each in ids if each in found]
