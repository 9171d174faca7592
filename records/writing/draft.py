"""A record as a caller proposes it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from records import validation
from records.errors import Invalid
from records.vocabulary import Authority, Category
from records.writing import labels

MAX_INPUTS = 1000


@dataclass(frozen=True, kw_only=True)
class Draft:
    customer: str | None  # None means shared
    category: str
    authority: str
    source_system: str
    source_ref: str
    source_version: str = ""
    source_excerpt: str = ""
    text: str = ""
    key: str = ""
    value: Any = None  # None means no value
    metadata: dict[str, Any] = field(default_factory=dict)
    case: str = ""
    purpose: str = ""  # empty means the credential's
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    derived_from: tuple[UUID, ...] = ()
    confidence: float | None = None
    sensitive: tuple[str, ...] = ()  # the writer's labels
    schema_version: int | None = None
    replaces: UUID | None = None
    if_absent: bool = False  # a conflict if the slot already has a current record
    run: str = ""  # empty means the credential's, if it has one
    # Only imports set these.
    import_id: UUID | None = None
    stored_at: datetime | None = None
    authority_stated: bool = False

    def cleaned(self) -> "Draft":
        """The draft with its names in canonical form, or an error that names the field."""
        validation.check_choice("category", self.category, Category.values)
        validation.check_choice("authority", self.authority, Authority.values)
        validation.check_text("text", self.text)
        validation.check_text("source.excerpt", self.source_excerpt)
        validation.check_json("value", self.value)
        validation.check_json("metadata", self.metadata)
        for name in ("valid_from", "valid_until", "stored_at"):
            validation.check_time(name, getattr(self, name))
        if not self.text.strip() and self.value is None:
            raise Invalid.at("text", "a record needs `text` or `value`.")
        if not isinstance(self.metadata, dict):
            raise Invalid.at("metadata", "must be an object.")
        if self.confidence is not None and not 0 <= self.confidence <= 1:
            raise Invalid.at("confidence", "must lie between 0 and 1.")
        if len(self.derived_from) > MAX_INPUTS:
            raise Invalid.at("derived_from", f"names more than {MAX_INPUTS:,} records.")
        return replace(
            self,
            customer=None if self.customer is None else validation.clean_name("customer", self.customer),
            text=self.text if self.text.strip() else "",
            key=validation.clean_name("key", self.key, required=False, limit=validation.MAX_KEY_LENGTH),
            case=validation.clean_name("case", self.case, required=False),
            purpose=validation.clean_name("purpose", self.purpose, required=False),
            source_system=validation.clean_name("source.system", self.source_system),
            source_ref=validation.clean_name("source.ref", self.source_ref, limit=validation.MAX_KEY_LENGTH),
            source_version=validation.clean_name("source.version", self.source_version, required=False),
            run=self.run and validation.clean_name("run", self.run, required=False),
            sensitive=tuple(labels.checked(self.sensitive)),
            derived_from=tuple(dict.fromkeys(self.derived_from)),
        )
