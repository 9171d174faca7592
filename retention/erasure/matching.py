"""Where a text names a person, in any letter case and any way of writing a phone number."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import phonenumbers
import regex

from records.spelling import fold
from retention.requests.identifiers import MIN_PHONE_DIGITS, split_phone

REDACTED = "[redacted]"

EMAIL_ADDRESS = regex.compile(
    r"(?<![a-z0-9._%+-])[a-z0-9._%+-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,8}", regex.I
)

# A letter or digit that continues a word. Scripts that run words or particles together have no such edge.
_UNSPACED = "".join(rf"\p{{{name}}}" for name in ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer"))
_WORD = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_GAP = r"[ \t().\-/\u2010-\u2015]{0,3}"


@dataclass(frozen=True)
class Identifiers:
    """What a person is known by."""

    ids: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()
    phones: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()  # those of `emails` and `phones` that another customer has too
    noticed: tuple[str, ...] = ()  # addresses that occur in their records, and may be someone else's

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "Identifiers":
        return cls(**{name: tuple(values) for name, values in stored.items()})

    def dump(self) -> dict[str, list[str]]:
        return {name: list(values) for name, values in asdict(self).items() if values}

    def own(self, contacts: Iterable[str]) -> tuple[str, ...]:
        return tuple(each for each in contacts if each not in self.shared)


class Needle(NamedTuple):
    kind: str  # email, phone, name or id
    doubt: str  # why a match needs an operator's tick; empty if it does not
    pattern: regex.Pattern
    clues: tuple[str, ...]  # what any match contains, once folded; for a phone number, its digits


class Match(NamedTuple):
    start: int
    end: int
    needle: Needle


def needles_for(person: Identifiers, region: str) -> list[Needle]:
    def doubt(contact: str) -> str:
        return "shared_contact" if contact in person.shared else ""

    needles = [
        *(email_needle(each, doubt(each)) for each in person.emails),
        *(email_needle(each, "unconfirmed_contact") for each in person.noticed),
        *(phone_needle(each, region, doubt(each)) for each in person.phones),
        *(word_needle(each, "name") for each in person.names),
        *(word_needle(each, "id") for each in person.ids),
    ]
    return [each for each in needles if each and not each.pattern.search(REDACTED)]


def email_needle(address: str, doubt: str = "") -> Needle:
    """Matches the whole address only: `ava@x.org` is not in `java@x.org`, `mia.ava@x.org` or `ava@x.org.uk`."""
    folded = fold(address)
    pattern = rf"(?<![a-z0-9][._%+-]?){regex.escape(_ascii_digits(folded))}(?![.-]?[a-z0-9])"
    return Needle("email", doubt, regex.compile(pattern), (folded,))


def phone_needle(phone: str, region: str, doubt: str = "") -> Needle | None:
    """Matches the number with or without its country code and trunk prefix, and never under another country's."""
    country, national = split_phone(phone, region)
    if len(national) < MIN_PHONE_DIGITS:
        return None
    code = rf"(?:\+|00|011)?{_GAP}{country}" if country else rf"(?:\+|00){_GAP}\d{{1,3}}"
    trunk = phonenumbers.ndd_prefix_for_region(phonenumbers.region_code_for_country_code(country), True) or "0"
    start = rf"(?<![\d+]|\+\d{{1,3}}{_GAP}0?{_GAP})(?=[\d+(])"
    pattern = rf"{start}\(?(?:{code}{_GAP})?(?:{trunk}{_GAP})?{_GAP.join(national)}(?!\d)"
    return Needle("phone", doubt, regex.compile(pattern), (national,))


def word_needle(words: str, kind: str) -> Needle | None:
    """Matches whole words: `C-22` is not in `C-2291`. One or two ASCII characters would match nearly everything."""
    folded = fold(words).strip()
    if len(folded) < (3 if folded.isascii() else 2):
        return None
    before, after = (bool(regex.match(_WORD, edge, regex.V1)) for edge in (folded[0], folded[-1]))
    body = r"\s+".join(regex.escape(word) for word in _ascii_digits(folded).split())
    pattern = f"(?<!{_WORD})" * before + body + f"(?!{_WORD})" * after
    return Needle(kind, kind, regex.compile(pattern, regex.V1), tuple(folded.split()))


def find(text: str, needles: list[Needle]) -> list[Match]:
    """Each match, by its place in the text as it is written."""
    folded = _ascii_digits(fold(text))
    if not any(needle.pattern.search(folded) for needle in needles):
        return []
    folded, origins = _folded_with_origins(text)
    matches = (
        Match(origins[found.start()][0], origins[found.end() - 1][1], needle)
        for needle in needles
        for found in needle.pattern.finditer(folded)
    )
    return sorted(matches, key=lambda match: (match.start, -match.end))


def cut(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with each span redacted. Spans may overlap."""
    return "".join(_around(text, sorted(spans)))


def _folded_with_origins(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The folded text, and for each of its characters the span of the text that it came from."""
    if text.isascii():
        return text.lower(), list(pairwise(range(len(text) + 1)))
    pieces = [(piece.span(), _ascii_digits(fold(piece[0]))) for piece in regex.finditer(r"\X", text)]
    return "".join(piece for _, piece in pieces), [span for span, piece in pieces for _ in piece]


def _around(text: str, spans: list[tuple[int, int]]) -> Iterator[str]:
    done = 0
    for start, end in spans:
        if start >= done:
            yield text[done:start] + REDACTED
        done = max(done, end)
    yield text[done:]


def _ascii_digits(text: str) -> str:
    return text if text.isascii() else regex.sub(r"\d", lambda digit: str(int(digit[0])), text)
