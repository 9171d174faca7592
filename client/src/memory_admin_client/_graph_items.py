"""How a LangGraph item lies in a record. The server's imports and corrections, in `graph_items.py`, use the same form.

A record's `shape`, in its metadata, is the item's value without its content, and with `WORDS` where the text goes.
"""

import json
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import Any
from urllib.parse import quote, unquote

from pydantic_core import to_jsonable_python

from memory_admin_client._lines import parts_of
from memory_admin_client._models import Record
from memory_admin_client._slots import is_vouched_for

ROOT = "langgraph/"
OTHER_RECORDS = ("memory_admin",)
WORDS = "{words}"
_PLAIN_SHAPE = {"content": WORDS}
_FOR_WORDS = ("content", "text", "memory")
# The separator, the escape, and what the server would refuse or trim.
_UNSAFE = re.compile(r"[%/\x00-\x1f\x7f-\x9f\u2028\u2029]|\s\Z")


def record_key(namespace: tuple[str, ...], key: str) -> str:
    return ROOT + "/".join(map(_escaped, (*namespace, key)))


def _escaped(label: str) -> str:
    """Readable where it can be. The server compares keys in NFC, so a label in another form is escaped whole."""
    escaped = _UNSAFE.sub(lambda unsafe: quote(unsafe[0], safe=""), label)
    return escaped if unicodedata.is_normalized("NFC", escaped) else quote(label, safe="")


def as_json(value: Any) -> Any:
    """Times, UUIDs and the like become text, as in LangGraph's stores that use a database."""
    return json.loads(
        json.dumps(value, default=lambda part: part.isoformat() if isinstance(part, date) else to_jsonable_python(part))
    )


def sentence_and_shape(value: Mapping[str, Any]) -> tuple[str | None, Any]:
    """The words of a value that holds nothing else, for people to read and correct; and any shape but the usual."""
    content = value["content"] if _has_kind(value) else value
    words = content
    shape: Any = WORDS
    if isinstance(content, dict) and len(content) == 1 and content.keys() <= set(_FOR_WORDS):
        ((name, words),) = content.items()
        shape = {name: WORDS}
    if not (isinstance(words, str) and words.strip()) or words.startswith(ROOT):
        return None, None
    if _has_kind(value):
        return words, {"kind": value["kind"], "content": shape}
    return words, None if shape == _PLAIN_SHAPE else shape


def is_item(record: Record) -> bool:
    return (record.key or "").startswith(ROOT)


def address_of(record: Record) -> tuple[tuple[str, ...], str]:
    if not is_item(record):
        return OTHER_RECORDS, record.key or record.id
    *namespace, key = map(unquote, str(record.key).removeprefix(ROOT).split("/"))
    return tuple(namespace), key


def value_of(record: Record) -> dict[str, Any]:
    """From the text, since a record that an earlier release corrected in its words alone still has the wrong value."""
    if not is_item(record):
        return {"content": record.text} | {name: part for name, part in parts_of(record).items() if name != "text"}
    shape = record.metadata.get("shape")
    if not isinstance(shape, dict):
        shape = _PLAIN_SHAPE
        if _has_kind(record.value):
            shape = {"kind": record.value["kind"], "content": shape}
    words = record.text.removeprefix(f"{record.key}: ")
    with suppress(ValueError, RecursionError):
        value = json.loads(words)
        # Staff may edit the JSON, and leave out the key before it or LangMem's wrapper around it.
        is_value = words != record.text or record.authority == "staff"
        if isinstance(value, dict) and is_value:
            return shape | {"content": value} if _has_kind(shape) and not _has_kind(value) else value
    return _filled(shape, words)


def item_parts(record: Record) -> dict[str, Any]:
    namespace, key = address_of(record)
    # A correction keeps the record's start. Only one by staff is news: any other may just have moved its end.
    updated_at = record.created_at if is_vouched_for(record) else _exported_time(record, "updated_at")
    times = {"created_at": _exported_time(record, "created_at"), "updated_at": updated_at}
    return {"namespace": namespace, "key": key, "value": value_of(record), **times}


def _exported_time(record: Record, name: str) -> datetime:
    """The time that an imported item had in its earlier store, or else the record's start."""
    with suppress(KeyError, TypeError, ValueError):
        if (time := datetime.fromisoformat(record.metadata[name])).tzinfo:
            return time
    return record.valid_from


def _filled(shape: Any, words: str) -> Any:
    if isinstance(shape, dict):
        return {name: _filled(part, words) for name, part in shape.items()}
    return words if shape == WORDS else shape


def _has_kind(value: Any) -> bool:
    """Whether it is in LangMem's wrapper, which names the content's schema."""
    return isinstance(value, dict) and value.keys() == {"kind", "content"} and str(value["kind"]).isidentifier()
