"""The records that are most like a text or a record, among those that a scope may get.

Nothing here is logged: a caller that hands them to an agent calls `note_use`. It may call the embedding model, so keep
it outside a change.
"""

from datetime import datetime

from django.utils import timezone

from records.models import Record
from records.recall.fetch import RecalledRecord, visible_among, visible_entries
from records.recall.index import searchable_text, terms_of
from records.recall.ranking import rank
from records.recall.terms import query_terms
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
    conditions = [
        "AND r.customer_id IS NULL" if shared else "AND r.customer_id IS NOT NULL",
        "AND r.valid_from <= %(before)s" if before else "",
        "" if isinstance(to, str) else "AND r.id <> %(itself)s",
    ]
    embedded = embed_query(text)
    entries = visible_entries(
        scope, " ".join(conditions), embedded.model, before=before, itself=getattr(to, "id", None)
    )
    ids = list(rank(entries, query_terms(text), embedded.vector))[:limit]
    found = {record.id.hex: record for record in visible_among(scope, "id", ids)}
    return [found[each] for each in ids if each in found]


def near_copies(record: Record, limit: int = 20) -> list[RecalledRecord]:
    """Those in its scope that say nearly the same, or its opposite in nearly the same words."""
    own = set(terms_of(record).split())
    others = nearest(record, scope_of(record), limit, shared=record.customer_id is None)
    terms = {other: set(terms_of(other).split()) for other in others}
    return [other for other, its in terms.items() if 4 * len(own & its) >= len(own) + len(its)]
