"""Where a text has a person's address, number or id, however it is written."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import phonenumbers
import regex

from records.contacts import MIN_PHONE_DIGITS, split_phone, without_tag
from retention.erasure.readings import Reading, plain, readings

REDACTED = "[redacted]"

EMAIL_ADDRESS = regex.compile(
    r"(?<![a-z0-9._%+-])[a-z0-9._%+-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,8}", regex.I
)

# A letter or digit that continues a word. Scripts that run words or particles together have no such edge.
_UNSPACED = "".join(rf"\p{{{name}}}" for name in ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer"))
_WORD = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_GAP = r"[\s().\-/_+\u00b7\u2010-\u2015\u2212]{0,3}"
_NOT_A_DIGIT = regex.compile(r"[^0-9]+")
_LEADS_A_NUMBER = regex.compile(r"(?<=[a-z]|[0-9]\)?[ ./_-]?\(?)")
_ENDS_A_NUMBER = regex.compile(r"[a-z]|[ ./_-][0-9]|-[a-z]")
_DECIMAL = regex.compile(r"[0-9]+\.[0-9]+")
_AS_PROSE = regex.compile(r"[a-z]+ at [\w.-]+", regex.I)  # more info at shop.example
_HONORIFIC = r"(?=\s?(?:さん|さま|様|氏|殿|先生|女士|小姐|太太|님|씨))"
_UUID = regex.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
# Where a word stands as an id: after a word that says so, as a whole value or cell, or as part of a path or a key.
_CALLED_AN_ID = r"(?<=(?<![a-z])(?:customer|client|account|user|member|id|ref)[\s:=#\"'_-]{{1,4}}){0}{1}"
_AS_AN_ID = _CALLED_AN_ID + r"|(?<=^|[/=#@\"]|\w:){0}(?=$|[/:&\"?]|(?<=[=#@]{0})\W)"
_ID_GAP = r"[\s.#/_\-\u2010-\u2015\u2212]{0,2}"
_NUMBERED_ID = regex.compile(rf"((?:\p{{L}}++{_ID_GAP}){{0,3}})0*([1-9][0-9]{{2,}})", regex.V1)
OTHER_FORM = "other_form"


@dataclass(frozen=True)
class Identifiers:
    """What a person is known by."""

    ids: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()
    phones: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()  # those of `emails` and `phones` that another customer has too
    noticed: tuple[str, ...] = ()  # addresses that occur in their records, and may be someone else's
    ordinary: tuple[str, ...] = ()  # those of `ids` that many other records use as a word or a number

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "Identifiers":
        return cls(**{name: tuple(values) for name, values in stored.items()})

    def dump(self) -> dict[str, list[str]]:
        return {name: list(values) for name, values in asdict(self).items() if values}

    def own(self, contacts: Iterable[str]) -> tuple[str, ...]:
        return tuple(each for each in contacts if each not in self.shared)


@dataclass(frozen=True)
class Needle:
    kind: str  # email, phone, name or id
    doubt: str  # why a match needs an operator's tick; empty if it does not
    source: str = ""  # a pattern for the folded text
    clues: tuple[str, ...] = ()  # what any match contains, once folded; for a phone number, its digits
    spellings: tuple[str, ...] = ()  # if there are any, a match is written as one of them

    @cached_property
    def pattern(self) -> regex.Pattern:
        """Compiled only once a text has its clues: a request may have two thousand needles."""
        return regex.compile(self.source, regex.V1)


class Match(NamedTuple):
    start: int
    end: int
    needle: Needle


def needles_for(person: Identifiers, region: str) -> list[Needle]:
    def doubt(contact: str) -> str:
        return "shared_contact" if contact in shared else ""

    shared = set(person.shared)
    needles = [
        *(email_needle(each, doubt(each)) for each in person.emails),
        *(email_needle(each, "longer_address", whole=False) for each in person.emails),
        *(email_needle(other, "other_spelling") for each in person.emails for other in _other_spellings(each)),
        *(email_needle(each, "unconfirmed_contact") for each in person.noticed),
        *(phone_needle(each, region, doubt(each)) for each in person.phones),
        *(name_needle(each) for each in person.names),
        *(surname_needle(each) for each in person.names),
        *(needle for each in person.ids for needle in id_needles(each, is_ordinary=each in person.ordinary)),
        *(other_form_needle(each) for each in person.ids if each not in person.ordinary),
    ]
    return [each for each in needles if each]


def email_needle(address: str, doubt: str = "", *, whole: bool = True) -> Needle:
    """Matches it with any `+tag`. As a whole, `ava@x.org` is not in `mia.ava@x.org` or `ava@x.org.uk`.

    It is never in `java@x.org`.
    """
    local, _, domain = plain(address).rpartition("@")
    body = rf"{regex.escape(local)}(?:\+[\w.=+-]{{0,64}})?{'@' if whole else '[@=]'}{regex.escape(domain)}"
    before, after = r"(?<![\p{Latin}0-9][._%+'’&\-]{0,2})", r"(?![.\-]?[\p{Latin}0-9])"
    if not whole:  # a mailing list's return address has = for the @
        before, after = "(?<![a-z0-9])", "(?![a-z0-9])"
    return Needle("email", doubt, before + body + after, (local, domain))


def _other_spellings(address: str) -> list[str]:
    """The same mailbox without its tag, with a typeset apostrophe, or with its domain in or out of Punycode."""
    address = plain(address)
    local, _, domain = without_tag(address).rpartition("@")
    domains = {domain}
    with suppress(UnicodeError):
        domains |= {domain.encode("idna").decode(), domain.encode("idna").decode("idna")}
    return sorted({f"{start}@{end}" for start in (local, local.replace("'", "’")) for end in domains} - {address})


def phone_needle(phone: str, region: str, doubt: str = "") -> Needle | None:
    """Matches the number with or without its country code and trunk prefix, and never under another country's."""
    country, national = split_phone(phone, region)
    if len(national) < MIN_PHONE_DIGITS:
        return None
    code = rf"(?:\+|00|011)?{_GAP}{country}" if country else rf"(?:\+|00){_GAP}\d{{1,3}}"
    trunk = phonenumbers.ndd_prefix_for_region(phonenumbers.region_code_for_country_code(country), True) or "0"
    start = rf"(?<![\d+]|\+\d{{1,3}}{_GAP}0?{_GAP})(?=[\d+(])"
    opening = r"(?:\((?=[\d+ ]{1,8}\)))?(?=[\d+])"
    pattern = rf"{start}{opening}(?:{code}{_GAP})?(?:{trunk}{_GAP})?{_GAP.join(national)}(?!\d)"
    return Needle("phone", doubt, pattern, (national,))


