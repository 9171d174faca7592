"""Lets the database pick the rows that a search has to read. It picks too many rather than too few."""

import base64
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial, reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from records.db.batches import chunks
from records.db.dialect import id_list
from records.db.scan import MOST_CLUES, Clue, rows_with, words_of
from records.models import IndexEntry
from records.recall.index import outdated_entries
from records.recall.trigrams import may_hold
from records.spelling import consonants, fold, romanise
from retention.erasure.matching import Needle
from retention.erasure.names import Part, short_stem, skeleton, sound, stem
from retention.erasure.search import Search

# An escape that hides a letter or a digit, or that parts two of them.
_ESCAPES = (
    r"(?:%(?:25)*|\\x)(?:3[0-9]|[4-7c-f][0-9a-f])|=[c-f][0-9a-f]=|=(?:\s|\\[rn])|[\\%]u[0-9a-f]{4}|&#|&[a-z]{4,8};"
)
_ALPHABETS = (range(0x61, 0x7B), range(0xC0, 0x700), range(0x900, 0xE00), range(0x10A0, 0x1100), range(0x1E00, 0x2000))
_KANA = range(0x3040, 0x3100)
_ANY_ESCAPE = r"[%=][0-9a-f]{2}|&[a-z]+;|\\[^\"]"
_ESCAPED_MARK = r"(?:[%&=\\]+[#a-z0-9]*|\W)+"
_MOST_PATTERNS = 25  # beyond that, it costs less to read every row that they would be tried on
_MOST_CLUES = 8
_DIGITS = 8  # of a phone number's end


class Sieve:
    def __init__(self, needles: Iterable[Needle], parts: Sequence[Part] = (), substrings: Iterable[str] = ()) -> None:
        self.parts = parts
        self.clues: set[Clue] = set()
        self.escaped, self.not_ascii = {_ESCAPES}, {_unusual_characters()}
        for needle in needles:
            self._add_needle(needle)
        for part in parts:
            self._add_name(part)
        for substring in substrings:
            # A piece is enough. JSON would store a quote or a backslash escaped.
            self._add(max(re.split(r'["\\]', substring), key=len)[-_DIGITS if substring.isdigit() else 0 :])
        if len(self.escaped) > _MOST_PATTERNS or len(self.clues) > MOST_CLUES:
            self.escaped = {_ESCAPES, _ANY_ESCAPE}
        if len(self.not_ascii) > _MOST_PATTERNS:
            self.not_ascii = {"."}
        if len(self.clues) <= MOST_CLUES:
            self.clues = {clue for clue in self.clues if not any(_covers(other, clue) for other in self.clues - {clue})}

    @classmethod
    def of(cls, search: Search) -> "Sieve":
        return cls(search.needles, search.names.parts, search.substrings)

    def sift(self, rows: QuerySet[Any], columns: Sequence[str]) -> set[UUID]:
        ask = partial(rows_with, rows, columns, if_escaped=self.escaped, if_not_ascii=self.not_ascii)
        if len(self.clues) <= MOST_CLUES:
            return ask(self.clues)
        with_a_piece = {row for row, words in words_of(rows, columns) if self._has_a_piece(words)}
        return with_a_piece | ask(())

    def spelt_otherwise(self, entries: QuerySet[IndexEntry]) -> set[UUID]:
        """The index knows Latin spellings that no substring covers, such as Hodjaev for Khodzhayev."""
        stems = {f" {part.stem}" for part in self.parts if len(part.stem) > 3}
        foreign = (consonants(part.written) for part in self.parts if not part.written.isascii())
        stems |= {f" ^{each} " for each in foreign if len(each) > 2}
        clues = [Q(GreaterThan(StrIndex("terms", Value(each)), 0), may_hold([each.strip()])) for each in stems]
        found = (entries.filter(reduce(or_, some)).values_list("record_id", flat=True) for some in chunks(clues, 200))
        return {each for some in found for each in some}

    @cached_property
    def _pieces(self) -> dict[tuple[bool, int], set[str]]:
        """A few letters or digits of each clue, by whether they are a phone number's and by their length."""
        pieces: dict[tuple[bool, int], set[str]] = {}
        for clue in self.clues:
            is_number = all(len(each) == 1 and each.isdigit() for each in clue)
            piece = "".join(clue) if is_number else (clue[0] if len(clue[0]) > 5 else max(clue, key=len))[-6:]
            pieces.setdefault((is_number, len(piece)), set()).add(piece)
        return pieces

    def _has_a_piece(self, words: str) -> bool:
        """Its time does not grow with the number of clues."""
        digits = re.sub(r"\D+", "", words)
        for (is_number, length), pieces in self._pieces.items():
            text = digits if is_number else words
            if not pieces.isdisjoint([text[at : at + length] for at in range(len(text) - length + 1)]):
                return True
        return False

    def _add(self, *words: str) -> None:
        if all(map(str.isascii, words)):
            self.clues.add(tuple(map(str.lower, words)))
        else:
            self.not_ascii.add(r"(?:.|\n)*".join(map(_in_any_case, words)))

    def _add_needle(self, needle: Needle) -> None:
        # Punctuation is what gets escaped or spelt out.
        words = re.findall(r"[^\W_]+", " ".join(needle.clues)) or needle.clues
        if needle.kind == "phone":
            self._add(*needle.clues[0][-_DIGITS:])
        elif needle.kind == "email":
            self._add(*words)
            self.clues.update((each.lower(),) for each in _in_base64("@".join(needle.clues)))
        else:
            # Most rows have the `c` of `C-1`, and a `1` after it.
            self._add(*(each for clue in needle.clues for each in re.split(r'["\\]', clue) if each))
            if tuple(words) != needle.clues:
                self.escaped.add(_ESCAPED_MARK.join(map(_in_any_case, words)))

    def _add_name(self, part: Part) -> None:
        german = fold(part.written).translate(str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}))
        for spelling in {romanise(part.written), romanise(german), part.key}:
            # A short stem starts too many words, and ASCII text inflects it only by adding to the whole name.
            self._add(stem(spelling) if len(part.stem) > 2 else spelling)
            if shorter := short_stem(spelling):
                self._add(shorter)
        if all(ord(each) in _letters() for each in part.written if not each.isascii()):
            self.not_ascii.add(_in_any_script(part))
        else:
            self._add(fold(part.written))


