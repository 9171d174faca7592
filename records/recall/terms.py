"""Turns text in any script into search terms."""

from collections.abc import Iterator

import regex
from Stemmer import Stemmer

from records.spelling import consonants, fold, romanise, spelling_key

# Raise it with any change to what an index entry holds for a record, here or in `index` or `spelling`.
# `reindex` then brings the stored entries up to date.
TERMS_VERSION = 1

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}]]"
_SPACED = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]"
_TOKEN = regex.compile(rf"({_UNSPACED}+)|({_SPACED}+(?:['’]{_SPACED}+)?|\p{{Emoji_Presentation}})", regex.V1)
_SCRIPT = regex.compile(
    r"(?P<russian>\p{Cyrillic})|(?P<arabic>\p{Arabic})|(?P<greek>\p{Greek})|(?P<hindi>\p{Devanagari})"
)
_WITHOUT_VOWELS = regex.compile(r"[\p{Arabic}\p{Hebrew}]")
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


def record_terms(text: str) -> list[str]:
    terms: list[str] = []
    stemmers = _Stemmers()
    for unspaced, word in _tokens(text):
        if unspaced:
            terms += [*unspaced, *_pairs(unspaced)]
            continue
        terms += _forms(word, stemmers)
        if _WITHOUT_VOWELS.match(word):
            terms += _skeleton("~", word)
        elif word.istitle():
            terms += _skeleton("^", word)
    return terms


def query_terms(query: str) -> list[str]:
    terms: list[str] = []
    stemmers = _Stemmers()
    tokens = list(dict.fromkeys(_tokens(query)))
    for unspaced, word in [token for token in tokens if token[1].lower() not in _COMMON_WORDS] or tokens:
        if unspaced:
            terms += _pairs(unspaced) or [unspaced]
        else:
            # Consonants alone are a loose match, so they only ever meet those of the other kind of script.
            terms += [*_forms(word, stemmers), *_skeleton("^" if _WITHOUT_VOWELS.match(word) else "~", word)]
    return list(dict.fromkeys(terms))


class _Stemmers(dict[str, Stemmer]):
    """Made for each text: a stemmer costs a microsecond, and is not safe to share between threads."""

    def __missing__(self, language: str) -> Stemmer:
        self[language] = Stemmer(language, 0)
        return self[language]


def _tokens(text: str) -> list[tuple[str, str]]:
    return [(fold(unspaced), word) for unspaced, word in _TOKEN.findall(_IGNORED.sub("", text))]


def _pairs(characters: str) -> list[str]:
    return [characters[start : start + 2] for start in range(len(characters) - 1)]


def _forms(word: str, stemmers: _Stemmers) -> Iterator[str]:
    """The word as it would be written in English, and its stem in its own script's main language."""
    word = fold(word)
    stems = [stemmers["english"].stemWord(romanise(each)) for each in (word, *_beside_apostrophe(word))]
    if script := _SCRIPT.match(word):
        stems.append(stemmers[script.lastgroup].stemWord(word))
    for stem in dict.fromkeys(spelling_key(stem).replace(" ", "") or word for stem in stems):
        yield stem[:_MAX_TERM_LENGTH]


def _beside_apostrophe(word: str) -> list[str]:
    """The word inside l'électricien or İstanbul'da. There is none inside won't."""
    before, apostrophe, after = word.replace("’", "'").partition("'")
    return [part for part in (before, after) if len(part) >= 3] if apostrophe and after != "t" else []


def _skeleton(mark: str, word: str) -> list[str]:
    letters = consonants(word) if word.isalpha() else ""
    return [mark + letters] if 3 <= len(letters) <= _MAX_TERM_LENGTH else []
