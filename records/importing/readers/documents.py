"""JSON and JSON Lines."""

import io
import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import ijson
from django.conf import settings

from records.errors import Invalid
from records.importing.readers.columns import names_a_text, plain
from records.importing.readers.source import HEAD_BYTES, Item, Source, lines_of, rewind, row_too_large

# The names under which tools and APIs put their list of records.
LISTS = {"results", "records", "memories", "items", "data", "rows", "edges", "facts", "entities", "relations"}
# Far past what a record may hold, and well short of Python's own stack.
MAX_DEPTH = 200

Events = Iterator[tuple[str, Any]]


def read_json(text: io.TextIOWrapper, suffix: str, *, may_be_one_item: bool = False) -> Source:
    """`may_be_one_item` lifts the limit on one row, for a caller that has limited the file."""
    first_line = rewind(text).read(HEAD_BYTES).lstrip().partition("\n")[0].partition("\r")[0].strip()
    try:
        first = json.loads(first_line)
        has_a_record_a_line = isinstance(first, dict) and not _is_wrapper(first)
    except (ValueError, RecursionError):
        has_a_record_a_line = suffix in (".jsonl", ".ndjson") and first_line != "{" and not first_line.startswith("[")
    if has_a_record_a_line:
        return Source("jsonl", _lines(rewind(text)), text.encoding)
    return Source("json", _document(_Utf8(rewind(text), is_limited=not may_be_one_item)), text.encoding)


def _is_wrapper(value: dict[str, Any]) -> bool:
    """A record may have a list called `items` too."""
    return any(_is_list(*each) for each in value.items()) and not names_a_text(value)


def _is_list(name: str, value: Any) -> bool:
    return plain(name) in LISTS and isinstance(value, list) and all(isinstance(each, dict) for each in value[:1])


def _item(row: int, value: Any) -> Item:
    return Item(row, value) if isinstance(value, dict) else Item(row, {}, "A record must be a JSON object.")


def _lines(text: io.TextIOWrapper) -> Iterator[Item]:
    for number, line in enumerate(lines_of(text), 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            value = json.loads(line)
        except json.JSONDecodeError as error:
            yield Item(number, {"line": line}, f"The line is not JSON: {error.msg} at character {error.colno}.")
        except (ValueError, RecursionError):
            yield Item(number, {}, "The line is nested too deep, or has a number too long, to be read.")
        else:
            too_deep = line.count("[") + line.count("{") > MAX_DEPTH and _is_too_deep(value)
            yield (
                Item(number, {}, f"The line is nested more than {MAX_DEPTH} deep.")
                if too_deep
                else _item(number, value)
            )


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        nested = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [part for parts in nested for part in parts]
    return bool(level)


class _Utf8:
    """The text as the bytes that ijson reads. It counts them, so that one endless record cannot fill the memory."""

    def __init__(self, text: io.TextIOWrapper, *, is_limited: bool) -> None:
        self.text, self.is_limited = text, is_limited
        self.row = 1
        self.bytes_of_row = 0

    def read(self, size: int) -> bytes:
        if self.is_limited and self.bytes_of_row > settings.MAX_REQUEST_BYTES:
            raise row_too_large(f"Record {self.row}")
        data = self.text.read(size).encode()
        self.bytes_of_row += len(data)
        return data


def _document(stream: _Utf8) -> Iterator[Item]:
    try:
        for value in _records(ijson.basic_parse(stream, multiple_values=True, allow_comments=True)):
            yield _item(stream.row, value)
            stream.row, stream.bytes_of_row = stream.row + 1, 0
    except UnicodeError:
        raise
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        said = error.args[0] if error.args else ""
        cause = (said.decode(errors="replace") if isinstance(said, bytes) else str(said)).partition("\n")[0]
        where = f"after record {stream.row - 1}" if stream.row > 1 else "before the end of its first record"
        raise Invalid(f"The file stops being JSON {where} ({cause.rstrip('.')}).", code="unreadable") from None


def _records(events: Events) -> Iterator[Any]:
    """The members of an array, of the lists that an object wraps, or the object itself."""
    for event, _ in events:
        if event == "start_array":
            yield from _members(events, 1)
        elif event == "start_map":
            yield from _wrapped(events, 1)
        else:
            raise Invalid("The file holds no JSON array or object.", code="unreadable")


def _wrapped(events: Events, depth: int) -> Iterator[Any]:
    rest: dict[str, Any] = {}
    wraps = False
    for event, name in events:
        if event == "end_map":
            break
        event, value = next(events)
        if event == "start_array" and plain(name) in LISTS and not names_a_text(rest):
            wraps = True
            yield from _members(events, depth + 1)
        else:
            rest[name] = _build(event, value, events, depth + 1)
    if not wraps or names_a_text(rest):
        yield rest


def _members(events: Events, depth: int) -> Iterator[Any]:
    for event, value in events:
        if event == "end_array":
            return
        yield _build(event, value, events, depth + 1)


def _build(event: str, value: Any, events: Events, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise Invalid(f"The file is nested more than {MAX_DEPTH} deep.", code="too_deep")
    if event == "start_array":
        return list(_members(events, depth))
    if event == "start_map":
        built: dict[str, Any] = {}
        for event, name in events:
            if event == "end_map":
                return built
            built[name] = _build(*next(events), events, depth + 1)
    return float(value) if isinstance(value, Decimal) else value
