"""From a table or JSON to customers' ids, names, aliases, addresses and numbers."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

from records.errors import Invalid, Problem, TooLarge
from records.importing.readers.columns import FIELDS, plain
from records.importing.readers.options import Options
from records.importing.readers.reading import open_source
from records.importing.readers.source import Item
from records.importing.readers.tables import is_spreadsheet_error
from records.validation import check_choice

MAX_BYTES = 20_000_000
# Each part's other spellings. Of several columns for the id or a name, the earlier spelling is taken.
PARTS = {
    "customer": f"external_id {FIELDS['customer'].removesuffix(' client user')} id contact_id client user",
    "name": "full_name display_name customer_name contact_name",
    "first_name": "given_name forename first",
    "middle_name": "middle",
    "last_name": "family_name surname last",
    "aliases": "alias nickname nicknames other_names also_known_as",
    "emails": "email email_address email_addresses mail",
    "phones": "phone phone_number phone_numbers telephone tel mobile mobile_number cell landline",
}
_LISTS = {"aliases": r"[;|\n]", "emails": r"[;|\n]", "phones": r"[;|\n]|,(?= *[+(\d][\d ().-]{6})"}
_SPELLINGS = {
    plain(spelling): (part, rank)
    for part, others in PARTS.items()
    for rank, spelling in enumerate([part, *others.split()])
}
_WHICH_ONE = re.compile(r"^(?:primary|secondary|work|home|business|personal|mobile|cell|contact|customer|other)|\d+$")
_WRAPPERS = {"customers", "users", "contacts", "people", "clients", "data", "results"}
_NESTED = {"name", "contact", "profile", "properties", "traits"}  # objects whose members are read as columns
_NO_VALUE = {"", "-", "—", "N/A", "n/a", "NULL", "null", "None", "NaN", "nan", "\\N"}
_ROUNDED = re.compile(r"\d[.,]\d+E\+?\d+|\d{1,3}E\+\d+", re.IGNORECASE)
_KEY = "(key)"  # the column that an object's key is read as


@dataclass
class Person:
    row: int
    customer: str = ""
    details: dict[str, Any] = field(default_factory=dict)  # only the parts that the file gives
    fault: str = ""


@dataclass
class People:
    rows: list[Person] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # the part that each is read as, or "ignore"
    guessed_encoding: str = ""  # a legacy one, which only a person can confirm


def read_people(
    file: IO[bytes], name: str, *, encoding: str = "", sheet: str = "", columns: Mapping[str, str] | None = None
) -> People:
    """Raises a `Problem` for a fault of the whole file. An empty cell gives nothing, so it clears nothing."""
    if file.seek(0, io.SEEK_END) > MAX_BYTES:
        raise TooLarge(f"The file is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
    for column, part in (columns := columns or {}).items():
        check_choice(f"column {column}", part, [*PARTS, "ignore"])
    chosen = {plain(column): part for column, part in columns.items()}
    # The header is the row with the most of these names.
    options = Options(encoding=encoding, sheet=sheet, columns=dict.fromkeys([*_SPELLINGS, *columns], "ignore"))
    people = People()
    with open_source(file, name, options, may_be_one_item=True) as source:
        people.guessed_encoding = "" if encoding or source.encoding.startswith("utf") else source.encoding
        items = list(source.items) if source.is_table else _unpacked(list(source.items))
    if not items:
        raise Invalid("The file holds no customers.", code="empty_file")
    readable = [item for item in items if not item.fault] or items
    people.columns = _match(list({column: None for item in readable for column in item.cells}), chosen)
    _require(people.columns, columns)
    people.rows = [_person(item, people.columns) for item in items]
    return people


def _unpacked(items: list[Item]) -> list[Item]:
    """One object may wrap the list, or have each customer under their id. A name may be an object of its parts."""
    if len(items) == 1 and not items[0].fault:
        inside: Any = items[0].cells
        wrapped = (each for key, each in inside.items() if plain(key) in _WRAPPERS and isinstance(each, list | dict))
        inside = next(wrapped, inside)
        if isinstance(inside, list):
            items = [_item(row, each, {}) for row, each in enumerate(inside, 1)]
        elif 2 * sum(isinstance(each, dict) for each in inside.values()) > len(inside):
            items = [_item(row, each, {_KEY: key}) for row, (key, each) in enumerate(inside.items(), 1)]
    return [Item(item.row, dict(_flat(item.cells)), item.fault) for item in items]


def _item(row: int, value: Any, more: dict[str, str]) -> Item:
    return Item(row, more | value) if isinstance(value, dict) else Item(row, {}, "A customer must be a JSON object.")


def _flat(cells: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for column, value in cells.items():
        if isinstance(value, dict) and plain(column) in _NESTED:
            yield from ((f"{column}.{inner}", each) for inner, each in value.items())
        else:
            yield column, value


def _match(columns: list[str], chosen: dict[str, str]) -> dict[str, str]:
    """A list takes all its columns. One value takes the best, which JSON may spell in several ways that rank alike."""
    ranked = {column: _part_of(column, chosen) for column in columns}
    best = {part: min(rank for each, rank in ranked.values() if each == part) for part, _ in ranked.values()}
    return {
        column: part if part in _LISTS or rank == best[part] else "ignore" for column, (part, rank) in ranked.items()
    }


def _part_of(column: str, chosen: dict[str, str]) -> tuple[str, int]:
    if part := chosen.get(plain(column)):
        return part, -2
    if column == _KEY:
        return "customer", len(_SPELLINGS)
    outer, _, inner = column.partition(".")
    name = plain(inner if inner and plain(outer) in _NESTED else column)
    if name in _SPELLINGS:
        return _SPELLINGS[name]
    part, rank = _SPELLINGS.get(_WHICH_ONE.sub("", name), ("ignore", 0))
    return (part, rank) if part in _LISTS else ("ignore", 0)


def _require(matched: dict[str, str], chosen: Mapping[str, str]) -> None:
    found = f"The columns are: {', '.join(f'“{name[:40]}”' for name in list(matched)[:20]) or 'none'}."
    for column in chosen:
        if plain(column) not in map(plain, matched):
            raise Invalid(f"The file has no column “{column}”. {found}", code="missing_column")
    if "customer" not in matched.values():
        advice = "Name one “customer”, or match it (--column NAME=customer)."
        raise Invalid(f"No column holds the customer's id. {found} {advice}", code="missing_column")
    if set(matched.values()) <= {"customer", "ignore"}:
        advice = "Name one “name”, “aliases”, “email” or “phone”, or match it (--column NAME=emails)."
        raise Invalid(f"No column holds a name or a contact. {found} {advice}", code="missing_column")


def _person(item: Item, columns: dict[str, str]) -> Person:
    if item.fault:
        return Person(item.row, fault=item.fault)
    found: dict[str, list[str]] = {}
    try:
        for column, cell in item.cells.items():
            if (part := columns.get(column, "ignore")) != "ignore":
                found.setdefault(part, []).extend(_values(part, column, cell))
        single = {part: _only(part, found.get(part, [])) for part in PARTS if part not in _LISTS}
    except Problem as problem:
        return Person(item.row, fault=problem.detail)
    if not single["customer"]:
        return Person(item.row, fault="The row has no customer id.")
    details: dict[str, Any] = {part: found[part] for part in _LISTS if found.get(part)}
    in_parts = " ".join(filter(None, (single[f"{each}_name"] for each in ("first", "middle", "last"))))
    # Beside a surname, a column called "name" often holds only the first name.
    if single["name"] and single["last_name"] not in single["name"] and not single["first_name"]:
        single["name"] += f" {in_parts}"
    if name := single["name"] or in_parts:
        details["name"] = name
    return Person(item.row, single["customer"], details)


def _only(part: str, values: list[str]) -> str:
    if len(set(values)) > 1:
        raise Invalid.at(part, "two columns give different values. Rename or ignore one.")
    return values[0] if values else ""


def _values(part: str, column: str, cell: Any) -> list[str]:
    if part in _LISTS and isinstance(cell, str) and cell.startswith("["):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    cells = cell if part in _LISTS and isinstance(cell, list) else [cell]
    texts = [_text(part, column[:40], each) for each in cells if each is not None]
    if part in _LISTS:
        texts = [piece for text in texts for piece in re.split(_LISTS[part], text)]
    if part == "emails":  # a comma may also stand in the name before one address
        texts = [piece for text in texts for piece in (text.split(",") if text.count("@") > 1 else [text])]
    return [text.strip() for text in texts if text.strip() not in _NO_VALUE]


def _text(part: str, column: str, cell: Any) -> str:
    if isinstance(cell, bool) or not isinstance(cell, str | int):
        raise Invalid.at(column, "must be text.")
    text = str(cell).strip()
    if is_spreadsheet_error(text):
        raise Invalid.at(column, f"holds a spreadsheet's error, {text}.")
    if part in ("customer", "phones") and _ROUNDED.fullmatch(text):
        raise Invalid.at(column, f"a spreadsheet has rounded it to {text}. Export the column as text.")
    # A spreadsheet's export guards a leading plus with an apostrophe, and a data frame's makes a decimal of a number.
    return re.sub(r"^'(?=\+)|(?<=^\d{5})(\d*)\.0$", r"\1", text) if part == "phones" else text
