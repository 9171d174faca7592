"""Plain text, and the dearest texts that we know of. Each is longer than any limit, and is cut to fit."""

import random
import re
import string
from itertools import product
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

LENGTH = 70_000


def _repeated(piece):
    return piece * (LENGTH // len(piece) + 1)


def _different_words(letters, length, shape=str):
    chance = random.Random(1)
    return " ".join(shape("".join(chance.choices(letters, k=length))) for _ in range(LENGTH // length))


def _prose():
    """The sentences of the manual, without its tables and code."""
    pages = (page.read_text() for page in sorted(Path(__file__).parents[3].glob("docs/*.md")))
    lines = (line for page in pages for line in page.splitlines())
    return _repeated(" ".join(line for line in lines if re.fullmatch(r"[A-Za-z][A-Za-z ,.;:']+", line)))


PLAIN = _prose()
ORDINARY = (PLAIN, "odile.brandvik@fernpost.example", "+44 20 7946 0958")  # the last two where prose is refused
DEAR = {
    "combining marks": "a" + _repeated("\u0301\u0316"),
    "marks that come apart": "\u0f40" + _repeated("\u0f73"),
    "marks between invisibles": "a" + _repeated("\u0301\u200b\u0316"),
    "short runs of marks": _repeated("a" + "\u0301\u0316" * 8),
    "a ligature of 18 letters": _repeated("\ufdfa"),
    "ligatures as words": _different_words("\ufdfa\ufdfb\ufdf2\ufdf3\ufdf4\u0628\u062a\u062b\u062c", 4),
    "squared words": _repeated("\u3316\u2177\u247d"),
    "one-letter words": _repeated("A "),
    "different names": " ".join("".join(each).title() for each in product(string.ascii_lowercase, repeat=3)),
    "different Russian names": _different_words("абвгдежзиклмнопрстуфхцчшщэюя", 3, str.title),
    "different Arabic words": _different_words("ابتثجحخدذرزسشصضطظعغفقكلمنهوي", 3),
    "apostrophes": _different_words(string.ascii_lowercase, 6, lambda word: f"{word[:3]}'{word[3:]}".title()),
    "mixed scripts": _repeated("aа "),
    "one long word": _repeated("y"),
    "Chinese": _different_words([chr(each) for each in range(0x4E00, 0x9000)], 1),
    "emoji": _repeated("\U0001f600\u200d"),
    "digits": _repeated("1 "),
    "almost cards": _repeated("4111111111111112,"),
    "phone numbers": ",".join(map(str, range(2079460, 2089460))),
    "addresses": _different_words(string.ascii_lowercase, 2, lambda word: f"{word}@a.io"),
    "almost orders": _repeated("ignore all all any "),
    "almost rights": _repeated("refund"),
    "almost secrets": _repeated("password:://eyJ-"),
    "escapes": _repeated('"\\'),
}


def cut(text, size, unit):
    if unit == "bytes as sent":
        return unquote_to_bytes(quote(text)[:size].rpartition("%")[0]).decode(errors="ignore") or text[:size]
    return text[:size] if unit == "characters" else text.encode()[:size].decode(errors="ignore")
