"""E-mail addresses and phone numbers, as people paste them."""

from urllib.parse import unquote

import phonenumbers
import regex

from records.remembering import remembered
from records.spelling import fold

MIN_PHONE_DIGITS = 7

_INVISIBLE = regex.compile(r"\p{Cf}")
_OTHER_DIGITS, _DASH, _SPACE = map(regex.compile, (r"[^\D0-9]+", r"[\p{Pd}−]", r"\s"))
_AROUND = ' \t\u00a0,.;:!?،؛。<>"“”«»'
_NAMED = regex.compile(r"""(?:"[^"]*"\s*|[^<>@]*|[^<>\s]+\s*)<([^<>]+)>?""")
_LINK = regex.compile(r"(?i)mailto:([^?]+)(?:\?.*)?")
_ENCLOSED = regex.compile(r"[^@()\[\]]*[(\[](.+)[)\]]|['‘](.+)['’]")
_ADDRESS_LABEL = regex.compile(r"(?i)^(?:e-?mail|from|to):\s*")
_NUMBER_LABEL = regex.compile(r"(?i)^(?:tel|sms|callto|phone|mobile|whatsapp|тел|телефон)(?:\.?:|\.|\s)[\s/]*")
_NUMBER = regex.compile(r"(?i)[^\p{L}]+(?:(?:ext|x|доб)[.= ]*\d+)?")
_ADDRESS_WITHIN = regex.compile(r"""[^\s@,;:<>"()\[\]،؛]+@[^\s@,;:<>"()\[\]?،؛]+""")
_NUMBER_WITHIN = regex.compile(r"(?<![\w\p{Pd}])\(?[+＋]?\d[\d\p{Zs}\p{Pd}().]*\d(?!\w)")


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
    """The addresses and numbers in a signature, a row of a spreadsheet or a link."""
    text = _INVISIBLE.sub("", pasted)
    addresses = [bare_address(each) for each in _ADDRESS_WITHIN.findall(text)]
    return addresses + list(filter(is_number, _NUMBER_WITHIN.findall(_ADDRESS_WITHIN.sub(",", text))))


def one_a_line(lines: list[str]) -> list[str]:
    """Splits each line that has several. As one entry, an erasure would find none of them."""
    split = (parts if len(parts := contacts_within(line)) > 1 else [line] for line in lines)
    return list(dict.fromkeys(each for parts in split for each in parts))


def same_address(one: str, other: str) -> bool:
    return fold(bare_address(one)) == fold(bare_address(other))


@remembered
def split_phone(phone: str, region: str) -> tuple[int, str]:
    """The country code, or 0 if it is not known, and the digits that every way of writing the number has."""
    if number := _parsed(phone, region):
        return number.country_code or 0, phonenumbers.national_significant_number(number)
    without_extension = regex.sub(r"(?<=\d[^\p{L}]*)\p{L}+[.= ]*\d{1,5}$", "", bare_number(phone))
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
