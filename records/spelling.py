"""The common form of a word's spellings: Хуҷанд, Худжанд and Khujand all become `hujand`."""

import re
from collections.abc import Callable, Sequence

from anyascii import anyascii

from records.normal_forms import normalise

# Where the usual romanisations of these letters differ from anyascii's.
_LETTERS = str.maketrans({"ҷ": "j", "ҳ": "h", "ғ": "g", "қ": "k", "ӣ": "i", "ӯ": "u", "ъ": "", "ь": ""})
_SOUNDS = {
    **dict.fromkeys(("dzh", "dj", "zh"), "j"),
    **dict.fromkeys(("ck", "q"), "k"),
    **{"kh": "h", "gh": "g", "ph": "f", "w": "v", "x": "ks", "y": "i", "ye": "e", "ie": "e"},
    **{"ae": "a", "oe": "o", "ue": "u", "ou": "u"},
}
_SOUND = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
_DOUBLED = re.compile(r"([b-df-np-z])(?=\1)")
_WORD = re.compile("[a-z0-9]+")
_NO_LETTER = re.compile("[^a-z0-9\n]+")
_WEAK_LETTERS = str.maketrans("", "", "aeiouv ")


def fold(text: str) -> str:
    text = normalise("NFKC", text)
    return text if (folded := text.casefold()) == text else normalise("NFKC", folded)


def romanise(text: str) -> str:
    text = fold(text)
    if not text.isascii():  # each letter is looked up once, however long the text
        text = text.translate({ord(each): anyascii(each.translate(_LETTERS)) for each in set(text)})
    return text.lower().replace("'", "").replace("`", "")


def spelling_key(text: str) -> str:
    """Lower-case ASCII words, joined by spaces. Compare one key with another; never show it."""
    return " ".join(_WORD.findall(_sounds(text)))


def _sounds(text: str) -> str:
    return _DOUBLED.sub("", _SOUND.sub(lambda match: _SOUNDS[match[0]], romanise(text)))


def of_each(change: Callable[[str], str], words: Sequence[str]) -> list[str]:
    """Changes all in one call, which is several times faster. No word may hold a line break."""
    return change("\n".join(words)).split("\n") if words else []


def keys_of_each(words: Sequence[str]) -> list[str]:
    """Their `spelling_key`s, without spaces."""
    return of_each(lambda lines: _NO_LETTER.sub("", _sounds(lines)), words)


def consonants_of_each(words: Sequence[str]) -> list[str]:
    return of_each(lambda lines: _NO_LETTER.sub("", _sounds(lines)).translate(_WEAK_LETTERS), words)


def consonants(word: str) -> str:
    """Where a script that leaves out vowels meets the others: محمد and Muhammad are both `mhmd`."""
    return spelling_key(word).translate(_WEAK_LETTERS)
