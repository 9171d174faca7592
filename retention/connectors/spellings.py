"""The other ways in which a store may have written an id."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from uuid import UUID

INT64 = range(-(2**63), 2**63)

_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]*)?")
_UUID = re.compile(r"\{?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?", re.IGNORECASE)


def numbers_among(ids: Iterable[str]) -> list[int | float]:
    """What a column of numbers would make of them: 417 of "00417"."""
    values = [Decimal(each) for each in ids if _NUMBER.fullmatch(each)]
    return [int(each) if each == int(each) and int(each) in INT64 else float(each) for each in values]


def uuids_among(ids: Iterable[str]) -> list[UUID]:
    return [UUID(each) for each in ids if _UUID.fullmatch(each)]


def with_uuid_spellings(ids: Sequence[str]) -> list[str]:
    """The ids, and each UUID in both letter cases, with and without its dashes."""
    forms = [form for each in uuids_among(ids) for form in (str(each), each.hex)]
    return list(dict.fromkeys([*ids, *forms, *map(str.upper, forms)]))


def as_a_word(ids: Iterable[str]) -> str:
    """A regular expression, for Python or PostgreSQL, that finds these ids where no letter or digit adjoins them."""
    return f"(?<![0-9A-Za-z])({'|'.join(map(re.escape, ids))})(?![0-9A-Za-z])"


def look_alikes(ids: Sequence[str], others: Iterable[str]) -> dict[str, list[str]]:
    """For each id that has any, the others that some store might take for it."""
    forms = {each: _crudely(each) for each in ids}
    found: dict[str, list[str]] = {}
    for other in others:
        form = _crudely(other)
        for id_ in (each for each in ids if forms[each] == form):
            found.setdefault(id_, []).append(other)
    return found


def _crudely(id_: str) -> object:
    return next(iter([*uuids_among([id_]), *numbers_among([id_])]), id_.casefold())
