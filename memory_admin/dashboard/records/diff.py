"""Two texts, compared word by word."""

from dataclasses import dataclass
from itertools import groupby

import regex
from rapidfuzz.distance import Indel

# Scripts written without spaces are compared by character, with its marks.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = regex.compile(rf"[\w--[{_UNSPACED}]]+|\s+|\X", regex.VERSION1)


@dataclass(frozen=True)
class Piece:
    text: str
    changed: bool


@dataclass(frozen=True)
class Diff:
    """Each side stays whole, and so keeps its own direction and reads as it was written."""

    before: list[Piece]
    after: list[Piece]


def word_diff(before: str, after: str) -> Diff:
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    edits = Indel.editops(old, new)
    removed = {edit.src_pos for edit in edits if edit.tag == "delete"}
    added = {edit.dest_pos for edit in edits if edit.tag == "insert"}
    return Diff(_pieces(old, removed), _pieces(new, added))


def _pieces(tokens: list[str], changed: set[int]) -> list[Piece]:
    def is_changed(position: int) -> bool:
        joins_two_changes = tokens[position].isspace() and {position - 1, position + 1} <= changed
        return position in changed or joins_two_changes

    runs = groupby(range(len(tokens)), is_changed)
    return [Piece("".join(tokens[position] for position in run), flag) for flag, run in runs]
