"""An entry, and its stored form."""

import hashlib
import json
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.core.management import CommandError

VERSION = 1


class LedgerError(CommandError):
    """The ledger cannot be trusted, so the product must not start."""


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
class Entry:
    position: Position
    after: Position | None  # the newest entry that the database had when this one was written
    kind: str
    at: datetime
    data: dict[str, Any]

    def dump(self) -> str:
        body = {
            "version": VERSION,
            "position": str(self.position),
            "after": self.after and str(self.after),
            "kind": self.kind,
            "at": self.at.isoformat(),
            "data": json.loads(json.dumps(self.data, default=_plain)),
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
        return cls(
            position=Position.parse(body["position"]),
            after=body["after"] and Position.parse(body["after"]),
            kind=body["kind"],
            at=datetime.fromisoformat(body["at"]),
            data=body["data"],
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
