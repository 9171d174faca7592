"""Takes a workspace out, as it stood at one instant. Writes go on meanwhile."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from records.actions.change import change
from records.actor import Actor
from records.models import Record, Workspace
from records.rules.permissions import Permission
from retention.ledger.writing import head
from retention.transfer.lines import Line, sealed
from retention.transfer.tables import AUDIT, CARRIED, VECTORS

BATCH_ROWS = 500


@contextmanager
def export_records(*, actor: Actor) -> Iterator[QuerySet[Record]]:
    """The records of every status, oldest first, to be read inside the block."""
    actor.require(Permission.IMPORT)
    with change(actor) as tx:
        tx.audit("records.exported")
    with _snapshot():
        yield Record.objects.filter(workspace=actor.workspace).order_by("created_at", "id")


def export_workspace(team: list[Line], *, actor: Actor) -> Generator[bytes, None, None]:
    """The lines of the file that `load_workspace` reads."""
    actor.require(Permission.ADMINISTER)
    with change(actor) as tx:
        tx.audit("workspace.exported")
    with _snapshot():
        workspace = Workspace.objects.get(pk=actor.workspace.pk)
        header = {
            "workspace_id": workspace.id,
            "slug": workspace.slug,
            "exported_at": timezone.now(),
            "team": team,
            "audit_digest": workspace.audit_digest,
            "ledger_position": (position := head(workspace)) and str(position),
        }
        yield from sealed(header, _lines(workspace))


def _lines(workspace: Workspace) -> Iterator[Line]:
    for table in CARRIED:
        rows = table.rows(workspace).order_by("sequence" if table is AUDIT else "pk")
        if table is VECTORS:
            rows = rows.exclude(vector=None)
        for row in rows.values(*table.columns).iterator(BATCH_ROWS):
            yield {"type": table.type, "row": row}


@contextmanager
def _snapshot() -> Iterator[None]:
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # atomic() would take the write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