def word_needle(words: str, kind: str, spellings: tuple[str, ...] = ()) -> Needle | None:
    """Matches whole words: `C-22` is not in `C-2291`. One or two ASCII characters would match nearly everything."""
    folded = plain(words).strip()
    if len(folded) < (3 if folded.isascii() else 2):
        return None
    before, after = (bool(regex.match(_WORD, edge, regex.V1)) for edge in (folded[0], folded[-1]))
    if _UUID.fullmatch(folded):
        clues = regex.findall(r"(.{8})-?(.{4})-?(.{4})-?(.{4})-?(.{12})", folded)[0]
        body = "-?".join(clues)
    elif regex.fullmatch(rf"[{_UNSPACED}\s]+", folded):
        clues = tuple("".join(folded.split()))
        body = r"[\s・]?".join(clues)
    else:
        clues = tuple(folded.split())
        body = r"\s+".join(map(regex.escape, clues))
    return Needle(kind, kind, f"(?<!{_WORD})" * before + body + f"(?!{_WORD})" * after, clues, spellings)


def name_needle(name: str) -> Needle | None:
    """The name as it is on file. `names` finds its other forms."""
    return word_needle(name, "name", (name, name.title(), name.upper()) if may_be_ordinary(name) else ())


def surname_needle(name: str) -> Needle | None:
    """In Chinese, Japanese and Korean the surname comes first, and its title after it."""
    if not regex.fullmatch(r"[\p{Han}\p{Hangul}]+ ?\w+", folded := plain(name)):
        return None
    surname = folded.split()[0] if " " in folded else folded[: 1 + (len(folded) > 3)]
    return Needle("name", "part_of_name", surname + _HONORIFIC, (surname,))


def may_be_ordinary(word: str) -> bool:
    """Whether it could as well be a word of the language, or an amount."""
    return (word.isalpha() and word.lower() != word.upper() and len(word) <= 10) or (word.isdigit() and len(word) <= 5)


