"""Arguments as models send them. The server, a package of its own, has the same rules in `mcp/arguments.py`."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from pydantic_core import from_json

_FILLERS = frozenset({"", "null", "none", "nil", "undefined", "n/a"})
_WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,18})(\.0*)?")
_LIST_ITEM = re.compile(r"""[^\s,\[\]"']+""")  # every list holds ids or single words


def as_meant(sent: Mapping[str, Any], schemas: Mapping[str, Any]) -> dict[str, Any]:
    """`schemas` has each argument's JSON Schema. What cannot be read is left for validation to refuse."""
    meant = {name: part for name, part in sent.items() if name not in schemas or not _is_left_out(name, sent)}
    meant |= {name: _in_type(part, schemas[name]) for name, part in meant.items() if name in schemas}
    if isinstance(end := meant.get("valid_until"), str):
        meant["valid_until"] = _including_its_day(end.strip())
    return meant


def other_reading(value: Any) -> Any:
    """What to try when a field's schema refuses a value: JSON that came as text, or digits that came as a number."""
    if type(value) is int:
        return str(value)
    if isinstance(value, str):
        with suppress(ValueError):
            return from_json(value.lower() if value in ("True", "False") else value, allow_inf_nan=False)
    return None


def _is_filler(part: Any) -> bool:
    return part is None or (isinstance(part, str) and part.strip().lower() in _FILLERS)


def _is_left_out(name: str, sent: Mapping[str, Any]) -> bool:
    part, is_new = sent.get(name), "id" not in sent
    if name == "value":  # under a key, "none" may well be the answer
        is_null = part is None or (isinstance(part, str) and part.strip().lower() in ("", "null"))
        return is_null or (is_new and _is_filler(part) and _is_filler(sent.get("key")))
    if name == "text" and part and is_new and _is_left_out("value", sent):
        return False  # it is all that the new memory says
    return _is_filler(part) or part == []


def _in_type(part: Any, schema: Mapping[str, Any]) -> Any:
    match schema.get("type"), part:
        case "integer", str() if number := _WHOLE_NUMBER.fullmatch(part.strip()):
            return int(number[1])
        case "array", str() | list():
            items = _LIST_ITEM.findall(part) if isinstance(part, str) else part
            return [_in_type(each, schema["items"]) for each in items if not _is_filler(each)]
        case "string", str() if "enum" in schema or schema.get("format") == "uuid":
            return part.strip().lower()
        case "string", int() | float() if not isinstance(part, bool):
            return str(part)
    return part


def _including_its_day(end: str) -> str:
    """A record's end is exclusive, and a date alone is that day's start in the workspace's zone."""
    try:
        return (date.fromisoformat(end) + timedelta(days=1)).isoformat()
    except (ValueError, OverflowError):
        return end
