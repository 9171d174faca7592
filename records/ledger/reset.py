"""Going on without ledger entries that are lost for good."""

from records.actor import Actor
from records.change import change
from records.ledger import files
from records.ledger.entry import LEDGER_RESET
from records.ledger.reading import LOST, compare, unreadable
from records.models import AppliedEntry, Workspace


def reset_ledger() -> int:
    """Gives up each entry that is absent or damaged, and keeps the others. Returns how many it gave up."""
    was_there = files.exists()
    files.write_label()
    return sum(_give_up(workspace, was_there) for workspace in Workspace.objects.order_by("slug"))


def _give_up(workspace: Workspace, ledger_was_there: bool) -> int:
    with change(Actor.system(workspace)) as tx:
        lost = unreadable(workspace) | compare(workspace).lost
        if ledger_was_there and not lost:
            return 0
        AppliedEntry.objects.bulk_create(
            [AppliedEntry(id=id_, workspace=workspace, sequence=sequence, kind=LOST) for sequence, id_ in lost],
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["kind"],
        )
        # It names the entry before it, so a backup that needs a lost one is refused rather than served.
        tx.ledger(LEDGER_RESET, lost=len(lost))
        tx.audit("ledger.reset", lost=len(lost))
    return len(lost)
