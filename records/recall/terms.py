"""Turns text in any script into search terms."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex
from Stemmer import Stemmer

from records.remembering import notebook
from records.spelling import consonants_of_each, fold, keys_of_each, of_each, romanise

# Raise it with any change to what an index entry holds for a record, here or in `index` or `spelling`.
# `reindex` then brings the stored entries up to date.
TERMS_VERSION = 2

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}]]"
_SPACED = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]"
_TOKEN = regex.compile(rf"({_UNSPACED}+)|({_SPACED}+(?:['’]{_SPACED}+)?|\p{{Emoji_Presentation}})", regex.V1)
_PLAIN_WORD = re.compile("[A-Za-z0-9]+")
_SCRIPT = regex.compile(
    r"(?P<russian>\p{Cyrillic})|(?P<arabic>\p{Arabic})|(?P<greek>\p{Greek})|(?P<hindi>\p{Devanagari})"
    r"|(?P<hebrew>\p{Hebrew})"
)
_STEMMED, _WITHOUT_VOWELS = {"russian", "arabic", "greek", "hindi"}, {"arabic", "hebrew"}
# Invisible characters, the optional vowel marks of Arabic and Hebrew, and the English possessive.
_IGNORED = regex.compile(r"[\p{Cf}ـ\u064b-\u065f\u0670\u0591-\u05bd]|(?<=\w)['’][sS]\b")
_MAX_TERM_LENGTH = 40
# Left out of a query that has other words. They stay in the index, so "The Who" can be found.
_COMMON_WORDS = frozenset(
    regex.findall(
        r"\w+",
        "a an and are as at be been but by did do does for from had has have he her his how i if in into is it its of "
        "on or she that the their them they this to was were what when where which who whom why will with would you",
    )
)

# They say nothing of a note's subject, so they do not count when notes are compared. "Not" is one: a denial is a copy.
_FILLER = (
    "about after again all also always any before can client could customer don't doesn't each every longer more most "
    "must never not now only our should some than then there user very your"
)
_MOST_JOINED = 32


class Keywords(NamedTuple):
    own: list[str]  # the terms of the query's words
    joined: list[str]  # those of its neighbouring words, written as one
    is_ascii: bool = True

    @property
    def terms(self) -> list[str]:
        return self.own + self.joined


def record_terms(text: str) -> list[str]:
    """Each word's first form, in the text's order, so that a word that was split can be found. Then the other forms."""
    tokens = _tokens(text)
    terms_of = notebook("terms")
    if words := list({word for _, word in tokens if word}.difference(terms_of)):
        terms_of |= _indexed_forms(words)
    terms: list[str] = []
    others: list[str] = []
    for unspaced, word in tokens:
        if unspaced:
            terms += _pairs(unspaced)
            others += unspaced
        else:
            terms.append(terms_of[word][0])
            others += terms_of[word][1:]
    return terms + others


def _indexed_forms(words: list[str]) -> dict[str, list[str]]:
    if all(word.isascii() and word.isdigit() for word in words):  # in a batch, numbers are often all that is new
        return {word: [word[:_MAX_TERM_LENGTH]] for word in words}
    forms = _forms(words)
    marks = {word: "~" if _lacks_vowels(word) else "^" for word in words if not word.isascii() or word.istitle()}
    for word, skeleton in _skeletons([word for word, mark in marks.items() if mark == "~" or word.istitle()]):
        forms[word].append(marks[word] + skeleton)
    return forms


def query_terms(query: str) -> list[str]:
    return keywords_of(query).own


def keywords_of(query: str) -> Keywords:
    """`Wi-Fi` also looks for `wifi`, and `AB 12 34` for `AB1234`."""
    tokens = _tokens(query)
    words = [word for _, word in tokens[:_MOST_JOINED]]
    runs = [one + two for one, two in pairwise(words) if one and two and one.lower() not in _COMMON_WORDS]
    runs += ["".join(words[start:end]) for start, end in _codes(words)]
    tokens = list(dict.fromkeys(tokens))
    tokens = [token for token in tokens if token[1].lower() not in _COMMON_WORDS] or tokens
    forms = _forms([*(word for _, word in tokens if word), *runs])
    own, joined = _asked(tokens, forms), dict.fromkeys(form for run in runs for form in forms[run])
    return Keywords(own, [term for term in joined if term not in own and term not in FILLER_TERMS], query.isascii())


def _codes(words: list[str]) -> Iterator[tuple[int, int]]:
    """Where three to five short words with a digit among them stand in a row."""
    for start in range(0 if "".join(words).isalpha() else len(words)):
        for end in range(start + 3, min(start + 5, len(words)) + 1):
            run = words[start:end]
            if not all(0 < len(word) <= 5 for word in run):
                break
            if not "".join(run).isalpha():
                yield start, end


def _asked(tokens: list[tuple[str, str]], forms: dict[str, list[str]]) -> list[str]:
    terms: list[str] = []
    skeletons = dict(_skeletons([word for _, word in tokens if word]))
    for unspaced, word in tokens:
        if unspaced:
            terms += _pairs(unspaced) or [unspaced]
        else:
            # Consonants alone are a loose match, so they only ever meet those of the other kind of script.
            mark = "^" if _lacks_vowels(word) else "~"
            terms += [*forms[word], mark + skeletons[word]] if word in skeletons else forms[word]
    return list(dict.fromkeys(terms))


class _Stemmers(dict[str, Stemmer]):
    """Made for each text: a stemmer costs a microsecond, and is not safe to share between threads."""

    def __missing__(self, language: str) -> Stemmer:
        self[language] = Stemmer(language, 0)
        return self[language]


def _tokens(text: str) -> list[tuple[str, str]]:
    if text.isascii() and "'" not in text:  # the same tokens, several times faster
        return [("", word) for word in _PLAIN_WORD.findall(text)]
    return [(unspaced and fold(unspaced), word) for unspaced, word in _TOKEN.findall(_IGNORED.sub("", text))]


@lru_cache(maxsize=1024)
def _language_of(letter: str) -> str:
    """The main one of its script."""
    script = _SCRIPT.match(letter)
    return (script and script.lastgroup) or ""


def _lacks_vowels(word: str) -> bool:
    return _language_of(word[:1]) in _WITHOUT_VOWELS


def _pairs(characters: str) -> list[str]:
    return [characters[start : start + 2] for start in range(len(characters) - 1)]


def _forms(words: list[str]) -> dict[str, list[str]]:
    """Each word as it would be written in English, and its stem in its own script's main language."""
    stemmers, folded = _Stemmers(), of_each(fold, words)
    inside = [(at, part) for at, word in enumerate(folded) if not word.isalnum() for part in _beside_apostrophe(word)]
    owners = [*range(len(words)), *(at for at, _ in inside)]
    stems = stemmers["english"].stemWords(of_each(romanise, [*folded, *(part for _, part in inside)]))
    for at, word in enumerate(folded):
        if (language := _language_of(word[:1])) in _STEMMED:
            # Of the Tajik letters, only this one is romanised unlike the Russian letter that people type for it.
            for typed in (word, word.replace("ҷ", "ч")) if "ҷ" in word else (word,):
                owners.append(at)
                stems.append(stemmers[language].stemWord(typed))
    keys = [key or folded[at] for at, key in zip(owners, keys_of_each(stems), strict=True)]
    forms = [[key] for key in keys[: len(words)]]
    for at, key in zip(owners[len(words) :], keys[len(words) :], strict=True):
        if key not in forms[at]:
            forms[at].append(key)
    if max(map(len, keys), default=0) > _MAX_TERM_LENGTH:
        forms = [[key[:_MAX_TERM_LENGTH] for key in each] for each in forms]
    return dict(zip(words, forms, strict=True))


def _beside_apostrophe(word: str) -> list[str]:
    """The word inside l'électricien or İstanbul'da. There is none inside won't."""
    before, apostrophe, after = word.replace("’", "'").partition("'")
    return [part for part in (before, after) if len(part) >= 3] if apostrophe and after != "t" else []


def _skeletons(words: list[str]) -> Iterator[tuple[str, str]]:
    words = [word for word in words if word.isalpha()]
    pairs = zip(words, consonants_of_each(words), strict=True)
    return ((word, letters) for word, letters in pairs if 3 <= len(letters) <= _MAX_TERM_LENGTH)


FILLER_TERMS = tuple(dict.fromkeys(record_terms(" ".join([*sorted(_COMMON_WORDS), _FILLER]))))
