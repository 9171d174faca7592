"""How a LangGraph item lies in a record. The client's store, which cannot import this, writes and reads the same form.

A record's `shape`, in its metadata, is the item's value without its content, and with `WORDS` where the text goes.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

ROOT = "langgraph/"
WORDS = "{words}"
_FOR_WORDS = ("content", "text", "memory")
# The separator, the escape, and what a key cannot hold.
_UNSAFE = re.compile(r"[%/\x00-\x1f\x7f-\x9f\u2028\u2029]|\s\Z")


def record_key(namespace: Iterable[Any], key: Any) -> str:
    return ROOT + "/".join(_escaped(str(label)) for label in (*namespace, key))


def _escaped(label: str) -> str:
    escaped = _UNSAFE.sub(lambda unsafe: quote(unsafe[0], safe=""), label)
    return escaped if unicodedata.is_normalized("NFC", escaped) else quote(label, safe="", errors="surrogatepass")


def sentence_in(value: Any) -> str | None:
    """The words of a value that holds nothing else. They are kept as text, for people to read and correct."""
    words = value["content"] if _has_kind(value) else value
    if isinstance(words, dict) and len(words) == 1 and words.keys() <= set(_FOR_WORDS):
        (words,) = words.values()
    return words if isinstance(words, str) and words and words == words.strip() and not words.startswith(ROOT) else None


def shape_of(value: Any, *, has_schema: bool = False) -> Any:
    if not isinstance(value, dict):
        return WORDS
    if _has_kind(value):
        return {"kind": value["kind"], "content": shape_of(value["content"], has_schema=True)}
    if value.keys() == {"content"}:
        return {"content": shape_of(value["content"], has_schema=has_schema)}
    # A name that no program would spell, such as "Ava's sister", is content.
    fields = {name: part for name, part in value.items() if name.isidentifier()}
    texts = [name for name, part in fields.items() if isinstance(part, str)]
    place = next((name for name in _FOR_WORDS if name in texts), None)
    # LangMem drops a field that its schema lacks, so there the words have to take one of the schema's.
    if place is None and texts and (has_schema or len(texts) == 1):
        place = max(texts, key=lambda name: len(fields[name]))
    emptied = {name: type(part)() if isinstance(part, str | list | dict) else None for name, part in fields.items()}
    return emptied | {place or "content": WORDS}


def shape_kept_from(key: str, value: Any, metadata: dict[str, Any]) -> dict[str, Any]:
    """Given an item's record, the metadata for a person's new version of it, so that the graph can still read that."""
    if not key.startswith(ROOT):
        return {}
    if "shape" in metadata:
        return {"shape": metadata["shape"]}
    return {"shape": shape_of(value)} if isinstance(value, dict) else {}


def _has_kind(value: Any) -> bool:
    """Whether it is in LangMem's wrapper, which names the content's schema."""
    return isinstance(value, dict) and value.keys() == {"kind", "content"} and str(value["kind"]).isidentifier()
