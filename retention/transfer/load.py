"""Loads an export into an empty workspace, all or nothing.

Rows go in as they were, past the write policy: they were judged when they were written. They keep their ids, unless
the database has them already, as when a workspace is copied beside itself. The workspace keeps its own id and slug.
The audit events keep their numbers and digests, and the few that the workspace had already are linked in after them.
"""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from typing import IO, Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, transaction

from records.actor import Actor
from records.audit.absences import note_left_behind
from records.audit.chain import verify_chain
from records.audit.moves import LOADED, Ids, Move, moves_of
from records.change import Change, change
from records.customers.index import index
from records.errors import Conflict, Invalid
from records.fingerprints import content_digest, slot_number
from records.ledger import files
from records.ledger.entry import CHAIN_MOVED_IN, Position
from records.models import AuditEvent, Customer, IndexEntry, Record, Workspace
from records.models.columns import JSONText
from records.permissions import Permission
from records.recall.index import index_records
from retention.expiry.schedule import ensure_schedule
from retention.transfer.lines import Line, read_header, read_lines
from retention.transfer.load_ledger import replay_since_export
from retention.transfer.tables import AUDIT, BY_TYPE, CARRIED, KEYS, RECORDS, VECTORS, WORKSPACE, Table

BATCH_ROWS = 500


@dataclass(frozen=True)
class Loaded:
    counts: Counter[str]  # by type of line
    has_new_ids: bool
    audit_verified: bool
    replayed: int  # ledger entries that the source wrote after the export


def load_workspace(file: IO[bytes], find_person: Callable[[Workspace, Line], UUID], *, actor: Actor) -> Loaded:
    """`find_person` gives the id that a member of the exported team has here."""
    actor.require(Permission.ADMINISTER)
    header = read_header(file)
    _check_empty(actor.workspace)
    fingerprint_key = _survey(file)
    with _misfits_explained(), change(actor) as tx:
        _check_empty(tx.workspace)
        is_copy = Workspace.objects.filter(fingerprint_key=fingerprint_key).exists()
        people = {UUID(person["id"]): find_person(tx.workspace, person) for person in header["team"]}
        ids = Ids(secrets.randbits(47) + 1 if is_copy else 0, people)
        own_events = _take_events_out(tx)
        counts = _load_rows(tx, read_lines(file), ids)
        ensure_schedule(tx.workspace)
        position = header["ledger_position"] and Position.parse(header["ledger_position"])
        move = Move(tx.workspace.audit_sequence + 1, UUID(header["workspace_id"]), position, ids)
        verified = _is_whole(tx.workspace, move) and tx.workspace.audit_digest == header["audit_digest"]
        about_source = {"source_digest": header["audit_digest"], "source_verified": verified, **move.as_details()}
        tx.audit(LOADED, rows=dict(counts), **about_source)
        tx.events.extend(own_events)
        tx.ledger(CHAIN_MOVED_IN)
        replayed = replay_since_export(tx, header, ids)
        if not is_copy:
            transaction.on_commit(partial(files.mark_moved, move.source, tx.workspace.id))
            transaction.on_commit(note_left_behind)
    actor.workspace.refresh_from_db()
    return Loaded(counts, is_copy, verified, replayed)


def _load_rows(tx: Change, lines: Iterable[Line], ids: Ids) -> Counter[str]:
    for table in CARRIED:
        if table.when_present == "replace":
            table.rows(tx.workspace).delete()
    counts: Counter[str] = Counter()
    for kind, of_kind in groupby(lines, key=lambda line: line["type"]):
        table = BY_TYPE[kind]
        while rows := [_read_row(table, line) for line in islice(of_kind, BATCH_ROWS)]:
            if table is KEYS and ids.mask:  # a secret opens one workspace, and the original has these
                rows = [
                    row | {"digest": secrets.token_hex(32), "revoked_at": row["revoked_at"] or tx.now} for row in rows
                ]
            _store(tx, table, [_with_new_ids(ids, table, row) for row in rows])
            counts[kind] += len(rows)
    return counts


def _with_new_ids(ids: Ids, table: Table, row: Line) -> Line:
    changed: Line = {name: ids.new(value) for name, value in row.items() if isinstance(value, UUID)}
    for name in row.keys() & table.ids_inside:
        if isinstance(row[name], str):
            changed[name] = " ".join(ids.new(UUID(each)).hex for each in row[name].split())
        else:
            changed[name] = ids.within(row[name])
    return row | changed


def _take_events_out(tx: Change) -> list[AuditEvent]:
    events = list(tx.workspace.audit_events.order_by("sequence"))
    tx.workspace.audit_events.all().delete()
    tx.workspace.audit_sequence, tx.workspace.audit_digest = 0, ""
    return events


@contextmanager
def _misfits_explained() -> Iterator[None]:
    try:
        yield
    except (IntegrityError, DataError, ValidationError) as error:
        raise Invalid(
            f"A row of the export does not fit this database ({type(error).__name__}). Nothing was loaded.",
            code="damaged",
        ) from None


def _check_empty(workspace: Workspace) -> None:
    if moves_of(workspace):
        raise Conflict(f"The workspace {workspace.slug} is not empty: it has had a load.", code="workspace_not_empty")
    for table in CARRIED:
        if table is not WORKSPACE and table.when_present == "refuse" and table.rows(workspace).exists():
            raise Conflict(
                f"The workspace {workspace.slug} is not empty: it has a {table.type.replace('_', ' ')}. "
                "Make a new one with `memory-admin init --workspace SLUG`.",
                code="workspace_not_empty",
            )


def _survey(file: IO[bytes]) -> str:
    """Reads the file through before anything is locked, to refuse a damaged one. Returns its fingerprint key."""
    fingerprint_key = unknown = ""
    for line in read_lines(file):
        table, row = BY_TYPE.get(str(line["type"])), line.get("row")
        if table is None or not isinstance(row, dict):
            unknown = unknown or str(line["type"])
        elif columns := row.keys() - table.columns.keys():
            unknown = unknown or f"{table.type}.{min(columns)}"
        elif table is WORKSPACE:
            fingerprint_key = row.get("fingerprint_key", "")
    if unknown:
        raise Invalid(
            f"The export holds `{unknown[:80]}`, which this release does not know and would lose. Upgrade first."
        )
    return fingerprint_key


def _read_row(table: Table, line: Line) -> Line:
    """A column that an older release did not have gets its default."""
    return {
        name: value if value is None or isinstance(column := table.columns[name], JSONText) else column.to_python(value)
        for name, value in line["row"].items()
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
    if table.model is Customer:
        for customer in objects:
            index(customer)
    if table is VECTORS:
        vector = ["vector", "vector_model"]
        IndexEntry.objects.bulk_create(objects, update_conflicts=True, unique_fields=["record"], update_fields=vector)
        return None
    if table is AUDIT:
        workspace.audit_sequence, workspace.audit_digest = objects[-1].sequence, objects[-1].digest
    table.model._default_manager.bulk_create(objects)
    return None


def _store_records(workspace: Workspace, records: list[Record]) -> None:
    customers = Customer.objects.in_bulk({record.customer_id for record in records if record.customer_id})
    for record in records:
        record.customer = customers[record.customer_id] if record.customer_id else None
        record.content_digest, record.slot = content_digest(workspace, record), slot_number(workspace, record)
    Record.objects.bulk_create(records)
    index_records(records)


def _is_whole(workspace: Workspace, move: Move) -> bool:
    workspace.save(update_fields=["audit_sequence", "audit_digest"])
    return verify_chain(workspace, loading=move).ok
