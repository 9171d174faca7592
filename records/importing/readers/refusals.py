"""What is kept of a refused row, under a record's own field names."""

from dataclasses import dataclass
from typing import Any

from records.importing.readers.columns import FIELDS
from records.importing.readers.tools import Fields
from records.validation import to_json


@dataclass(frozen=True)
class Refusal:
    row: int
    cause: str
    cells: dict[str, str]


def cells_of(fields: Fields) -> dict[str, str]:
    cells = dict(fields)
    if isinstance(source := cells.get("source_system"), dict):
        cells |= {"source_system": None} | {f"source_{name}": part for name, part in source.items()}
    if cells.get("more_metadata") and isinstance(metadata := cells.get("metadata") or {}, dict):
        cells["metadata"] = cells["more_metadata"] | metadata
    cells["authority"] = cells.get("authority") or cells.get("default_authority")
    return {name: storable(cells[name]) for name in FIELDS if cells.get(name) not in (None, "", {})}


def storable(value: Any) -> str:
    """What was refused may hold characters that no database takes."""
    text = value if isinstance(value, str) else to_json(value)
    return text.replace("\x00", "\ufffd").encode(errors="replace").decode()
