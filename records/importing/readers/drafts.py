"""From a row's values, as the file spells them, to a draft."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from typing import Any
from uuid import UUID

from records.errors import Invalid
from records.importing.readers.columns import DATE_FIELDS, plain
from records.importing.readers.dates import read_time
from records.importing.readers.options import Options
from records.importing.readers.tables import is_spreadsheet_error
from records.importing.readers.tools import Fields
from records.vocabulary import FILE_SYSTEM, Authority, Category
from records.writing.draft import Draft

# How databases, data frames and people write that a cell has nothing in it.
NOTHING = {"", "null", "none", "nan", "nat", "n/a", "na", "\\n", "-", "–", "—"}
ENDS = ("valid_until", "last_day")
NO_END = {"never", "infinity"}

_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d\d")
_UNSEEN = re.compile(r"[\xa0\xad\u2007\u200b\u200e\u200f\u202a-\u202f\u2060\u2066-\u2069\ufeff]")
_CATEGORIES = {plain(name): name for name in Category.values}
_AUTHORITIES = {plain(name): name for name in Authority.values}


def date_texts(fields: Fields) -> dict[str, str]:
    texts = {name: str(fields[name]).strip() for name in DATE_FIELDS if fields.get(name) is not None}
    return {name: text for name, text in texts.items() if text.lower() not in NOTHING}


@dataclass(frozen=True, kw_only=True)
class Drafter:
    file_name: str
    options: Options
    date_order: str
    zone: tzinfo
    text_keys: Collection[str] = ()  # keys declared as strings: their `10115` or `true` is not a number or a boolean

    def draft(self, fields: Fields, import_id: UUID | None = None) -> Draft:
        if "fault" in fields:
            raise Invalid(fields["fault"])
        cells = (
            fields.get("more_metadata", {}) | fields if "from_table" in fields else {"customer": fields.get("customer")}
        )
        for name, cell in cells.items():
            if is_spreadsheet_error(cell):
                raise Invalid.at(name, f"holds the spreadsheet error {str(cell).strip()[:40]}.")
        category = _label(fields, "category") or self.options.category or Category.OBSERVATION
        stated = _label(fields, "authority") or self.options.authority
        authority = stated or fields.get("default_authority", Authority.STAFF)
        key = _string(fields, "key")
        return Draft(
            customer=self._customer(fields),
            category=_choice("category", category, _CATEGORIES),
            authority=_choice("authority", authority, _AUTHORITIES),
            authority_stated=bool(stated),
            text=_string(fields, "text"),
            key=key,
            value=self._value(fields, key),
            metadata=_metadata(fields),
            case=_label(fields, "case"),
            purpose=_label(fields, "purpose") or self.options.purpose,
            sensitive=_kinds(fields),
            confidence=_number(fields, "confidence", float),
            schema_version=_number(fields, "schema_version", int),
            import_id=import_id,
            **self._source(fields),
            **self._dates(fields),
        )

    def standing_alone(self, fields: Fields) -> Fields:
        """The row with all that it owed to its file, so that it means the same in a download of refused rows."""
        alone = dict(fields)
        if "customer" not in fields:
            alone["customer"] = self.options.customer
        for name in ("category", "authority", "purpose"):
            with suppress(Invalid):
                alone[name] = _label(fields, name) or getattr(self.options, name)
        if not (fields.get("source_system") or fields.get("source_ref")):
            alone["source_ref"] = self.file_name
        for name, text in date_texts(fields).items():
            with suppress(Invalid):
                alone[name] = read_time(name, text, self.date_order, self.zone).isoformat()
        if "from_table" not in fields and isinstance(value := fields.get("value"), str):
            is_kept = self._value({"value": value, "from_table": True}, str(fields.get("key"))) == value
            alone["value"] = value if is_kept else json.dumps(value, ensure_ascii=False)
        return alone

    def _customer(self, fields: Fields) -> str | None:
        if "customer" not in fields:
            if not self.options.customer:
                raise Invalid.at("customer", "the row names none. Add one, or name one for the file (--customer).")
            return self.options.customer
        if fields["customer"] is None:
            return None
        customer = _string(fields, "customer")
        if customer.lower() in NOTHING - {"na"}:
            raise Invalid.at("customer", "is empty. An empty cell never means a shared record: name the customer.")
        if _ROUNDED_NUMBER.fullmatch(customer):
            raise Invalid.at(
                "customer", f"“{customer}” is an id that a spreadsheet rounded. Format the column as text."
            )
        if "from_table" in fields and (unseen := _UNSEEN.search(customer)):
            raise Invalid.at(
                "customer", f"holds a no-break space or an invisible character (U+{ord(unseen[0]):04X}). Retype the id."
            )
        return customer

    def _value(self, fields: Fields, key: str) -> Any:
        value = fields.get("value")
        if "from_table" not in fields or not isinstance(value, str):
            return value
        if not (value := value.strip()) or key in self.text_keys:
            return value or None
        try:
            parsed = json.loads(value.lower() if value.lower() in ("true", "false") else value)
        except (ValueError, RecursionError):
            return value
        # `1.10` or `12E3` is a version or a code unless the number is written back the same.
        return value if isinstance(parsed, float) and str(parsed) != value else parsed

    def _source(self, fields: Fields) -> dict[str, Any]:
        if isinstance(source := fields.get("source_system"), dict):
            fields = fields | {"source_system": None} | {f"source_{plain(name)}": part for name, part in source.items()}
        system, ref = _label(fields, "source_system"), _label(fields, "source_ref")
        return {
            "source_system": system or FILE_SYSTEM,
            # Under a named system the ref counts towards what must not come back, so it cannot be the file's name.
            "source_ref": ref or (FILE_SYSTEM if system else self.file_name),
            "source_version": _label(fields, "source_version"),
            "source_excerpt": _string(fields, "source_excerpt"),
        }

    def _dates(self, fields: Fields) -> dict[str, Any]:
        times = {
            name: read_time(name, text, self.date_order, self.zone)
            for name, text in date_texts(fields).items()
            if name not in ENDS or text.lower() not in NO_END
        }
        until = _end(times)
        written = _written_at(times.get("created_at"), times.get("updated_at"))
        if "may_end_at_once" in fields and until and "valid_from" in times and until <= times["valid_from"]:
            written = times.pop("valid_from")
        if written and until and until <= written and until.year > 1:
            # It was over when it was written down, so all that is known is that it held just before its end.
            written = until - timedelta(seconds=1)
        return {
            "valid_from": times.get("valid_from") or written,
            "valid_until": until,
            "stored_at": times.get("created_at"),
        }


def _end(times: dict[str, datetime]) -> datetime | None:
    end = times.get("valid_until") or times.get("last_day")
    if end is None or end.year == 9999:  # databases' way to say "no end"
        return None
    return end + timedelta(days=1) if "valid_until" not in times and end.time() == time.min else end


def _written_at(created: datetime | None, updated: datetime | None) -> datetime | None:
    """When the content took its present form. Tools stamp the two a moment apart even when nothing was updated."""
    return updated if updated and (not created or updated - created > timedelta(seconds=1)) else created


def _string(fields: Fields, name: str) -> str:
    value = fields.get(name)
    if isinstance(value, bool | dict | list):
        raise Invalid.at(name, "must be text.")
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)  # a data frame turns whole numbers into floats
    return "" if value is None else str(value).strip()


def _label(fields: Fields, name: str) -> str:
    label = _string(fields, name)
    return "" if label in ("NULL", "null", "\\N", "NaN", "N/A") else label


def _choice(name: str, given: str, choices: dict[str, str]) -> str:
    if chosen := choices.get(plain(given[:40])):
        return chosen
    raise Invalid.at(name, f"“{given[:40]}” is not one of {', '.join(choices.values())}.")


def _number(fields: Fields, name: str, kind: type[int] | type[float]) -> Any:
    text = _string(fields, name).replace(",", ".")
    if text.lower() in NOTHING:
        return None
    try:
        return float(text[:-1]) / 100 if kind is float and text.endswith("%") else kind(text)
    except ValueError:
        raise Invalid.at(name, f"“{text[:40]}” is not a {'whole ' * (kind is int)}number.") from None


def _kinds(fields: Fields) -> tuple[str, ...]:
    """A list, or names with anything between them. A column of yes and no names no kind."""
    cell = fields.get("sensitive")
    names = re.findall(r"\w+", re.sub(r"(?<=national) |(?<=bank) ", "_", str(cell).lower()))
    return tuple(
        name for name in names if name not in ("yes", "no", "y", "n", "true", "false", "1", "0", "none", "null")
    )


def _metadata(fields: Fields) -> dict[str, Any]:
    metadata = fields.get("metadata")
    if isinstance(metadata, str):
        try:
            metadata = None if metadata.strip().lower() in NOTHING else json.loads(metadata)
        except (ValueError, RecursionError):
            raise Invalid.at("metadata", 'must be a JSON object, such as {"channel": "chat"}.') from None
    if not isinstance(metadata, dict | None):
        raise Invalid.at("metadata", "must be an object.")
    return fields.get("more_metadata", {}) | (metadata or {})
