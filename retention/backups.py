"""After a backup is restored: doing again what the ledger has and the database lacks."""

import logging
from collections import Counter
from collections.abc import Iterable

from records.actor import Actor
from records.audit.gaps import note_restore
from records.change import Change, change
from records.db import deleted_bytes
from records.ledger import files
from records.ledger.entry import NOTES, Entry, LedgerError
from records.ledger.reading import compare, head
from records.ledger.replay import replay
from records.ledger.writing import note_applied
from records.models import Workspace
from retention.models import Restore

logger = logging.getLogger(__name__)


def replay_ledger() -> None:
    """Runs at each start, before anything is served. Raises LedgerError if the ledger cannot be trusted."""
    files.require()
    _bring_up_to_date(Workspace.objects.order_by("slug"))


def replay_if_rolled_back() -> None:
    """For a running process. While all is well, it takes no lock and looks at one file for each workspace."""
    if files.exists():
        _bring_up_to_date([each for each in Workspace.objects.all() if files.is_followed(each.id, head(each))])


def _bring_up_to_date(workspaces: Iterable[Workspace]) -> None:
    has_replayed = False
    for workspace in workspaces:
        with change(Actor.system(workspace)) as tx:
            comparison = compare(workspace)
            if comparison.lost:
                files.require()
                raise LedgerError(
                    f"The ledger at {files.location()} is incomplete: {workspace.id}/{min(comparison.lost)}.json is "
                    f"missing or damaged ({len(comparison.lost)} in all). Put back the newest copy of this "
                    "installation's ledger. If there is none, run `memory-admin reset_ledger`."
                )
            for position in comparison.unmarked:
                files.mark_committed(workspace.id, position)
            if comparison.to_replay:
                _replay(tx, comparison.to_replay)
                has_replayed = True
    # A request that its receipt completed has no step left to do this.
    if has_replayed and not deleted_bytes.purge_deleted_bytes():
        logger.warning("What was replayed is deleted, but its bytes stay in SQLite's files until the next sweep.")


def _replay(tx: Change, entries: list[Entry]) -> None:
    for entry in entries:
        for step in entry.steps:
            replay(tx, step)
        note_applied(tx.workspace, entry)
    counts = dict(Counter(step.kind for entry in entries for step in entry.steps if step.kind not in NOTES))
    restore = Restore.objects.create(workspace=tx.workspace, noticed_at=tx.now, replayed=counts)
    note_restore(tx, entries)
    tx.audit("backup.restored", restore=restore.id, replayed=counts)
    logger.warning(
        "Workspace %s is older than its ledger; %d entries were replayed. Sweeps wait until an administrator confirms.",
        tx.workspace.id,
        len(entries),
    )


def unconfirmed_restore(workspace: Workspace) -> Restore | None:
    return Restore.objects.filter(workspace=workspace, confirmed_at=None).first()


def sweeps_are_paused(workspace: Workspace) -> bool:
    """True after a restore, which may have brought back policies and dates that had since been changed."""
    return unconfirmed_restore(workspace) is not None
