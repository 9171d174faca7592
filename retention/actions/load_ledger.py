"""An export is a backup too: what was erased, forgotten or held after it was taken must stay so once it is loaded."""

from dataclasses import replace
from datetime import datetime
from uuid import UUID

from records.actions.change import Change
from records.errors import Invalid
from records.models import Workspace
from retention.actions.replay import REPLAYERS
from retention.ledger import Entry, append
from retention.ledger.entry import Position
from retention.ledger.reading import committed_entries
from retention.ledger.writing import NOTES, replaying
from retention.transfer.ids import Ids
from retention.transfer.lines import Line

SIGNED = "receipt"  # so its ids stay as they are


def replay_since_export(tx: Change, header: Line, ids: Ids) -> int:
    """Does again what this installation's ledger has of the exported workspace and its copies. Returns how many."""
    entries = [entry for entry in _since(tx.workspace, header) if entry.kind not in NOTES]
    for entry in sorted(entries, key=lambda entry: entry.at):
        if entry.kind not in REPLAYERS:
            raise Invalid(f"This release cannot replay the ledger's {entry.kind!r} entries. Upgrade first.")
        data = {name: part if name == SIGNED else ids.within(part) for name, part in entry.data.items()}
        with replaying():
            REPLAYERS[entry.kind](tx, replace(entry, data=data))
        append(replace(tx, now=entry.at), entry.kind, **data)
    return len(entries)


def _since(workspace: Workspace, header: Line) -> list[Entry]:
    source, taken_at = Workspace(id=UUID(header["workspace_id"])), datetime.fromisoformat(header["exported_at"])
    last = header["ledger_position"] and Position.parse(header["ledger_position"])
    entries = [entry for entry in committed_entries(source) if not last or entry.position > last]
    # After a move, the erasures go on in the workspace that was loaded first.
    copies = Workspace.objects.filter(fingerprint_key=workspace.fingerprint_key)
    for copy in copies.exclude(id__in=[source.id, workspace.id]):
        entries += [entry for entry in committed_entries(copy) if entry.at > taken_at]
    return entries
