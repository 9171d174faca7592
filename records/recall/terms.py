"""Turns text in any script into search terms."""

from collections.abc import Iterator

import regex
from Stemmer import Stemmer

from records.spelling import consonants_of_each, fold, keys_of_each, of_each, romanise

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
    tokens = _tokens(text)
    words = list({word for _, word in tokens if word})
    terms_of = _forms(words)
    marks = {word: "~" if _lacks_vowels(word) else "^" for word in words if not word.isascii() or word.istitle()}
    for word, skeleton in _skeletons([word for word, mark in marks.items() if mark == "~" or word.istitle()]):
        terms_of[word].append(marks[word] + skeleton)
    terms: list[str] = []
    for unspaced, word in tokens:
        terms += [*unspaced, *_pairs(unspaced)] if unspaced else terms_of[word]
    return terms


def query_terms(query: str) -> list[str]:
    terms: list[str] = []
    tokens = list(dict.fromkeys(_tokens(query)))
    tokens = [token for token in tokens if token[1].lower() not in _COMMON_WORDS] or tokens
    words = [word for _, word in tokens if word]
    forms, skeletons = _forms(words), dict(_skeletons(words))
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
    return [(unspaced and fold(unspaced), word) for unspaced, word in _TOKEN.findall(_IGNORED.sub("", text))]


def _lacks_vowels(word: str) -> bool:
    return not word.isascii() and bool(_WITHOUT_VOWELS.match(word))


def _pairs(characters: str) -> list[str]:
    return [characters[start : start + 2] for start in range(len(characters) - 1)]


def _forms(words: list[str]) -> dict[str, list[str]]:
    """Each word as it would be written in English, and its stem in its own script's main language."""
    stemmers, folded = _Stemmers(), of_each(fold, words)
    inside = [(at, part) for at, word in enumerate(folded) if not word.isalnum() for part in _beside_apostrophe(word)]
    owners = [*range(len(words)), *(at for at, _ in inside)]
    stems = stemmers["english"].stemWords(of_each(romanise, [*folded, *(part for _, part in inside)]))
    for at, word in enumerate(folded):
        if not word.isascii() and (script := _SCRIPT.match(word)):
            owners.append(at)
            stems.append(stemmers[script.lastgroup].stemWord(word))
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