def id_needles(external_id: str, *, is_ordinary: bool = False) -> list[Needle]:
    """`BIG` is not in "a big box". An id that many records use as a word counts only where it stands as an id."""
    anywhere = word_needle(external_id, "id")
    if anywhere is None or not may_be_ordinary(external_id):
        return [anywhere] if anywhere else []
    as_an_id = replace(anywhere, source=_AS_AN_ID.format(regex.escape(anywhere.clues[0]), f"(?!{_WORD})"))
    spellings = (external_id, external_id.title()) if external_id.islower() else (external_id,)
    return [as_an_id] if is_ordinary else [as_an_id, replace(anywhere, spellings=spellings)]


def other_form_needle(external_id: str) -> Needle | None:
    """For an id that ends in a number: `K55120`, `k 055120` or "customer 55120" for `K-55120`; `K55120` for `55120`.

    Only letters may adjoin the number, and no more digits beyond those, which keeps hashes out.
    """
    if not (parts := _NUMBERED_ID.fullmatch(plain(external_id).strip())):
        return None
    words, number = regex.findall(r"\p{L}+", parts[1]), parts[2]
    if len("".join(words) + number) < 4:
        return None
    digits, end = f"0*{number}", rf"(?=\p{{L}}*+(?!{_WORD}))"
    if not words:
        return Needle("id", OTHER_FORM, rf"(?<![0-9])(?={digits})(?<=(?<!{_WORD})\p{{L}}*){digits}{end}", (number,))
    whole = rf"(?<!{_WORD}){_ID_GAP.join([*words, digits])}{end}"
    if len(words) > 1 or len(number) < 4:
        return Needle("id", OTHER_FORM, whole, (*words, number))
    return Needle("id", OTHER_FORM, f"{whole}|{_CALLED_AN_ID.format(digits, end)}", (number,))


def find(text: str, needles: list[Needle]) -> list[Match]:
    """Each match, by its place in the text as it is written."""
    return outermost(text, (match for reading in readings(text) for match in find_in(reading, text, needles)))


def find_in(reading: Reading, text: str, needles: list[Needle]) -> Iterator[Match]:
    folded = reading.folded
    words, digits = folded.text, _NOT_A_DIGIT.sub("", folded.text)
    for needle in needles:
        if needle.clues[0] not in (digits if needle.kind == "phone" else words):
            continue
        if needle.clues[-1] not in words and needle.kind != "phone":
            continue
        for found in needle.pattern.finditer(words):
            start, end = folded.origin(*found.span())
            if not needle.spellings or text[start:end] in needle.spellings:
                doubt = "encoded" if reading.is_guess else needle.doubt or _doubt_here(needle, found, text[start:end])
                yield Match(start, end, needle if doubt == needle.doubt else replace(needle, doubt=doubt))


def _doubt_here(needle: Needle, found: regex.Match, written: str) -> str:
    """Why their own contact may be something else in this place: `555-0142` is in `(212) 555-0142`."""
    if needle.kind == "email":
        return "other_spelling" if _AS_PROSE.fullmatch(written) else ""
    if found[0].lstrip("(").startswith("+"):
        return ""
    goes_on = _LEADS_A_NUMBER.match(found.string, found.start()) or _ENDS_A_NUMBER.match(found.string, found.end())
    return "longer_number" if goes_on or _DECIMAL.fullmatch(found[0]) else ""


def outermost(text: str, matches: Iterable[Match]) -> list[Match]:
    """Without those that another covers, unless they are surer than it, and those inside an earlier redaction."""
    kept = []
    reach = sure_reach = 0
    for match in sorted(matches, key=lambda each: (each.start, -each.end, bool(each.needle.doubt))):
        is_a_marker = REDACTED in text[max(match.end - len(REDACTED), 0) : match.start + len(REDACTED)]
        if not is_a_marker and match.end > (reach if match.needle.doubt else sure_reach):
            kept.append(match)
            reach = max(reach, match.end)
            sure_reach = sure_reach if match.needle.doubt else match.end
    return kept


def cut(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with each span redacted. Spans may overlap."""
    return "".join(_around(text, sorted(spans)))


def _around(text: str, spans: list[tuple[int, int]]) -> Iterator[str]:
    done = 0
    for start, end in spans:
        if start >= done:
            yield text[done:start] + REDACTED
        done = max(done, end)
    yield text[done:]
