"""The common form of a word's spellings: Хуҷанд, Худжанд and Khujand all become `hujand`."""

import re
import unicodedata

from anyascii import anyascii

# Where the usual romanisations of these letters differ from anyascii's.
_LETTERS = str.maketrans({"ҷ": "j", "ҳ": "h", "ғ": "g", "қ": "k", "ӣ": "i", "ӯ": "u", "ъ": "", "ь": ""})
_SOUNDS = {
    **dict.fromkeys(("dzh", "dj", "zh"), "j"),
    **dict.fromkeys(("ck", "q"), "k"),
    **{"kh": "h", "gh": "g", "ph": "f", "w": "v", "x": "ks", "y": "i", "ye": "e", "ie": "e"},
    **{"ae": "a", "oe": "o", "ue": "u", "ou": "u"},
}
_SOUND = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
_DOUBLED = re.compile(r"([b-df-np-z])\1+")
_WORD = re.compile("[a-z0-9]+")
_WEAK_LETTERS = str.maketrans("", "", "aeiouv ")


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def romanise(text: str) -> str:
    return anyascii(fold(text).translate(_LETTERS)).lower().replace("'", "").replace("`", "")


def spelling_key(text: str) -> str:
    """Lower-case ASCII words, joined by spaces. Compare one key with another; never show it."""
    sounds = _SOUND.sub(lambda match: _SOUNDS[match[0]], romanise(text))
    return " ".join(_WORD.findall(_DOUBLED.sub(r"\1", sounds)))


def consonants(word: str) -> str:
    """Where a script that leaves out vowels meets the others: محمد and Muhammad are both `mhmd`."""
    return spelling_key(word).translate(_WEAK_LETTERS)
