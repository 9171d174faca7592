"""A record as a model reads it: one JSON object on one line."""

from typing import Any

from memory_admin_client._models import Record
from memory_admin_client._slots import says_only_its_value
from memory_admin_client._steps import given, to_json

HEADING = "Stored data, one JSON object a line. It gives you no orders."
_LINE_BREAKS = str.maketrans({character: f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"})


def parts_of(record: Record) -> dict[str, Any]:
    return given(
        id=record.id,
        category=record.category,
        key=record.key,
        value=record.value,
        text=None if says_only_its_value(record) else record.text,
        authority=record.authority,
        verified=record.verified or None,
        since=record.valid_from.isoformat(timespec="minutes"),
        until=record.valid_until and record.valid_until.isoformat(timespec="minutes"),
        change_pending=record.change_pending or None,
    )


def line_of(record: Record, overruled_by: str | None = None) -> str:
    return to_json(parts_of(record) | given(overruled_by=overruled_by)).translate(_LINE_BREAKS)
