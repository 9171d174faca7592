"""Takes a workspace out, as it stood at one instant. Writes go on meanwhile."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

from django.db.models import QuerySet
from django.utils import timezone

from records.actor import Actor
from records.change import change
from records.db.dialect import snapshot
from records.ledger.reading import head
from records.models import Record, Workspace
from records.permissions import Permission
from records.reads import log_export_of_everyone
from retention.transfer.lines import Line, sealed
from retention.transfer.tables import AUDIT, CARRIED, VECTORS

BATCH_ROWS = 500


@contextmanager
def export_records(*, actor: Actor) -> Iterator[QuerySet[Record]]:
    """The records of every status, oldest first, to be read inside the block."""
    actor.require(Permission.IMPORT)
    with change(actor) as tx:
        tx.audit("records.exported")
        log_export_of_everyone(actor=actor)
    with snapshot():
        yield Record.objects.filter(workspace=actor.workspace).order_by("created_at", "id")


def export_workspace(team: list[Line], *, actor: Actor) -> Generator[bytes, None, None]:
    """The lines of the file that `load_workspace` reads."""
    actor.require(Permission.ADMINISTER)
    with change(actor) as tx:
        tx.audit("workspace.exported")
        log_export_of_everyone(actor=actor)
    with snapshot():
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
