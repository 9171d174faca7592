"""Text as screening reads it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import regex

from records.normal_forms import normalise

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_HALF_SPACE = regex.compile(r"(?<=\p{Arabic})\u200c")  # Persian is typed with it, or with a space
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


def visible(text: str) -> str:
    return text if text.isascii() else normalise("NFKC", _INVISIBLE.sub("", text))


def readable(text: str) -> str:
    """What is visible, with ASCII digits."""
    if text.isascii():
        return text
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), visible(_HALF_SPACE.sub(" ", text)))


def as_one(texts: Iterable[str]) -> str:
    """Each text ends a sentence, so that a word in one says nothing about a number in the next."""
    return " .\n".join(filter(None, texts))


def as_sentences(value: Any, name: str = "") -> Iterator[str]:
    """The strings and numbers of a JSON value, each after its name: `{"pin": 4821}` reads "pin: 4821"."""
    waiting = [(name, value)]
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, list) and value:
            waiting += reversed([(name, value[0]), *(("", each) for each in value[1:])])
        elif isinstance(value, dict):
            yield name
            waiting += reversed(value.items())
        elif isinstance(value, str | int | float) and not isinstance(value, bool):
            yield f"{name}: {value}" if name else str(value)
        else:
            yield name
