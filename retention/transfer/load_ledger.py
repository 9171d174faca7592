"""An export is a backup too: what was erased, forgotten or held after it was taken must stay so once it is loaded."""

from dataclasses import replace
from datetime import datetime
from uuid import UUID

from records.audit.moves import Ids
from records.change import Change
from records.errors import Invalid
from records.ledger import files
from records.ledger.entry import NOTES, Position, Step
from records.ledger.reading import committed_entries
from records.ledger.replay import replay, replayers
from records.models import Workspace
from retention.transfer.lines import Line

SIGNED = "receipt"  # so its ids stay as they are
# About this installation and who may open it, which no export carries.
NOT_EXPORTED = ("membership", "invitations_ended", "sign_in", "secrets")


def replay_since_export(tx: Change, header: Line, ids: Ids) -> int:
    """Does again what this installation's ledger has of the exported workspace and its copies. Returns how many."""
    steps = [step for step in _since(tx.workspace, header) if step.kind not in (*NOTES, *NOT_EXPORTED)]
    if unknown := {step.kind for step in steps} - replayers().keys():
        raise Invalid(f"This release cannot replay the ledger's {min(unknown)!r} entries. Upgrade first.")
    for step in sorted(steps, key=lambda step: step.at):
        data = {name: part if name == SIGNED else ids.within(part) for name, part in step.data.items()}
        replay(tx, here := replace(step, data=data))
        tx.ledger_steps.append(here)
    return len(steps)


def _since(workspace: Workspace, header: Line) -> list[Step]:
    source, taken_at = Workspace(id=UUID(header["workspace_id"])), datetime.fromisoformat(header["exported_at"])
    last = header["ledger_position"] and Position.parse(header["ledger_position"])
    later = (entry for entry in committed_entries(source) if not last or entry.position > last)
    steps = [step for entry in later for step in entry.steps]
    # After a move, the erasures go on in the workspace that was loaded first.
    copies = Workspace.objects.filter(fingerprint_key=workspace.fingerprint_key).values_list("id", flat=True)
    for copy in (Workspace(id=each) for each in {*copies, *_moved_to(source.id)} - {source.id, workspace.id}):
        steps += [step for entry in committed_entries(copy) for step in entry.steps if step.at > taken_at]
    return steps


def _moved_to(workspace_id: UUID) -> set[UUID]:
    """In other databases, through every move."""
    return {later for each in files.listing(workspace_id).moved_to for later in (each, *_moved_to(each))}
