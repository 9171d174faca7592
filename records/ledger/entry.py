"""An entry, and its stored form."""

import hashlib
import json
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.core.management import CommandError

VERSION = 1
SEVERAL = "several"  # the kind of an entry with more than one step

AUDIT_HEAD = "audit_head"
BACKUP_RESTORED = "backup_restored"
RESTORE_CONFIRMED = "restore_confirmed"
CHAIN_MOVED_IN = "chain_moved_in"
LEDGER_RESET = "ledger_reset"
RULES_CHANGED = "rules_changed"  # so that a restore which loses the change is noticed, and sweeps wait
# The kinds that leave nothing to do again.
NOTES = (AUDIT_HEAD, BACKUP_RESTORED, RESTORE_CONFIRMED, CHAIN_MOVED_IN, LEDGER_RESET, RULES_CHANGED)


class LedgerError(CommandError):
    """The ledger cannot be trusted, so the product must not start."""


class LedgerUnavailable(LedgerError):
    """A change needs the ledger and cannot have it just now, so it is undone. Not a `Problem`: no batch skips it."""


class Head(NamedTuple):
    """An audit chain's newest event."""

    sequence: int
    digest: str


class Position(NamedTuple):
    """Sorts in the order of writing, whatever the hosts' clocks say. A rolled-back entry's sequence is used again."""

    sequence: int
    id: UUID

    def __str__(self) -> str:
        return f"{self.sequence:012d}-{self.id}"

    @classmethod
    def parse(cls, name: str) -> "Position":
        sequence, _, id_ = name.partition("-")
        return cls(int(sequence), UUID(id_))


@dataclass(frozen=True)
class Step:
    """One thing to do again after a restore."""

    kind: str
    at: datetime
    data: dict[str, Any]  # plain JSON

    @classmethod
    def of(cls, kind: str, at: datetime, data: dict[str, Any]) -> "Step":
        """With a copy of the data, as it is now and as a replay will read it."""
        return cls(kind, at, json.loads(json.dumps(data, default=_plain)))


@dataclass(frozen=True)
class Entry:
    """The steps of one transaction."""

    position: Position
    after: Position | None  # the newest entry that the database had when this one was written
    steps: tuple[Step, ...]
    audit_head: Head | None = None  # once this change's events were added

    @property
    def kind(self) -> str:
        return self.steps[0].kind if len(self.steps) == 1 else SEVERAL

    def dump(self) -> str:
        steps = [{"kind": step.kind, "at": step.at.isoformat(), "data": step.data} for step in self.steps]
        body = {
            "version": VERSION,
            "position": str(self.position),
            "after": self.after and str(self.after),
            "audit_head": self.audit_head,
            **({"kind": SEVERAL, "at": steps[-1]["at"], "data": {"steps": steps}} if len(steps) > 1 else steps[0]),
        }
        return json.dumps({**body, "sha256": _checksum(body)}) + "\n"

    @classmethod
    def load(cls, text: str | bytes) -> "Entry":
        """Raises ValueError for an entry that is cut short or damaged."""
        body = json.loads(text)
        if not isinstance(body, dict) or body.pop("sha256", None) != _checksum(body):
            raise ValueError("The checksum does not match.")
        if body["version"] > VERSION:
            raise LedgerError("The ledger has entries from a newer Memory Admin. Upgrade this installation.")
        steps = body["data"]["steps"] if body["kind"] == SEVERAL else [body]
        # The first release noted a head only as a sweep's step.
        head = body.get("audit_head") or (body["kind"] == AUDIT_HEAD and [body["data"][name] for name in Head._fields])
        return cls(
            audit_head=Head(*head) if head and head[0] else None,
            position=Position.parse(body["position"]),
            after=body["after"] and Position.parse(body["after"]),
            steps=tuple(Step(each["kind"], datetime.fromisoformat(each["at"]), each["data"]) for each in steps),
        )


def _checksum(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def _plain(value: object) -> object:
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, set | frozenset):
        return sorted(value)
    raise TypeError(f"A ledger entry cannot hold a {type(value).__name__}.")
