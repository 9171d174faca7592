"""How well a name on file fits a typed one: in any script, in any order, and with words joined, split or missing."""

from collections.abc import Iterable, Iterator
from functools import cache

import regex

from records.customers.sounds import Word, likeness
from records.spelling import fold

MAX_WORDS = 8
MAX_LETTERS = 30
MAX_KEYS = 6  # of a typed word, since each is one more test of every row
MAX_PAIRS = 12  # of similar words in two names, since each may double the ways to pair them
LEAST_LIKENESS = 0.55

# Vowel marks, the Arabic stretching stroke, direction marks, and the apostrophes of Sa'id and Natal'ya.
_UNSPOKEN = regex.compile(r"[\p{M}\u0640'`’‘ʻʼʿʾʹ]|(?!\u200c)\p{Cf}")
_WORD = regex.compile(r"\p{L}+")
_ARTICLE = regex.compile("[aeu]l|ال")
_NO_NAME = regex.compile(r"[\d@]")


def name_keys(names: Iterable[str]) -> str:
    """What is stored, for the database to pick out the names that are worth comparing. Each key is between spaces."""
    keys = {key for name in names for parts in _runs(_words(name)).values() for key in Word(parts).keys}
    return f" {' '.join(sorted(keys))} " if keys else ""


class TypedName:
    def __init__(self, typed: str) -> None:
        # These last only as long as the search, so that no erased name stays in the process.
        self._word, self._fits, self.fit = cache(Word), cache(self._fitting), cache(self._fit)
        words = _words(typed)
        self._spans = [(places, self._word(parts)) for places, parts in _runs(words).items()]
        self._weights = [_weight(word) for word in words]
        self._whole = sum(self._weights) + sum(bool(_NO_NAME.search(each)) for each in typed.split())
        # For each word: a stored name that has it has one of these among its `name_keys`.
        self.keys = [
            {key for places, word in self._spans if at in places for key in list(word.keys)[: MAX_KEYS // len(places)]}
            for at, weight in enumerate(self._weights)
            if weight == 1
        ]

    def _fit(self, name: str) -> float:
        """From 0 to 1, for the best way to pair the name's words with the typed ones, each at most once."""
        words = _words(name)
        pairs = [(alike, typed, places) for places, parts in _runs(words).items() for alike, typed in self._fits(parts)]
        best: dict[tuple[frozenset[int], frozenset[int]], float] = {(frozenset(), frozenset()): 0.0}
        for alike, typed, places in sorted(pairs, key=lambda pair: -pair[0])[:MAX_PAIRS]:
            gain = (alike - 0.02 * (min(typed) != min(places))) * sum(self._weights[at] for at in typed)
            for (asked, used), found in list(best.items()):
                if asked.isdisjoint(typed) and used.isdisjoint(places):
                    both = asked | typed, used | places
                    best[both] = max(best.get(both, 0.0), found + gain)
        weights = [_weight(word) for word in words]
        fits = (
            found / self._whole - 0.015 * sum(weight for at, weight in enumerate(weights) if at not in used)
            for (_, used), found in best.items()
        )
        return max(0.0, *fits)

    def _fitting(self, parts: tuple[str, ...]) -> list[tuple[float, frozenset[int]]]:
        stored = self._word(parts)
        found = [(likeness(typed, stored), places) for places, typed in self._spans if _worth_comparing(typed, stored)]
        return [each for each in found if each[0] >= LEAST_LIKENESS]


def _worth_comparing(typed: Word, stored: Word) -> bool:
    """Words that are joined have to share a key. Two and two are compared one by one, unless an article has moved."""
    if len(typed.parts) == len(stored.parts) == 1:
        return True
    if len(typed.parts) == len(stored.parts) and not any(_ARTICLE.match(each.parts[1]) for each in (typed, stored)):
        return False
    return not typed.keys.keys().isdisjoint(stored.keys)


def _words(name: str) -> list[str]:
    spoken = " ".join(each for each in _UNSPOKEN.sub("", fold(name)).split() if not _NO_NAME.search(each))
    return [word[:MAX_LETTERS] for word in _WORD.findall(spoken)[:MAX_WORDS]]


def _weight(word: str) -> float:
    return 0.1 if _ARTICLE.fullmatch(word) or (len(word) == 1 and word.upper() != word) else 1


def _runs(words: list[str]) -> dict[frozenset[int], tuple[str, ...]]:
    return {frozenset(range(start, end)): tuple(words[start:end]) for start, end in _bounds(words)}


def _bounds(words: list[str]) -> Iterator[tuple[int, int]]:
    """Each word, each two neighbours, and three around an article: Abd al-Rahman."""
    for start in range(len(words)):
        yield start, start + 1
        if start + 2 <= len(words):
            yield start, start + 2
        if start + 3 <= len(words) and len(words[start + 1]) <= 2:
            yield start, start + 3
