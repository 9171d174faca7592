"""Finds the phrases of the lists in `words/`, whose README says how they are written.

A text's words are looked up in a table, so the time does not grow with the lists.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import regex

from records.normal_forms import normalise
from records.remembering import notebook, remembered

FOLDER = Path(__file__).with_name("words")
TOKEN = regex.compile(r"[\p{L}\p{M}]+|[0-9]+|[.,;:!?\n،؛؟]")
_ASCII_TOKEN = re.compile(r"[A-Za-z]+|[0-9]+|[.,;:!?\n]")  # the same in ASCII, and three times as fast
_WITHIN_A_CODE = re.compile(r"(?<=[0-9])[A-Za-z]+[0-9]")  # as "hiv" is in x7hiv9k2
GAP, LONGEST_GAP, STOP = "~", 3, "."
_STEMS = range(3, 21)
_STOPS = dict.fromkeys(",;:!?\n،؛؟", STOP)
# Letters that people type for each other, and the marks that they leave out.
_SAME_LETTERS = str.maketrans(
    "àáâäçèéêëìíîïñòóôöùúûüёйқҳҷғӣӯأإٱةۀىیئؤک",
    "aaaaceeeeiiiinoooouuuuеикхчгиуاااههيييوك",
    "ـٰ\u0301" + "".join(map(chr, range(0x64B, 0x656))),
)
# Arabic writes "and", some prepositions and "the" as part of the next word.
_ATTACHED = tuple(
    conjunction + rest
    for conjunction in ("", "و", "ف")
    for rest in ("", "ب", "ل", "ال", "بال", "كال", "لل")
    if conjunction + rest
)

Slot = frozenset[str]  # the words that may stand at one place of a phrase; empty for a gap


class Phrase(NamedTuple):
    start: int
    end: int
    list: str


@dataclass
class _Lists:
    by_first_word: dict[str, list[tuple[str, tuple[Slot, ...]]]] = field(default_factory=lambda: defaultdict(list))
    whole: set[str] = field(default_factory=set)
    beginnings: set[str] = field(default_factory=set)
    endings: set[str] = field(default_factory=set)
    neighbours: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, name: str, slots: list[Slot]) -> None:
        for word in slots[0]:
            self.by_first_word[word].append((name, tuple(slots[1:])))
        for word in frozenset().union(*slots):
            kept_in = self.beginnings if word.endswith("*") else self.endings if word.startswith("*") else self.whole
            kept_in.add(word.strip("*"))

    def starting_with(self, word: Slot, following: Slot) -> list[tuple[str, tuple[Slot, ...]]]:
        """The phrases that may start with these two words of a text, each without its first."""
        return [
            (name, rest)
            for entry in word
            for name, rest in self.by_first_word.get(entry, ())
            if not rest or not rest[0] or not rest[0].isdisjoint(following)
        ]

    def entries_for(self, token: str) -> Slot:
        """The words of the lists, as they are written there, that this word of a text matches."""
        word = _STOPS.get(token) or plain(token)
        forms = [word]
        if word.startswith(_ATTACHED):
            forms += [word[len(each) :] for each in _ATTACHED if word.startswith(each) and len(word) > len(each) + 2]
        found = []
        for form in forms:
            if form in self.whole:
                found.append(form)
            for length in _STEMS[: max(len(form) - 2, 0)]:
                if form[:length] in self.beginnings:
                    found.append(form[:length] + "*")
                if form[-length:] in self.endings:
                    found.append("*" + form[-length:])
        return frozenset(found)


def plain(word: str) -> str:
    return word.lower() if word.isascii() else word.casefold().translate(_SAME_LETTERS)


def is_among(word: str, name: str) -> bool:
    """Whether it is in that list of `[neighbours]`."""
    return plain(word) in _lists().neighbours[name]


@remembered
def phrases_in(text: str) -> list[Phrase]:
    """In the order of their ends, and then the shortest first. None that a harmless phrase overlaps."""
    pattern = _ASCII_TOKEN if text.isascii() else TOKEN
    lists, tokens = _lists(), pattern.findall(text)
    entries = notebook("entries")
    entries |= {token: lists.entries_for(token) for token in set(tokens).difference(entries)}
    words = [entries[token] for token in tokens] + [frozenset([STOP])]
    pairs, starts = list(pairwise([*words, Slot()])), notebook("starts")
    starts |= {pair: lists.starting_with(*pair) for pair in set(pairs).difference(starts)}
    found = {
        (first, last, name)
        for first, pair in enumerate(pairs)
        for name, rest in starts[pair]
        for last in _ends(rest, words, first + 1)
    }
    if not found:
        return []
    harmless = {at for first, last, name in found if name == "harmless" for at in range(first, last)}
    spans = [match.span() for match in pattern.finditer(text)] + [(len(text), len(text))]
    phrases = [
        Phrase(spans[first][0], spans[last - 1][1], name)
        for first, last, name in found
        if harmless.isdisjoint(range(first, last)) and not _WITHIN_A_CODE.match(text, spans[first][0])
    ]
    return sorted(phrases, key=lambda phrase: (phrase.end, -phrase.start, phrase.list))


def _ends(slots: tuple[Slot, ...], words: list[Slot], at: int) -> Iterator[int]:
    """Where the rest of a phrase ends, if it stands at this place."""
    for number, slot in enumerate(slots):
        if not slot:
            following, rest = slots[number + 1], slots[number + 2 :]
            for place, word in enumerate(words[at : at + LONGEST_GAP + 1], at):
                if not following.isdisjoint(word):
                    yield from _ends(rest, words, place + 1)
                if STOP in word:
                    break
            return
        if at == len(words) or slot.isdisjoint(words[at]):
            return
        at += 1
    yield at


@cache
def _lists() -> _Lists:
    lists = _Lists()
    for path in sorted(FOLDER.glob("*.toml")):
        language = tomllib.loads(normalise("NFKC", path.read_text("utf-8")))
        groups = {f"@{name}": words.split() for name, words in language["groups"].items()}
        for name, phrases in language["phrases"].items():
            for phrase in filter(str.strip, phrases.replace("\n", ",").split(",")):
                lists.add(name, [_slot(place, groups) for place in phrase.split()])
        for name, words in language["neighbours"].items():
            lists.neighbours[name].update(map(plain, words.split()))
    return lists


def _slot(place: str, groups: dict[str, list[str]]) -> Slot:
    choices = [] if place == GAP else place.split("|")
    return frozenset(plain(word) for each in choices for word in (groups[each] if each[0] == "@" else [each]))
