"""Loads an export into an empty workspace, all or nothing.

Rows go in as they were, past the write policy: they were judged when they were written. They keep their ids, unless
the database has them already, as when a workspace is copied beside itself. The workspace keeps its own id, slug and
team, so the audit events are checked against their old chain and then linked into this one.
"""

import re
import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import IO, Any
from uuid import UUID

from records.actions.change import Change, change
from records.actor import Actor
from records.errors import Conflict, Invalid
from records.models import AuditEvent, Customer, IndexEntry, Record, Workspace
from records.models.columns import JSONText
from records.queries.fingerprints import content_digest, slot_number
from records.rules.permissions import Permission
from records.search.index import index_records
from retention.actions.replay import replay_after_load
from retention.actions.schedule import ensure_schedule
from retention.transfer.lines import Line, read_header, read_lines
from retention.transfer.tables import AUDIT, BY_TYPE, CARRIED, KEYS, RECORDS, VECTORS, WORKSPACE, Table

BATCH_ROWS = 500
_ID = re.compile(r"[0-9a-f]{8}(-?)(?:[0-9a-f]{4}\1){3}[0-9a-f]{12}")


@dataclass(frozen=True)
class Loaded:
    counts: Counter[str]  # by type of line
    has_new_ids: bool
    audit_verified: bool
    replayed: int  # ledger entries that the source wrote after the export


@dataclass
class _Ids:
    """The ids that rows get here. New ones differ in their random end only, so they sort by time as before."""

    mask: int = 0
    of_rows: set[int] = field(default_factory=set)  # a person's or a key's id is none of these, and stays

    def new(self, old: UUID) -> UUID:
        return UUID(int=old.int ^ self.mask)

    def within(self, value: Any) -> Any:
        if isinstance(value, UUID):
            return self.new(value) if value.int in self.of_rows else value
        if isinstance(value, str):
            return _ID.sub(lambda id: str(self.within(UUID(id[0]))).replace("-", id[1]), value)
        if isinstance(value, dict):
            return {name: self.within(part) for name, part in value.items()}
        return [self.within(part) for part in value] if isinstance(value, list) else value


def load_workspace(file: IO[bytes], *, actor: Actor) -> Loaded:
    actor.require(Permission.ADMINISTER)
    header = read_header(file)
    _check_empty(actor.workspace)
    ids = _survey(file)
    with change(actor) as tx:
        _check_empty(tx.workspace)
        for table in CARRIED:
            if table.when_present == "replace":
                table.rows(tx.workspace).delete()
        counts: Counter[str] = Counter()
        old_chain = _OldChain(UUID(header["workspace_id"]))
        for kind, lines in groupby(read_lines(file), key=lambda line: line["type"]):
            table = BY_TYPE[kind]
            # A key's secret opens one workspace, so a copy beside the original starts without keys.
            while (table is not KEYS or not ids.mask) and (batch := list(islice(lines, BATCH_ROWS))):
                rows = [_read_row(table, line) for line in batch]
                if table is AUDIT:
                    old_chain.follow(rows)
                _store(tx, table, [_renumbered(table, row, ids) for row in rows] if ids.mask else rows)
                counts[kind] += len(rows)
        ensure_schedule(tx.workspace)
        verified = old_chain.is_whole and old_chain.head == header["audit_digest"]
        tx.audit(
            "workspace.loaded",
            source=old_chain.workspace_id,
            source_digest=header["audit_digest"],
            source_verified=verified,
            rows=dict(counts),
        )
        replayed = replay_after_load(tx.workspace, old_chain.workspace_id, header["ledger_position"], ids.new)
    actor.workspace.refresh_from_db()
    return Loaded(counts, bool(ids.mask), verified, replayed)


def _check_empty(workspace: Workspace) -> None:
    for table in CARRIED:
        if table is not WORKSPACE and table.when_present == "refuse" and table.rows(workspace).exists():
            raise Conflict(
                f"The workspace {workspace.slug} is not empty: it has a {table.type.replace('_', ' ')}. "
                "Make a new one with `memory-admin init --workspace SLUG`.",
                code="workspace_not_empty",
            )


def _survey(file: IO[bytes]) -> _Ids:
    """Reads the file through before anything is locked, to refuse a damaged one and to learn its ids."""
    ids, unknown = _Ids(), ""
    for line in read_lines(file):
        table, row = BY_TYPE.get(str(line["type"])), line.get("row")
        if table is None or not isinstance(row, dict):
            unknown = unknown or str(line["type"])
        elif columns := row.keys() - table.columns.keys():
            unknown = unknown or f"{table.type}.{min(columns)}"
        elif table is WORKSPACE:
            if Workspace.objects.filter(fingerprint_key=row.get("fingerprint_key")).exists():
                ids.mask = secrets.randbits(47) + 1
        elif ids.mask and table is not KEYS and _ID.fullmatch(str(row.get("id"))):
            ids.of_rows.add(UUID(row["id"]).int)
    if unknown:
        raise Invalid(f"The export holds `{unknown[:80]}`, which this release does not know and would lose. Upgrade first.")
    return ids


def _read_row(table: Table, line: Line) -> Line:
    """A column that an older release did not have gets its default."""
    return {
        name: value if value is None or isinstance(column := table.columns[name], JSONText) else column.to_python(value)
        for name, value in line["row"].items()
    }


def _renumbered(table: Table, row: Line, ids: _Ids) -> Line:
    return {
        name: ids.within(value) if isinstance(value, UUID) or name in table.ids_inside else value
        for name, value in row.items()
    }


def _store(tx: Change, table: Table, rows: list[Line]) -> None:
    workspace = tx.workspace
    if table is WORKSPACE:
        vars(workspace).update(rows[0])
        return workspace.save(update_fields=list(rows[0]))
    owner = {"workspace": workspace} if table.path == "workspace" else {}
    objects: list[Any] = [table.model(**row, **owner) for row in rows]
    if table is RECORDS:
        return _store_records(workspace, objects)
    if table is VECTORS:
        vector = ["vector", "vector_model"]
        IndexEntry.objects.bulk_create(objects, update_conflicts=True, unique_fields=["record"], update_fields=vector)
        return None
    if table is AUDIT:
        for event in objects:
            event.sequence = workspace.audit_sequence = workspace.audit_sequence + 1
            event.digest = workspace.audit_digest = event.digest_after(workspace.audit_digest)
    table.model._default_manager.bulk_create(objects)
    return None


def _store_records(workspace: Workspace, records: list[Record]) -> None:
    customers = Customer.objects.in_bulk({record.customer_id for record in records if record.customer_id})
    for record in records:
        record.customer = customers[record.customer_id] if record.customer_id else None
        record.content_digest, record.slot = content_digest(workspace, record), slot_number(workspace, record)
    Record.objects.bulk_create(records)
    index_records(records)


@dataclass
class _OldChain:
    workspace_id: UUID
    head: str = ""
    is_whole: bool = True

    def follow(self, rows: Iterable[Line]) -> None:
        for row in rows:
            self.is_whole &= AuditEvent(**row, workspace_id=self.workspace_id).digest_after(self.head) == row["digest"]
            self.head = row["digest"]
