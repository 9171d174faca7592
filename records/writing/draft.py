"""A record as a caller proposes it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, TypeVar
from uuid import UUID

from django.utils.functional import cached_property  # the standard one makes all threads take turns

from records import validation
from records.errors import Invalid
from records.vocabulary import Authority, Category
from records.writing import labels, screening

MAX_INPUTS = 1000
_CATEGORIES, _AUTHORITIES = Category.values, Authority.values  # Django lists them anew each time

T = TypeVar("T")


def amended(frozen: T, **values: Any) -> T:
    """`dataclasses.replace`, without the cost of a copy where nothing changes, which is the usual case."""
    is_the_same = all(getattr(frozen, name) == value for name, value in values.items())
    return frozen if is_the_same else replace(frozen, **values)  # type: ignore[type-var]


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
        validation.check_choice("category", self.category, _CATEGORIES)
        validation.check_choice("authority", self.authority, _AUTHORITIES)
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
        return amended(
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

    @cached_property
    def shown_beside_text(self) -> list[str]:
        names = [self.key, self.case, self.purpose, self.source_system, self.source_ref, self.source_version]
        return [*names, *validation.strings_in([self.value, self.metadata])]

    @cached_property
    def guessed_kinds(self) -> frozenset[str]:
        return screening.guess_kinds(self._prose)

    @cached_property
    def secret(self) -> str | None:
        names = [self.purpose, self.source_system, self.source_version]
        in_prose = screening.find_secret(self._prose)  # apart, since the guess at its kinds reads the same
        return in_prose or screening.find_secret(names, identifiers=[self.case, self.source_ref])

    @cached_property
    def _prose(self) -> list[str]:
        return labels.prose_of(self)
