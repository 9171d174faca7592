"""Making deleted text leave the database's files. The audit log says what was deleted since that was last done."""

from django.db.models import QuerySet

from records.actor import Actor
from records.change import change
from records.db import deleted_bytes
from records.db.compaction import rewrite_tables
from records.errors import Conflict
from records.models import AuditEvent, Workspace
from records.models.audit import NOT_A_WRITE

COMPACTED = "database.compacted"
ERASED = "erasure.shredded"
DELETIONS = (
    *("record.forgotten", "records.forgotten", "disposition.deleted", "mention.deleted", "source.withdrawn"),
    *("sweep.deleted", "sweep.cleared", "extraction.completed", "extraction.failed", "import.files_removed"),
    *("backup.restored", "customer.unmerged", "notice.address_deleted", ERASED),
)


def compact() -> None:
    """For every workspace, since they share the tables. Raises Conflict if it cannot be done now."""
    workspaces = list(Workspace.objects.all())
    if not deleted_bytes.is_purged_at_erasure():
        rewrite_tables()
    elif not deleted_bytes.purge_deleted_bytes():
        raise Conflict(
            "A long read or write keeps SQLite's files in use, or the disk has no room for a copy. Try again later."
        )
    _note(workspaces)


def compact_after_sweep(workspace: Workspace) -> None:
    """Only SQLite, where readers go on meanwhile. If its files are in use, the next sweep tries again."""
    if deleted_bytes.can_purge_now() and _since_compaction(workspace).filter(action__in=DELETIONS).exists():
        workspaces = list(Workspace.objects.all())
        if deleted_bytes.purge_deleted_bytes():
            _note(workspaces)


def is_compaction_due(workspace: Workspace) -> bool:
    return not deleted_bytes.is_purged_at_erasure() and _since_compaction(workspace).filter(action=ERASED).exists()


def _since_compaction(workspace: Workspace) -> QuerySet[AuditEvent]:
    events = AuditEvent.objects.filter(NOT_A_WRITE, workspace=workspace)
    last = events.filter(action=COMPACTED).order_by("-sequence").first()
    return events.filter(sequence__gt=last.details["up_to"] if last else 0)


def _note(workspaces: list[Workspace]) -> None:
    """They were read before the work began: what was deleted during it may have stayed."""
    for workspace in workspaces:
        with change(Actor.system(workspace)) as tx:
            tx.audit(COMPACTED, up_to=workspace.audit_sequence)
