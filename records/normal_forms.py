"""Unicode's normal forms, in linear time. Use this and never `unicodedata.normalize`."""

import unicodedata
from typing import Literal

import regex

# Python sorts combining marks by insertion, which takes seconds for thousands in a row. Those are sorted here first.
_MARK = r"[\p{M}\uff9e\uff9f]"
_MANY_MARKS = regex.compile(rf"(?<!{_MARK}){_MARK}{{16,}}")
_SORTED_TOGETHER = regex.compile(r"\P{ccc=0}{2,}")
_PIECE = 32
# Two Arabic honorifics, of 18 and 8 letters, with the letter by which each is usually abbreviated.
_PHRASES, _MOST_PHRASES = {"\ufdfa": "\u0635", "\ufdfb": "\u062c"}, 10


def normalise(form: Literal["NFC", "NFD", "NFKC"], text: str) -> str:
    """The same result as Python's, except that NFKC writes out only the first few of each of `_PHRASES`."""
    if text.isascii():
        return text
    if form == "NFKC":
        for phrase, letter in _PHRASES.items():
            *first, rest = text.split(phrase, _MOST_PHRASES)
            text = phrase.join([*first, rest.replace(phrase, letter)])
    apart: Literal["NFD", "NFKD"] = "NFKD" if form == "NFKC" else "NFD"
    return unicodedata.normalize(form, _MANY_MARKS.sub(lambda marks: _in_order(apart, marks[0]), text))


def _in_order(form: Literal["NFD", "NFKD"], marks: str) -> str:
    if unicodedata.is_normalized(form, marks):
        return marks
    marks = "".join(unicodedata.normalize(form, marks[at : at + _PIECE]) for at in range(0, len(marks), _PIECE))
    return _SORTED_TOGETHER.sub(lambda run: "".join(sorted(run[0], key=unicodedata.combining)), marks)
