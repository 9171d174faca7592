"""Stretches of the log that a restore lost.

Someone who cuts the log and rewinds the database leaves the same traces as a restore. So a gap fails verification until
an administrator says that it was a restore, and is reported for good. Both facts are kept in the ledger.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from records.change import Change
from records.db.batches import chunks
from records.ledger import files
from records.ledger.entry import BACKUP_RESTORED, RESTORE_CONFIRMED, Entry, Head, Position
from records.ledger.reading import committed_entries
from records.models import AppliedEntry, Workspace


@dataclass(frozen=True)
class Gap:
    id: UUID  # of the ledger entry that noticed it
    first: int
    last: int  # at least: what came after the last ledger entry left no trace
    noticed_at: datetime
    confirmed_at: datetime | None
    confirmed_by: UUID | None  # None for a command on the server
    lost_heads: frozenset[str]  # the positions of the entries whose heads it accounts for

    def __str__(self) -> str:
        lost = f"Events {self.first} to {self.last} were" if self.last > self.first else f"Event {self.last} was"
        word = "An administrator confirmed" if self.confirmed_at else "No administrator has confirmed"
        return f"{lost} lost, as noticed on {self.noticed_at:%Y-%m-%d}. {word} that a backup was restored."


def note_restore(tx: Change, replayed: Iterable[Entry]) -> None:
    heads = {str(entry.position): entry.audit_head for entry in replayed if entry.audit_head}
    absent = absent_heads(tx.workspace, heads.values())
    kept = tx.workspace.audit_sequence
    if absent and min(absent).sequence <= kept:
        # Other events have the lost numbers, so the chain is known to be the old one only up to a head that it has.
        earlier = (entry.audit_head for entry in committed_entries(tx.workspace))
        before = [head for head in earlier if head and head.sequence < min(absent).sequence]
        kept = max((head.sequence for head in set(before) - absent_heads(tx.workspace, before)), default=0)
    lost = [position for position, head in heads.items() if head in absent]
    tx.ledger(BACKUP_RESTORED, sequence=kept, lost_heads=lost, last=max((each.sequence for each in absent), default=0))


def absent_heads(workspace: Workspace, heads: Collection[Head]) -> set[Head]:
    absent = set(heads)
    for numbers in chunks({head.sequence for head in heads}):
        absent -= set(workspace.audit_events.filter(sequence__in=numbers).values_list("sequence", "digest"))
    return absent


def gaps_in(entries: Iterable[Entry], heads: Mapping[str, Head]) -> list[Gap]:
    """`heads` are by position. Only the first release's entries need them."""
    steps = [(entry.position.id, step) for entry in entries for step in entry.steps]
    confirmations = {step.data["gap"]: step for _, step in reversed(steps) if step.kind == RESTORE_CONFIRMED}
    gaps = []
    for id_, step in steps:
        if step.kind == BACKUP_RESTORED and (lost := step.data["lost_heads"]):
            first, word = step.data["sequence"] + 1, confirmations.get(str(id_))
            last = step.data.get("last") or max((heads[each].sequence for each in lost if each in heads), default=0)
            by = UUID(word.data["by"]) if word and word.data["by"] else None
            if last >= first:
                gaps.append(Gap(id_, first, last, step.at, word.at if word else None, by, frozenset(lost)))
    return gaps


def known_gaps(workspace: Workspace) -> list[Gap]:
    """For a page: it reads only the entries that the database points to, where `verify_audit` reads them all."""
    noted = AppliedEntry.objects.filter(workspace=workspace, kind__in=[BACKUP_RESTORED, RESTORE_CONFIRMED])
    entries = _read(workspace, (Position(*each) for each in noted.order_by("sequence").values_list("sequence", "id")))
    steps = [step for entry in entries for step in entry.steps if "last" not in step.data]
    older = _read(workspace, (Position.parse(each) for step in steps for each in step.data.get("lost_heads", ())))
    return gaps_in(entries, {str(entry.position): entry.audit_head for entry in older if entry.audit_head})


def _read(workspace: Workspace, positions: Iterable[Position]) -> list[Entry]:
    return [entry for position in positions if (entry := files.read(workspace.id, position))]
