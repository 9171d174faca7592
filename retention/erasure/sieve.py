"""Lets the database pick the rows that a search has to read. It picks too many rather than too few."""

import base64
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from records.db.batches import chunks
from records.db.dialect import id_list
from records.db.scan import like, rows_with
from records.models import IndexEntry
from records.recall.trigrams import may_hold
from records.spelling import consonants, fold, romanise
from retention.erasure.matching import Needle
from retention.erasure.names import Part, skeleton, sound, stem
from retention.erasure.search import Search

# An escape that hides a letter or a digit, or that parts two of them.
_ESCAPES = (
    r"(?:%(?:25)*|\\x)(?:3[0-9]|[4-7c-f][0-9a-f])|=[c-f][0-9a-f]=|=(?:\s|\\[rn])|[\\%]u[0-9a-f]{4}|&#|&[a-z]{4,8};"
)
_ALPHABETS = (range(0x61, 0x7B), range(0xC0, 0x700), range(0x900, 0xE00), range(0x10A0, 0x1100), range(0x1E00, 0x2000))
_KANA = range(0x3040, 0x3100)
_MOST_NAME_PATTERNS = 40  # beyond that, reading every row outside ASCII costs less than the expression


class Sieve:
    def __init__(self, needles: Iterable[Needle], parts: Sequence[Part] = (), substrings: Iterable[str] = ()) -> None:
        self.parts = parts
        self.likes: set[str] = set()
        self.patterns = {_ESCAPES, _unusual_characters()}
        for needle in needles:
            self._add_needle(needle)
        for part in parts:
            self._add_name(part)
        for substring in substrings:
            # A piece is enough. JSON would store a quote or a backslash escaped.
            self._add(max(re.split(r'["\\]', substring), key=len)[-8 if substring.isdigit() else 0 :])
        if len(self.patterns) > _MOST_NAME_PATTERNS:
            self.patterns = {_ESCAPES, r"[^\t-~]"}
        self.likes = _without_the_needless(self.likes)

    @classmethod
    def of(cls, search: Search) -> "Sieve":
        return cls(search.needles, search.names.parts, search.substrings)

    def sift(self, rows: QuerySet[Any], columns: Sequence[str]) -> set[UUID]:
        return rows_with(rows, columns, self.likes, "|".join(sorted(self.patterns)))

    def spelt_otherwise(self, entries: QuerySet[IndexEntry]) -> set[UUID]:
        """The index knows Latin spellings that no substring covers, such as Hodjaev for Khodzhayev."""
        stems = {f" {part.stem}" for part in self.parts if len(part.stem) > 3}
        foreign = (consonants(part.written) for part in self.parts if not part.written.isascii())
        stems |= {f" ^{each} " for each in foreign if len(each) > 2}
        clues = [Q(GreaterThan(StrIndex("terms", Value(each)), 0), may_hold([each.strip()])) for each in stems]
        found = (entries.filter(reduce(or_, some)).values_list("record_id", flat=True) for some in chunks(clues, 200))
        return {each for some in found for each in some}

    def _add(self, *words: str) -> None:
        if all(map(str.isascii, words)):
            self.likes.add(like(*words))
        else:
            self.patterns.add(".*".join("".join(map(_in_any_case, word)) for word in words).replace(".*", r"(?:.|\n)*"))

    def _add_needle(self, needle: Needle) -> None:
        if needle.kind == "phone":
            self._add(*needle.clues[0])
            return
        # Punctuation is what gets escaped or spelt out, so only the letters and digits are looked for.
        self._add(*(re.findall(r"[^\W_]+", " ".join(needle.clues)) or needle.clues))
        if needle.kind == "email":
            self.likes.update(map(like, _in_base64("@".join(needle.clues))))

    def _add_name(self, part: Part) -> None:
        german = fold(part.written).translate(str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}))
        for spelling in {romanise(part.written), romanise(german), part.key}:
            # A short stem starts too many words, and ASCII text inflects it only by adding to the whole name.
            self._add(stem(spelling) if len(part.stem) > 2 else spelling)
        if all(ord(each) in _letters() for each in part.written if not each.isascii()):
            self.patterns.add(_in_any_script(part))
        else:
            self._add(fold(part.written))


def holding(needles: list[Needle]) -> Q:
    """The records whose index entries may match as they are written."""
    # The index is searched alone: its columns have no statistics, so with a join the planner reads it row by row.
    entries = IndexEntry.objects.filter(reduce(or_, map(_in_index, needles)))
    return Q(id__in=id_list(entries.values_list("record_id", flat=True)))


def _in_index(needle: Needle) -> Q:
    """A plain search, longest clue first: on PostgreSQL that takes half the time of LIKE."""
    column, clues = "digits" if needle.kind == "phone" else "folded", sorted(needle.clues, key=len, reverse=True)
    return Q(*(GreaterThan(StrIndex(column, Value(clue)), 0) for clue in clues), may_hold(clues))


def _without_the_needless(likes: set[str]) -> set[str]:
    """Each costs a pass over every row. `%brandvik%` already finds all that `%odile%brandvik%` does."""
    words = {each[1:-1] for each in likes if each[1:-1].isalpha()}
    return {each for each in likes if not any(word in each and word != each[1:-1] for word in words)}


def _in_base64(text: str) -> Iterator[str]:
    """What its start becomes in each of the three places that it can have among the bytes."""
    for offset in range(3):
        whole = text.encode()[offset : offset + 9]
        yield max(re.split("[+/]", base64.b64encode(whole[: len(whole) // 3 * 3]).decode()), key=len)


def _in_any_case(letter: str) -> str:
    forms = {each for each in (letter, letter.upper(), "ς" * (letter == "σ")) if len(each) == 1}
    return _one_of(forms) if len(forms) > 1 and not letter.isascii() else re.escape(letter)


def _in_any_script(part: Part) -> str:
    """A word that starts with the part's consonants, or with its letters if it has too few of them."""
    by_consonants = len(skeleton(part.stem)) >= 2
    sounds = skeleton(part.stem)[:5] if by_consonants else part.stem[:5]
    heard = {chr(code): skeleton(key) if by_consonants else key for code, key in _letters().items()}
    silent = _one_of(letter for letter, key in heard.items() if not key or letter == "p")  # as in ph
    pattern = rf"(?:[^a-z\u0430-\u044f]|\\[nrt]){silent}{{0,3}}"
    for at, each in enumerate(sounds):
        # One letter may give two sounds, as x and ц do.
        may_be_shared = at and sounds[at - 1 : at + 1] in ("ks", "ts", "ps", "sk")
        letters = _one_of(letter for letter, key in heard.items() if each in key)
        between = silent[:-1] + letters[1:]
        pattern += f"{letters}{'?' if may_be_shared else ''}" + f"{between}{{0,4}}" * (at < len(sounds) - 1)
    return pattern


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
