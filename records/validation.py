"""Checks on what callers send, the same for every way in."""

import json
import math
import re
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import chain, compress, repeat
from typing import Any

from django.conf import settings

from records.errors import Invalid, TooLarge
from records.normal_forms import normalise

MAX_NAME_LENGTH = 255
MAX_KEY_LENGTH = 500
MAX_NOTE_LENGTH = 2000
EARLIEST, LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)

_MOST_COMPOSED = 4  # NFC makes one character of no more than these, so a longer name is too long anyway
_JSON = (dict, list, str, int, float, type(None))
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def to_json(value: Any) -> str:
    return _ENCODER.encode(value)


def check_characters(field: str, text: str) -> None:
    if "\x00" in text:
        raise Invalid.at(field, "contains a NUL character. Remove it.")
    if _SURROGATE.search(text):
        raise Invalid.at(field, "contains a lone surrogate, which is not Unicode text. Send whole characters.")


def clean_name(field: str, name: str, *, required: bool = True, limit: int = MAX_NAME_LENGTH) -> str:
    """An id, key or label in the form in which it is compared: trimmed, and in NFC."""
    if not (name or required):
        return name
    check_characters(field, name)
    name = normalise("NFC", name.strip()[: _MOST_COMPOSED * limit + 1])
    if required and not name:
        raise Invalid.at(field, "must not be empty.")
    if len(name) > limit:
        raise Invalid.at(field, f"is longer than {limit} characters.")
    if _CONTROL.search(name):
        raise Invalid.at(field, "contains a control character or a line break. Remove it.")
    return name


def clean_note(field: str, note: str, *, required: bool = False) -> str:
    """A person's reason for a decision."""
    check_characters(field, note)
    if required and not note.strip():
        raise Invalid.at(field, "must not be empty.")
    if len(note) > MAX_NOTE_LENGTH:
        raise Invalid.at(field, f"is longer than {MAX_NOTE_LENGTH} characters.")
    return note.strip()


def check_text(field: str, text: str) -> None:
    check_characters(field, text)
    _check_size(field, len(text.encode()))


def _check_size(field: str, size: int) -> None:
    if size > settings.MAX_CONTENT_BYTES:
        raise TooLarge(
            f"{field}: is over the limit of {settings.MAX_CONTENT_BYTES:,} bytes. Keep large artefacts by reference.",
            field=field,
        )


def check_json(field: str, value: Any) -> None:
    if value is None or value == {}:
        return
    level, depth, parts = [value], 1, 0
    while level:  # a level at a time, which takes few calls however the value is nested
        if not all(issubclass(kind, _JSON) for kind in set(map(type, level))):
            raise Invalid.at(field, "is not JSON.")
        if not all(map(math.isfinite, _of_kind(float, level))):
            raise Invalid.at(field, "contains NaN or an infinity, which JSON cannot hold.")
        check_characters(field, "".join(_of_kind(str, level)))
        objects, lists = _of_kind(dict, level), _of_kind(list, level)
        if (objects or lists) and depth > settings.MAX_JSON_DEPTH:
            raise Invalid.at(field, f"is nested more than {settings.MAX_JSON_DEPTH} deep.", "too_deep")
        parts += sum(map(len, objects + lists))
        _check_size(field, parts)  # each part takes a byte at least, so a huge value is refused unread
        level, depth = list(chain(*lists, *objects, *map(dict.values, objects))), depth + 1
    check_text(field, to_json(value))


def _of_kind(kind: type, parts: list[Any]) -> list[Any]:
    return list(compress(parts, map(isinstance, parts, repeat(kind))))


def check_time(field: str, time: datetime | None) -> None:
    if time is None:
        return
    if time.tzinfo is None:
        raise Invalid.at(field, "needs a time zone.")
    if not EARLIEST <= time < LATEST:
        raise Invalid.at(field, f"must lie between the years {EARLIEST.year} and {LATEST.year}.")


def check_choice(field: str, value: str, choices: list[str]) -> None:
    if value not in choices:
        raise Invalid.at(field, f"must be one of {', '.join(choices)}.")


def strings_in(value: Any) -> list[str]:
    """Every name, string and number inside a JSON value, as text."""
    found, waiting = [], [value]
    while waiting:
        match waiting.pop():
            case list() as parts:
                waiting += parts[::-1]
            case dict() as members:
                for member in reversed(members.items()):
                    waiting += member[::-1]
            case None | bool():
                pass
            case part:
                found.append(str(part))
    return found


def rewrite_strings(value: Any, rewrite: Callable[[str], str]) -> Any:
    """The JSON value with each of its `strings_in` rewritten."""
    if isinstance(value, dict):
        result: dict[str, Any] = {}
        for name, part in value.items():
            new_name = rewrite(name)
            while new_name != name and (new_name in result or new_name in value):
                new_name += "_"
            result[new_name] = rewrite_strings(part, rewrite)
        return result
    if isinstance(value, list):
        return [rewrite_strings(part, rewrite) for part in value]
    if value is None or isinstance(value, bool):
        return value
    text = rewrite(str(value))
    return value if text == str(value) else text
