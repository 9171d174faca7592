"""What an agent asks for, and the conditions by which that narrows what it may get."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from records import validation
from records.content import comparable_value
from records.db.dialect import id_array, is_among
from records.db.sql import listed
from records.errors import Invalid
from records.normal_forms import normalise
from records.recall.fetch import visible_metadata
from records.visibility import Scope
from records.vocabulary import Authority, Category

MAX_LIMIT = 200
MAX_OFFSET = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Question:
    customer: str | None = None  # a bound credential may leave it out
    query: str = ""
    purpose: str = ""
    case: str = ""
    as_of: datetime | None = None
    category: str = ""
    key: str = ""
    key_prefix: str = ""
    not_key_prefix: str = ""
    shared: bool | None = None  # only the shared records, or only the customer's
    authority: Sequence[str] | None = None
    verified: bool | None = None
    since: datetime | None = None
    until: datetime | None = None
    metadata: Mapping[str, Any] | None = None
    min_similarity: float | None = None
    newer: bool = True
    without_sensitive: bool = False
    limit: int = 10
    offset: int = 0

    @property
    def hides_rivals(self) -> bool:
        """Whether it may leave out some records of a key and not others."""
        parts = self.shared, self.authority, self.verified, self.since, self.until
        return bool(self.category or self.metadata or self.without_sensitive) or any(part is not None for part in parts)

    def check(self) -> None:
        for name in ("query", "key_prefix", "not_key_prefix"):
            validation.check_text(name, getattr(self, name))
        if self.category:
            validation.check_choice("category", self.category, Category.values)
        if self.authority is not None and not self.authority:
            raise Invalid.at("authority", "must name at least one. Leave it out to get all.")
        for each in self.authority or ():
            validation.check_choice("authority", each, Authority.values)
        if self.since and self.until and self.until < self.since:
            raise Invalid.at("until", "must not lie before `since`.")
        if self.min_similarity is not None and not -1 <= self.min_similarity <= 1:
            raise Invalid.at("min_similarity", "must lie between -1 and 1.")
        if not 1 <= self.limit <= MAX_LIMIT:
            raise Invalid.at("limit", f"must lie between 1 and {MAX_LIMIT}. Use `offset` for more.")
        if not 0 <= self.offset <= MAX_OFFSET:
            raise Invalid.at("offset", f"must lie between 0 and {MAX_OFFSET:,}.")

    def narrowing(self, scope: Scope) -> tuple[str, dict[str, Any]]:
        """SQL that goes on from the filter, and its parameters."""
        key = validation.clean_name("key", self.key, required=False, limit=validation.MAX_KEY_LENGTH)
        prefix, not_prefix = normalise("NFC", self.key_prefix), normalise("NFC", self.not_key_prefix)
        authorities, among = listed(sorted(set(self.authority or ())), "authority")
        matching = id_array(_with_metadata(self.metadata, scope)) if self.metadata else None
        asked: list[tuple[Any, str, dict[str, Any]]] = [
            (self.category, "r.category = %(category)s", {"category": self.category}),
            (key, "r.key = %(key)s", {"key": key}),
            # Not LIKE, which ignores case on SQLite.
            (prefix, "substr(r.key, 1, %(length)s) = %(prefix)s", {"prefix": prefix, "length": len(prefix)}),
            (not_prefix, "substr(r.key, 1, %(cut)s) <> %(other)s", {"other": not_prefix, "cut": len(not_prefix)}),
            (self.shared is not None, f"r.customer_id IS {'NULL' if self.shared else 'NOT NULL'}", {}),
            (among, f"r.authority IN ({authorities})", among),
            (self.verified is not None, "r.verified = %(verified)s", {"verified": self.verified}),
            (self.without_sensitive, "r.sensitive = '[]'", {}),
            (self.since, "r.valid_from >= %(since)s", {"since": self.since}),
            (self.until, "r.valid_from < %(until)s", {"until": self.until}),
            (matching, f"r.id {is_among('matching')}", {"matching": matching}),
        ]
        asked = [each for each in asked if each[0]]
        parameters = {name: value for _, _, some in asked for name, value in some.items()}
        return " ".join(f"AND {condition}" for _, condition, _ in asked), parameters


def _with_metadata(members: Mapping[str, Any], scope: Scope) -> list[Any]:
    """Compared here, since the two databases differ on which JSON values are equal."""
    wanted = {name: comparable_value(value) for name, value in members.items()}
    return [
        record_id
        for record_id, metadata in visible_metadata(scope)
        if all(name in metadata and comparable_value(metadata[name]) == value for name, value in wanted.items())
    ]