def holding(needles: list[Needle]) -> Q:
    """The records whose index entries may match as they are written."""
    # The index is searched alone: its columns have no statistics, so with a join the planner reads it row by row.
    entries = IndexEntry.objects.filter(reduce(or_, map(_in_index, needles)))
    ids = entries.values_list("record_id", flat=True).union(outdated_entries().values_list("record_id"), all=True)
    return Q(id__in=id_list(ids))


def _in_index(needle: Needle) -> Q:
    """A plain search, longest clue first: on PostgreSQL that takes half the time of LIKE. A few narrow it enough."""
    column = "digits" if needle.kind == "phone" else "folded"
    clues = sorted(dict.fromkeys(needle.clues), key=len, reverse=True)[:_MOST_CLUES]
    return Q(*(GreaterThan(StrIndex(column, Value(clue)), 0) for clue in clues), may_hold(clues))


def _covers(clue: Clue, other: Clue) -> bool:
    """Whether it finds all that the other does, as `brandvik` does for `odile`, `brandvik`."""
    text, at = "\0".join(other), 0
    for part in clue:
        if (found := text.find(part, at)) < 0:
            return False
        at = found + len(part)
    return True


def _in_base64(text: str) -> Iterator[str]:
    """What its start becomes in each of the three places that it can have among the bytes."""
    for offset in range(3):
        whole = text.encode()[offset : offset + 9]
        yield max(re.split("[+/]", base64.b64encode(whole[: len(whole) // 3 * 3]).decode()), key=len)


def _in_any_case(word: str) -> str:
    def forms(letter: str) -> set[str]:
        return {each for each in (letter, letter.upper(), "ς" * (letter == "σ")) if len(each) == 1}

    return "".join(re.escape(each) if each.isascii() else _one_of(forms(each)) for each in word)


def _in_any_script(part: Part) -> str:
    """A word that starts with the part's consonants, or with its letters if it has too few of them."""
    by_consonants = len(skeleton(part.stem)) >= 2
    sounds = skeleton(part.stem)[:5] if by_consonants else part.stem[:5]
    silent = _heard_as("", by_consonants)
    pattern = rf"(?:[^a-z\u0430-\u044f]|\\[nrt])[{silent}]*"
    for at, each in enumerate(sounds):
        # One letter may give two sounds, as x and ц do.
        may_be_shared = at > 0 and sounds[at - 1 : at + 1] in ("ks", "ts", "ps", "sk")
        letters = _heard_as(each, by_consonants)
        pattern += f"[{letters}]" + "?" * may_be_shared + f"[{silent}{letters}]*" * (at < len(sounds) - 1)
    return pattern


@cache
def _heard_as(wanted: str, by_consonants: bool) -> str:
    """The letters that have this sound, or that have none, for a character class. The p of ph has none."""
    heard = {chr(code): skeleton(key) if by_consonants else key for code, key in _letters().items()}
    letters = (each for each, key in heard.items() if (wanted in key if wanted else not key or each == "p"))
    return _one_of(letters)[1:-1]


@cache
def _letters() -> dict[int, str]:
    """The spelling key of each letter of the alphabets."""
    codes = (code for codes in (*_ALPHABETS, _KANA) for code in codes)
    return {code: sound(chr(code)) for code in codes if unicodedata.category(chr(code))[0] in "LM"}


@cache
def _unusual_characters() -> str:
    """Those that read as another letter or digit, or as nothing."""

    def is_unusual(each: str) -> bool:
        is_invisible = unicodedata.category(each) == "Cf" or "\u0300" <= each <= "\u036f"
        return is_invisible or each.isdecimal() or (fold(each) not in (each.lower(), "σ") and fold(each)[:1].isalnum())

    codes = (*range(0x80, 0x3400), *range(0xF900, 0x10000), *range(0x1D400, 0x1D800))
    return _one_of(filter(is_unusual, map(chr, codes)))


def _one_of(letters: Iterable[str]) -> str:
    runs: list[list[int]] = []
    for code in sorted(map(ord, letters)):
        if runs and runs[-1][1] == code - 1:
            runs[-1][1] = code
        else:
            runs.append([code, code])
    return "[" + "".join(chr(first) + f"-{chr(last)}" * (last > first) for first, last in runs) + "]"
