"""Adding to the ledger."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from django.db import transaction

from records.models import Workspace
from records.models.columns import new_id
from retention.ledger import files
from retention.ledger.entry import Entry, Position
from retention.models.ledger import AppliedEntry

if TYPE_CHECKING:
    from records.actions.change import Change

AUDIT_HEAD = "audit_head"
BACKUP_RESTORED = "backup_restored"
LEDGER_RESET = "ledger_reset"
NOTES = (AUDIT_HEAD, BACKUP_RESTORED, LEDGER_RESET)  # the kinds that leave nothing to do again

_replaying: ContextVar[bool] = ContextVar("replaying", default=False)


def append(tx: "Change", kind: str, **data: Any) -> None:
    """Writes an entry durably, or raises and so undoes the change. `data` must hold no personal data."""
    if _replaying.get():
        return
    after = head(tx.workspace)
    position = Position(after.sequence + 1 if after else 1, new_id())
    entry = Entry(position, after, kind, tx.now, data)
    files.write(tx.workspace.id, entry)
    note_applied(tx.workspace, entry)


def note_audit_head(tx: "Change") -> None:
    """Keeps the audit chain's head outside the database, so that a cut-off tail shows."""
    append(tx, AUDIT_HEAD, sequence=tx.workspace.audit_sequence, digest=tx.workspace.audit_digest)


def note_applied(workspace: Workspace, entry: Entry) -> None:
    sequence, id_ = entry.position
    AppliedEntry.objects.create(id=id_, workspace=workspace, sequence=sequence, kind=entry.kind)
    # The change stands even if this fails: the next entry vouches for this one, and the next start marks it.
    transaction.on_commit(lambda: files.mark_committed(workspace.id, entry.position), robust=True)


def head(workspace: Workspace) -> Position | None:
    newest = AppliedEntry.objects.filter(workspace=workspace).order_by("-sequence", "-id").first()
    return Position(newest.sequence, newest.id) if newest else None


@contextmanager
def replaying() -> Iterator[None]:
    """Inside, actions write no entries: the ledger has them already."""
    reset = _replaying.set(True)
    try:
        yield
    finally:
        _replaying.reset(reset)
