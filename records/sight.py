"""What a member gets to see of records. A page needs no code of its own for this.

While a request is `looking`, `Record.objects` has only the member's purposes. While it is also `showing`, as it is in
every template and CSV file, a record's content is masked where it has to be, and each record that is shown is noted for
the read log. Code that decides runs outside `showing`, and a change outside both, so no mask is ever stored.
"""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Protocol
from uuid import UUID

from django.db.models.query_utils import DeferredAttribute

from records.vocabulary import GENERAL_PURPOSE, Sensitive

# Each column that a mask covers, with what makes its empty value. `text` says why it is masked.
COVERED: dict[str, Any] = dict.fromkeys(("text", "key", "source_excerpt", "note"), str)
COVERED |= {"value": lambda: None, "metadata": dict}
OTHER_PURPOSE = "[A record of another purpose]"


class Maskable(Protocol):
    id: Any
    customer_id: Any
    purpose: Any
    sensitive: Any


@dataclass
class Sight:
    purposes: tuple[str, ...] = ()  # empty means any
    may_reveal: bool = False
    revealed: Container[UUID] = ()

    # What the request has come across
    opened: dict[UUID, str] = field(default_factory=dict)  # customers, with the kind of page
    shown: dict[UUID, UUID | None] = field(default_factory=dict)  # records, with their customers
    masked: set[UUID] = field(default_factory=set)  # that revealing would show
    unmasked: set[UUID] = field(default_factory=set)

    def mask_for(self, record: Maskable) -> str:
        """What stands in for its text. Empty if it may be read."""
        if self.purposes and record.purpose not in (*self.purposes, GENERAL_PURPOSE):
            return OTHER_PURPOSE
        if not record.sensitive:
            return ""
        if record.id in self.revealed:
            self.unmasked.add(record.id)
            return ""
        self.masked.add(record.id)
        return f"[Masked: {', '.join(Sensitive(kind).label.lower() for kind in record.sensitive)}]"


_looking: ContextVar[Sight | None] = ContextVar("looking", default=None)
_showing: ContextVar[Sight | None] = ContextVar("showing", default=None)


@contextmanager
def _set(variable: ContextVar[Sight | None], sight: Sight | None) -> Iterator[None]:
    before = variable.set(sight)
    try:
        yield
    finally:
        variable.reset(before)


@contextmanager
def looking(sight: Sight | None) -> Iterator[None]:
    """With `None`, the block has every record as it is stored."""
    with _set(_looking, sight), _set(_showing, None):
        yield


@contextmanager
def showing() -> Iterator[None]:
    """For code that puts a record's content into words for a person. It does nothing unless one is `looking`."""
    with _set(_showing, _looking.get()):
        yield


def current_sight() -> Sight | None:
    return _looking.get()


def is_masked(record: Maskable) -> bool:
    sight = _looking.get()
    return bool(sight and sight.mask_for(record))


def may_search_sensitive() -> bool:
    """A match gives the words away, so it takes the right to reveal them."""
    sight = _looking.get()
    return not sight or sight.may_reveal


def note_opened(customer_id: UUID | None, way: str) -> None:
    if customer_id and (sight := _looking.get()):
        sight.opened.setdefault(customer_id, way)


class CoveredAttribute(DeferredAttribute):
    def __get__(self, record: Any, cls: Any = None) -> Any:
        if record is None:
            return self
        if (sight := _showing.get()) is None:
            stored, name = record.__dict__, self.field.name
            return stored[name] if name in stored else super().__get__(record, cls)
        if mask := sight.mask_for(record):
            return mask if self.field.name == "text" else COVERED[self.field.name]()
        sight.shown[record.id] = record.customer_id
        return super().__get__(record, cls)

    def __set__(self, record: Any, value: Any) -> None:
        record.__dict__[self.field.name] = value
