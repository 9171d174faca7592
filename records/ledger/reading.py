"""Comparing the ledger with the database."""

from collections.abc import Iterator
from dataclasses import dataclass

from records.db.sql import fetch
from records.ledger import files
from records.ledger.entry import Entry, Position
from records.models import AppliedEntry, Workspace

LOST = "lost"  # the kind noted for an entry that `reset_ledger` gave up


@dataclass(frozen=True)
class Comparison:
    to_replay: list[Entry]  # committed once, and not in this database; in order
    lost: set[Position]  # committed once, and now absent or damaged in the ledger
    unmarked: set[Position]  # in this database, though their process died before it marked them committed


def compare(workspace: Workspace) -> Comparison:
    """Call it under the workspace's lock. An entry that nothing vouches for was rolled back, or never acknowledged."""
    listing = files.listing(workspace.id)
    kinds = _applied(workspace)
    expected = {position for position, kind in kinds.items() if kind != LOST}

    found: dict[Position, Entry | None] = {}
    wanted = listing.committed - kinds.keys()
    while wanted:
        position = wanted.pop()
        entry = found[position] = files.read(workspace.id, position)
        if entry and entry.after and entry.after not in kinds and entry.after not in found:
            wanted.add(entry.after)
    return Comparison(
        to_replay=[entry for position in sorted(found) if (entry := found[position])],
        lost=(expected - listing.written) | {position for position, entry in found.items() if entry is None},
        unmarked=(expected & listing.written) - listing.committed,
    )


def head(workspace: Workspace) -> Position | None:
    """Written out, since each batch of a sweep and each step of an erasure asks under the lock."""
    newest = fetch(AppliedEntry, "workspace_id = %(id)s ORDER BY sequence DESC, id DESC LIMIT 1", id=workspace.id)
    return next((Position(each.sequence, each.id) for each in newest), None)


def unreadable(workspace: Workspace) -> set[Position]:
    """The entries that are absent or damaged. It reads every file, where `compare` reads only what it would replay."""
    kinds = _applied(workspace)
    expected = {each for each in kinds.keys() | files.listing(workspace.id).committed if kinds.get(each) != LOST}
    return {each for each in expected if files.read(workspace.id, each) is None}


def committed_entries(workspace: Workspace) -> Iterator[Entry]:
    """Those that can be read, in order. It asks the database nothing, so it can be used to check the database."""
    for position in sorted(files.listing(workspace.id).committed):
        if entry := files.read(workspace.id, position):
            yield entry


def _applied(workspace: Workspace) -> dict[Position, str]:
    rows = AppliedEntry.objects.filter(workspace=workspace).values_list("sequence", "id", "kind")
    return {Position(sequence, id_): kind for sequence, id_, kind in rows.iterator()}
