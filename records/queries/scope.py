"""Recall's filter, in SQL.

It says what `Record.objects.in_scope().recallable()` says, and a test holds the two together. It is written out
because building that query in the ORM takes longer than running it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db import connection
from django.utils import timezone

from records.actor import Actor
from records.models import Record
from records.queries.sql import columns, instances, listed, rows
from records.rules.inputs import check_time
from records.rules.permissions import Permission
from records.search.ranking import Entry

if TYPE_CHECKING:

    class RecalledRecord(Record):
        change_pending: bool
else:
    RecalledRecord = Record

# Null for a customer who is unknown, erased or restricted, which leaves only the shared records.
CUSTOMER_ID = """(
    SELECT id FROM records_customer
    WHERE workspace_id = %(workspace)s AND external_id = %(customer)s AND restricted_at IS NULL
)"""
_RECALLABLE = f"""
    (r.customer_id = {CUSTOMER_ID} AND r.workspace_id = %(workspace)s
        OR r.customer_id IS NULL AND r.workspace_id = %(workspace)s)
    AND r.purpose IN (%(purpose)s, 'general') AND r."case" IN (%(case)s, '')
    AND r.state = 'accepted' AND r.hidden_at IS NULL AND r.quarantine_id IS NULL
    AND r.valid_from <= %(at)s AND (r.valid_until IS NULL OR r.valid_until > %(at)s)
    AND (r.stale_at IS NULL OR r.stale_at > %(fresh_at)s)
"""
_CHANGE_PENDING = """EXISTS (
    SELECT 1 FROM records_record c
    WHERE (c.slot = r.slot OR c.replaces_id = r.id) AND c.state || '' = 'candidate'
        AND c.hidden_at IS NULL AND c.quarantine_id IS NULL AND (c.valid_until IS NULL OR c.valid_until > %(now)s)
)"""  # The `|| ''` keeps planners off the review queue's index, which they would read whole.


@dataclass(frozen=True)
class Scope:
    """Whose records a read is about, for what, and when."""

    workspace_id: UUID
    customer: str
    purpose: str
    case: str
    now: datetime
    as_of: datetime | None = None

    @classmethod
    def of(cls, actor: Actor, customer: str | None, purpose: str, case: str, as_of: datetime | None = None) -> "Scope":
        actor.require(Permission.RECALL)
        if as_of:
            actor.require(Permission.RECALL_AS_OF)
            check_time("as_of", as_of)
        named = actor.customer_named(customer), actor.purpose_to_read(purpose), actor.case_to_read(case)
        return cls(actor.workspace.id, *named, timezone.now(), as_of)

    def parameters(self, **more: Any) -> dict[str, Any]:
        at = self.as_of or self.now
        own = {"workspace": self.workspace_id, "customer": self.customer, "purpose": self.purpose, "case": self.case}
        times = {"now": self.now, "at": at, "fresh_at": max(at, self.now)}
        return own | times | more

    def records(self, rest: str, **parameters: Any) -> list[RecalledRecord]:
        """Whole records. `rest` goes on from the filter: more conditions on `r`, an order, a limit."""
        sql = f"SELECT {columns(Record)}, {_CHANGE_PENDING} FROM {_records()} WHERE {_RECALLABLE} {rest}"
        found = rows(sql, **self.parameters(**parameters))
        records = instances(RecalledRecord, found)
        for record, row in zip(records, found, strict=True):
            record.change_pending = bool(row[-1])
        return records

    def records_among(self, column: str, values: Iterable[Any]) -> list[RecalledRecord]:
        markers, parameters = listed(values)
        return self.records(f"AND r.{column} IN ({markers})", **parameters) if parameters else []

    def index_entries(self, rest: str, vector_model: str | None, **parameters: Any) -> list[Entry]:
        """What ranking needs of each record, and its key. Ids are in hex."""
        on_postgresql = connection.vendor == "postgresql"
        sql = f"""
            SELECT {"encode(uuid_send(r.id), 'hex')" if on_postgresql else "r.id"}, i.terms,
                CASE WHEN i.vector_model = %(vector_model)s THEN i.vector END, r.key
            FROM {_records()} CROSS JOIN records_indexentry i WHERE i.record_id = r.id AND {_RECALLABLE} {rest}
        """
        return rows(sql, **self.parameters(vector_model=vector_model, **parameters))  # type: ignore[return-value]


def _records() -> str:
    # Without statistics, SQLite may prefer an index of the whole workspace.
    return "records_record r" + (" INDEXED BY record_by_customer" if connection.vendor == "sqlite" else "")
