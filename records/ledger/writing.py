"""Adding to the ledger."""

from collections.abc import Sequence

from django.db import transaction

from records.ledger import files
from records.ledger.entry import Entry, Position, Step
from records.models import AppliedEntry, Workspace
from records.models.columns import new_id

AUDIT_HEAD = "audit_head"
BACKUP_RESTORED = "backup_restored"
LEDGER_RESET = "ledger_reset"
NOTES = (AUDIT_HEAD, BACKUP_RESTORED, LEDGER_RESET)  # the kinds that leave nothing to do again


def append(workspace: Workspace, steps: Sequence[Step]) -> None:
    """Writes a change's entry durably, or raises and so undoes the change."""
    after = head(workspace)
    entry = Entry(Position(after.sequence + 1 if after else 1, new_id()), after, tuple(steps))
    files.write(workspace.id, entry)
    note_applied(workspace, entry)


def note_applied(workspace: Workspace, entry: Entry) -> None:
    sequence, id_ = entry.position
    AppliedEntry.objects.create(id=id_, workspace=workspace, sequence=sequence, kind=entry.kind)
    # The change stands even if this fails: the next entry vouches for this one, and the next start marks it.
    transaction.on_commit(lambda: files.mark_committed(workspace.id, entry.position), robust=True)


def head(workspace: Workspace) -> Position | None:
    newest = AppliedEntry.objects.filter(workspace=workspace).order_by("-sequence", "-id").first()
    return Position(newest.sequence, newest.id) if newest else None
