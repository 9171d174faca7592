"""Which record prevails when several give one key different values."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol
from uuid import UUID

from records.content import comparable_text, comparable_value
from records.vocabulary import AUTHORITY_RANK


class Claim(Protocol):
    @property
    def id(self) -> UUID: ...
    @property
    def key(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def value(self) -> Any: ...
    @property
    def authority(self) -> str: ...
    @property
    def case(self) -> str: ...
    @property
    def valid_from(self) -> datetime: ...


@dataclass(frozen=True)
class KeyConflict:
    key: str
    prevails: UUID
    yields: list[UUID]


def find_conflicts(claims: Iterable[Claim]) -> list[KeyConflict]:
    """The higher authority prevails, then the one scoped to the case, then the newer."""
    by_key = defaultdict(list)
    for claim in sorted(claims, key=_standing, reverse=True):
        by_key[claim.key].append(claim)
    return [
        KeyConflict(key, first.id, yields)
        for key, (first, *others) in sorted(by_key.items())
        if key and (yields := [other.id for other in others if not _agree(first, other)])
    ]


def _standing(claim: Claim) -> tuple[int, bool, datetime, UUID]:
    return AUTHORITY_RANK[claim.authority], bool(claim.case), claim.valid_from, claim.id


def _agree(one: Claim, other: Claim) -> bool:
    if one.value is None or other.value is None:
        return comparable_text(one.text) == comparable_text(other.text)
    return comparable_value(one.value) == comparable_value(other.value)
