"""A chain that was loaded from an export keeps its digests, though the ids in its events may have changed.

The event `workspace.loaded` follows those events, and says how to get their ids back. It is part of the chain, so it
cannot be changed unseen either.
"""

import re
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from uuid import UUID

from records.ledger.entry import Position
from records.models import AuditEvent, Workspace
from records.models.audit import NOT_A_WRITE

LOADED = "workspace.loaded"
_ID = re.compile(r"[0-9a-f]{8}-(?:[0-9a-f]{4}-){3}[0-9a-f]{12}")


@dataclass(frozen=True)
class Ids:
    """The ids that an export's rows and people get where it is loaded."""

    mask: int = 0  # rows keep their ids if it is 0. It changes only their random end, so they sort as before
    people: dict[UUID, UUID] = field(default_factory=dict)

    def new(self, old: UUID) -> UUID:
        return self.people.get(old) or UUID(int=old.int ^ self.mask)

    def within(self, value: Any) -> Any:
        """JSON that holds no prose, with each id in it replaced."""
        if isinstance(value, dict):
            return {name: self.within(part) for name, part in value.items()}
        if isinstance(value, list):
            return [self.within(part) for part in value]
        return str(self.new(UUID(value))) if isinstance(value, str) and _ID.fullmatch(value) else value

    @cached_property
    def back(self) -> "Ids":
        # A person's old id leads nowhere, so that it cannot be put in place of the new one.
        spent = {UUID(int=old.int ^ self.mask): UUID(int=1) for old in self.people}
        return Ids(self.mask, spent | {new: old for old, new in self.people.items()})


@dataclass(frozen=True)
class Move:
    sequence: int  # the events before this one came from the source
    source: UUID
    source_entry: Position | None  # the newest of its ledger at the export
    ids: Ids

    def as_details(self) -> dict[str, Any]:
        position, people = self.source_entry and str(self.source_entry), list(self.ids.people.items())
        return {"source": self.source, "source_entry": position, "mask": self.ids.mask, "people": people}

    @classmethod
    def of(cls, event: AuditEvent) -> "Move":
        details = event.details
        ids = Ids(int(details["mask"]), {UUID(old): UUID(new) for old, new in details["people"]})
        position = details["source_entry"] and Position.parse(details["source_entry"])
        return cls(event.sequence, UUID(details["source"]), position, ids)


def moves_of(workspace: Workspace, loading: Move | None = None) -> list[Move]:
    """Newest first."""
    moves = [loading] if loading else []
    for event in workspace.audit_events.filter(NOT_A_WRITE, action=LOADED).order_by("-sequence"):
        try:
            moves.append(Move.of(as_written(event, moves)))
        except (KeyError, TypeError, ValueError, AttributeError):
            continue  # the first release linked the events anew; and a changed event fails by its digest
    return moves


def as_written(event: AuditEvent, moves: Iterable[Move]) -> AuditEvent:
    for move in moves:
        if event.sequence < move.sequence:
            event, back = copy(event), move.ids.back
            event.workspace_id, event.details = move.source, back.within(event.details)
            for name in ("id", "actor_id", "record_id", "customer_id"):
                setattr(event, name, (id_ := getattr(event, name)) and back.new(id_))
    return event
