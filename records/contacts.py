"""E-mail addresses and phone numbers, as people paste them."""

from collections.abc import Iterable
from urllib.parse import unquote

import phonenumbers
import regex

from records.errors import Invalid
from records.remembering import remembered
from records.spelling import fold
from records.validation import MAX_NAME_LENGTH

MIN_PHONE_DIGITS = 7
_DIGITS_OF_TWO = 2 * MIN_PHONE_DIGITS
_USUAL_DIGITS, _MOST_DIGITS = 11, 15

_INVISIBLE = regex.compile(r"\p{Cf}")
_OTHER_DIGITS, _DASH, _SPACE = map(regex.compile, (r"[^\D0-9]+", r"[\p{Pd}−]", r"\s"))
_AROUND = ' \t\u00a0,.;:!?،؛。<>"“”«»'
_NAMED = regex.compile(r"""(?:"[^"]*"\s*|[^<>@]*|[^<>\s]+\s*)<([^<>]+)>?""")
_LINK = regex.compile(r"(?i)mailto:([^?]+)(?:\?.*)?")
_ENCLOSED = regex.compile(r"[^@()\[\]]*[(\[](.+)[)\]]|['‘](.+)['’]")
_ADDRESS_LABEL = regex.compile(r"(?i)^(?:e-?mail|from|to):\s*")
_NUMBER_LABEL = regex.compile(r"(?i)^(?:tel|sms|callto|phone|mobile|whatsapp|тел|телефон)(?:\.?:|\.|\s)[\s/]*")
_EXTENSION = r"(?:ext|x|доб)[.= ]*\d+"
_NUMBER = regex.compile(rf"(?i)[^\p{{L}}]+(?:{_EXTENSION})?")
_LAST_WORD_AND_DIGITS = regex.compile(r"(?=\p{L})(?<=\d[^\p{L}]*)\p{L}+[.= ]*\d{1,5}$")
_END_OF_A_LABEL = regex.compile(r"(?<=\p{L})\p{Pd}?(?=\d)")
_EXIT_CODE = regex.compile(r"^\W*?(?:\+|0011|011|810|00)")
_NOT_IN_AN_ADDRESS = r"""\s@,;:<>"()\[\]،؛，；、"""
_ADDRESS_WITHIN = regex.compile(rf"(?![/|])[^{_NOT_IN_AN_ADDRESS}]+@[^{_NOT_IN_AN_ADDRESS}?/|]+")
_DIGIT_GROUPS = rf"\(?(?:[+＋] ?\(?)?\d[\d\p{{Zs}}\p{{Pd}}()./]*\d(?:[ ,;]*(?i:{_EXTENSION})(?! ?\d))?"
_NUMBER_WITHIN = regex.compile(rf"(?<![\w\p{{Pd}}]){_DIGIT_GROUPS}(?!\w)")
# Each of these stands between two numbers, and also after an area code.
_BETWEEN_NUMBERS = tuple(map(regex.compile, (r"\s+/\s+", r"\s+\p{Pd}\s+", r"\s*/\s*")))


def bare_address(pasted: str) -> str:
    """Without the name, `mailto:` and punctuation that came along. Whether it is an address is not checked."""
    text = _ADDRESS_LABEL.sub("", _INVISIBLE.sub("", pasted).strip()).rstrip(_AROUND)
    if wrapped := _NAMED.fullmatch(text) or _ENCLOSED.fullmatch(text):
        text = wrapped[wrapped.lastindex or 1]
    text = text.strip(_AROUND.replace('"', "") if '"@' in text else _AROUND)
    return unquote(link[1]) if (link := _LINK.fullmatch(text)) else text


def bare_number(pasted: str) -> str:
    """Grouped as it was, but in ASCII digits and dashes, and without `tel:` or invisible marks."""
    text = _INVISIBLE.sub("", pasted).strip(_AROUND)
    if label := _NUMBER_LABEL.match(text):
        text = unquote(text[label.end() :])
    text = _OTHER_DIGITS.sub(lambda digits: phonenumbers.normalize_digits_only(digits[0]), text)
    return _DASH.sub("-", _SPACE.sub(" ", text)).replace("＋", "+")


def is_address(pasted: str) -> bool:
    return "@" in bare_address(pasted)[1:-1]


def is_number(pasted: str, fewest_digits: int = MIN_PHONE_DIGITS) -> bool:
    number = bare_number(pasted)
    return bool(_NUMBER.fullmatch(number)) and sum(map(str.isdecimal, number)) >= fewest_digits


def bare_contact(pasted: str) -> str:
    """Anything but an address or a number stays as it is."""
    return bare_address(pasted) if is_address(pasted) else bare_number(pasted) if is_number(pasted) else pasted


def without_tag(address: str) -> str:
    return regex.sub(r"(?<=.)\+[^@]*(?=@)", "", address)


def contacts_within(pasted: str) -> list[str]:
    """The addresses and numbers in a signature, a row of a spreadsheet or a link. It may guess, so it only suggests."""
    addresses, numbers, _ = _taken_apart(pasted)
    return addresses + [each for number in numbers for each in _likeliest_numbers(number)]


def split_entries(field: str, entries: Iterable[str]) -> list[str]:
    """Splits each entry that has several contacts, and refuses one that cannot be split without a guess.

    Taken as one, an erasure would find none of them.
    """
    return list(dict.fromkeys(each for entry in entries for each in _split(field, entry)))


