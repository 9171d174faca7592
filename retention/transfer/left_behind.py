"""The database that a workspace has moved out of. No later erasure reaches it, so it is neither served nor kept."""

import logging
from pathlib import Path

from filelock import FileLock

from records.audit.moves import LOADED
from records.db import sqlite_files
from records.ledger import files
from records.ledger.entry import LedgerError
from records.models import AuditEvent, Workspace
from records.models.audit import NOT_A_WRITE

logger = logging.getLogger(__name__)


def refuse_if_moved_away() -> None:
    for workspace in Workspace.objects.order_by("slug"):
        if moved_to := files.listing(workspace.id).moved_to:
            raise LedgerError(
                f"The workspace {workspace.slug} was loaded into another database, and what is erased there stays in "
                "this one. Set DATABASE_URL to the new database. If that load was only a trial, delete "
                f"{workspace.id}/{min(moved_to)}.moved from the ledger at {files.location()}."
            )


def delete_old_database(path: Path) -> None:
    """If this database has all that the SQLite file at `path` has. If it has a part, the operator has to decide."""
    if not path.exists() or sqlite_files.is_in_use(path):
        return
    with FileLock(path.with_name("move.lock")):  # `serve` and `worker` start together
        old = sqlite_files.audit_heads_in(path) if path.exists() else {}
        here = set(Workspace.objects.values_list("id", flat=True))
        loads = AuditEvent.objects.filter(NOT_A_WRITE, workspace__in=here, action=LOADED)
        loaded = {(each["source"], each["source_digest"]) for each in loads.values_list("details", flat=True)}
        if not {str(each) for each in old} & {source for source, _ in loaded}:
            return
        if behind := sorted(slug for id_, (slug, digest) in old.items() if (str(id_), digest) not in loaded):
            raise LedgerError(
                f"{path} is the database that this one was loaded from, and no erasure would reach it. It was not "
                f"deleted, since it has changes in {', '.join(behind)} that were not loaded here. Export and load "
                "them, or delete the file if you do not need them."
            )
        sqlite_files.delete_database(path)
        logger.warning("%s was deleted: each of its workspaces has moved to this database.", path)
