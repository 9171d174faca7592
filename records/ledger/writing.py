"""Adding to the ledger."""

from collections.abc import Sequence

from django.db import Error as DatabaseError
from django.db import transaction

from records.db.sql import insert, unsaved
from records.ledger import files
from records.ledger.entry import LEDGER_RESET, Entry, Head, LedgerError, LedgerUnavailable, Position, Step
from records.ledger.reading import compare, head
from records.models import AppliedEntry, Workspace
from records.models.columns import new_id


def append(workspace: Workspace, steps: Sequence[Step]) -> None:
    """Writes a change's entry durably, or raises LedgerUnavailable and so undoes the change."""
    after = head(workspace)
    position = Position(after.sequence + 1 if after else 1, new_id())
    entry = Entry(position, after, tuple(steps), Head(workspace.audit_sequence, workspace.audit_digest))
    try:
        if entry.kind != LEDGER_RESET:
            _check_in_step(workspace, after)
        files.write(workspace.id, entry)
    except (LedgerError, DatabaseError):
        raise
    except Exception as error:  # the storage may be any library
        raise LedgerUnavailable(
            f"The ledger at {files.location()} cannot be written ({type(error).__name__})."
        ) from error
    note_applied(workspace, entry)


def _check_in_step(workspace: Workspace, newest: Position | None) -> None:
    files.require()
    if newest and not files.has(workspace.id, newest):
        raise LedgerUnavailable(f"The ledger at {files.location()} lacks its newest entry. Is it an older copy?")
    # Such a database does not know of a hold that was placed since, say.
    if files.is_followed(workspace.id, newest) and compare(workspace).to_replay:
        raise LedgerUnavailable("The database was rolled back, and the ledger has not been replayed yet.")


def note_applied(workspace: Workspace, entry: Entry) -> None:
    sequence, id_ = entry.position
    insert([unsaved(AppliedEntry, id=id_, workspace=workspace, sequence=sequence, kind=entry.kind)])
    # The change stands even if this fails: the next entry vouches for this one, and the next start marks it.
    transaction.on_commit(lambda: files.mark_committed(workspace.id, entry.position), robust=True)