def split_stored(entries: Iterable[str]) -> list[str]:
    """The first release stored entries as they came. An unclear one counts both whole and as its likeliest parts."""
    found = []
    for entry in entries:
        is_plain = entry.count("@") < 2 and sum(map(str.isdecimal, entry)) < _DIGITS_OF_TWO
        try:
            found += [entry] if is_plain else _split("", entry)
        except Invalid:
            found += [entry, *contacts_within(entry if "@" in entry else _END_OF_A_LABEL.sub(" ", entry))]
    return found


def _split(field: str, entry: str) -> list[str]:
    addresses, numbers, rest = _taken_apart(entry)
    parts = list(dict.fromkeys(addresses + numbers))
    if len(parts) > 1 and "@" in rest:
        raise Invalid.at(field, f"{entry!r} has a part that is not an e-mail address. Give each by itself.")
    if len(parts) > 1 and any(map(str.isdecimal, rest)):
        raise Invalid.at(field, f"{entry!r} has digits that belong to no address or number. Give each by itself.")
    parts = parts if len(parts) > 1 else [entry]
    for part in parts:
        if addresses and "@" in part and not _ADDRESS_WITHIN.fullmatch(bare_address(part)):
            raise Invalid.at(field, f"{part!r} is not an e-mail address.")
        if numbers and "@" not in part and not _fits_one_number(part):
            advice = "Put a comma between two numbers, and a + before a country code."
            raise Invalid.at(field, f"{part!r} is too long for one number. {advice}")
    return parts


def _taken_apart(pasted: str) -> tuple[list[str], list[str], str]:
    """The addresses, the numbers, and what is left of the text. Numbers with only a space between stay together."""
    text = _INVISIBLE.sub("", pasted)
    addresses = [bare_address(each) for each in _ADDRESS_WITHIN.findall(text)]
    text = _ADDRESS_WITHIN.sub(",", text)
    numbers = [each for run in filter(is_number, _NUMBER_WITHIN.findall(text)) for each in _numbers_in(run)]
    return addresses, numbers, _NUMBER_WITHIN.sub(lambda run: "" if is_number(run[0]) else run[0], text)


def _numbers_in(run: str) -> list[str]:
    if not _fits_one_number(run):
        for between in _BETWEEN_NUMBERS:
            parts = between.split(run)
            if all(is_number(each) and _fits_one_number(each) for each in parts):
                return parts
    return [run]


def _fits_one_number(pasted: str) -> bool:
    """Where there are digits enough for two, it takes a country whose numbers are so long, or no gap between them."""
    number = _LAST_WORD_AND_DIGITS.sub("", bare_number(pasted))
    if len(phonenumbers.normalize_digits_only(number).lstrip("0")) < _DIGITS_OF_TWO:
        return True
    if parsed := _parsed(_EXIT_CODE.sub("+", number), ""):
        return phonenumbers.is_possible_number(parsed)
    return number.isdecimal() and len(number) <= _MOST_DIGITS


def _likeliest_numbers(run: str) -> list[str]:
    """Cuts after a valid number with a country code, or else at the gap that gives parts of the most even length."""
    found = []
    while len(run) <= MAX_NAME_LENGTH and not _fits_one_number(run):  # a search term may be of any length
        digits = [each.end() for each in regex.finditer(r"\d", run)]
        even = len(digits) / max(2, round(len(digits) / _USUAL_DIGITS))
        cuts = [
            (not _is_valid(run[:end]), abs(count - even), end)
            for count, end in enumerate(digits[:-1][:_MOST_DIGITS], 1)
            if count >= MIN_PHONE_DIGITS and not run[end].isdecimal()
        ]
        if not cuts:
            break
        end = min(cuts)[-1]
        found.append(run[:end])
        run = run[end:].lstrip(" /-.)")
    return list(filter(is_number, [*found, run]))


def _is_valid(international: str) -> bool:
    parsed = _parsed(international, "")
    return bool(parsed and phonenumbers.is_valid_number(parsed))


def same_address(one: str, other: str) -> bool:
    return fold(bare_address(one)) == fold(bare_address(other))


@remembered
def split_phone(phone: str, region: str) -> tuple[int, str]:
    """The country code, or 0 if it is not known, and the digits that every way of writing the number has."""
    if number := _parsed(phone, region):
        return number.country_code or 0, phonenumbers.national_significant_number(number)
    without_extension = _LAST_WORD_AND_DIGITS.sub("", bare_number(phone))
    return 0, phonenumbers.normalize_digits_only(without_extension).lstrip("0")


def same_number(one: str, other: str, region: str) -> bool:
    """A number without a country code is of the workspace's region if it can be, and else of the other's country."""
    countries = {country for each in (one, other) if (country := _country(each, region))}
    if len(countries) == 1:
        region = phonenumbers.region_code_for_country_code(*countries)
    if countries:
        return split_phone(one, region) == split_phone(other, region)
    shorter, longer = sorted((split_phone(each, "")[1] for each in (one, other)), key=len)
    pairs = ((f"+{shorter}", longer), (f"+{longer}", shorter))
    lacks_a_plus = any(_country(abroad, "") and same_number(abroad, at_home, "") for abroad, at_home in pairs)
    return lacks_a_plus or (longer.endswith(shorter) and len(shorter) >= min(MIN_PHONE_DIGITS, len(longer)))


def _country(phone: str, region: str) -> int | None:
    if number := _parsed(phone, ""):
        return number.country_code
    number = _parsed(phone, region)
    return number.country_code if number and phonenumbers.is_valid_number(number) else None


def _parsed(phone: str, region: str) -> phonenumbers.PhoneNumber | None:
    phone = bare_number(phone)
    digits = phonenumbers.normalize_digits_only(phone)
    try:
        return phonenumbers.parse(f"+{digits[2:]}" if digits.startswith("00") else phone, region or None)
    except phonenumbers.NumberParseException:
        return None
