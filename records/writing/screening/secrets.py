"""What is never stored: card numbers, keys in a known format, and secrets that a text states."""

import re
from collections.abc import Iterable

from stdnum import luhn

from records.remembering import remembered
from records.writing.screening.context import OTHER, Context
from records.writing.screening.text import any_of, as_one, visible

_KNOWN_FORMAT = any_of(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY",
    r"(?<![A-Za-z0-9_-])(?:"
    r"ma[kt]_[0-9a-f]{48}|(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}|glpat-[\w-]{20}|npm_[A-Za-z0-9]{36}|hf_[A-Za-z]{34}"
    r"|sk-(?:ant|proj|svcacct)-[\w-]{32}|sk-[A-Za-z0-9]{32}|[sr]k_(?:live|test)_[A-Za-z0-9]{16}|whsec_[\w+/]{24}"
    r"|xox[abprs]-\d{6}[\w-]{10}|AIza[\w-]{35}|SG\.[\w-]{22}\.[\w-]{43}"
    r"|eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{16})",
    r"://[^\s/:@]{0,100}:[^\s/@*<{$]{3,100}@\w",
    r"(?i:authorization: {0,3}(?:bearer|basic) )[\w+/.=-]{20}",
)

# Printed in a card's usual groups, or not grouped; and not a piece of a longer number, an id or a decimal.
_CARD_SHAPE = re.compile(
    r"(?<![0-9A-Za-z+])(?<![0-9A-Za-z][-_/])(?<!\d\.)"
    r"(?:\d{13,19}|(?<!\d\d )\d{4}(?P<gap>[ \t]{1,3}| ?[./–—-] ?)"
    r"(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}(?P<more>(?P=gap)\d{3}\b)?|\d{6}(?P=gap)\d{4,5})(?!(?P=gap)\d{4}(?P=gap)\d))"
    r"(?![0-9A-Za-z]|[-_][0-9A-Za-z]|\.\d)"
)
_CARD_ISSUER = any_of(
    r"(?:4\d{3}|5[0-8]\d\d|2[2-7]\d\d|35[2-8]\d|6[0-7]\d\d|8600|9762|9792|9860)\d{12}",
    r"(?:4\d|62)\d{17}",
    r"3[47]\d{13}",
    r"3(?:0[0-5]|[68]\d)\d{11}",
)

# Digits that are no part of a date, a time, an amount or a longer number.
_CODE = re.compile(
    r"(?<![\w+$€£#*])(?<!\d[-./:, ])(?<![A-Za-z]{2}-)"
    r"(?:\d{3,12}|\d{3}[ -]\d{3}|\d\d(?:[ -]\d\d){1,2}(?!-)|\d(?:[ -]\d){2,7})"
    r"(?!\w|[-./:]\d|,\d{3}|-\w| \d{3}| ?[%$€£₽])"
)
_CODE_LENGTHS = {
    "pin": range(4, 9),
    "security_code": range(3, 5),
    "one_time_code": range(4, 9),
    "password": range(4, 13),
}
_YEAR = re.compile(r"(?:19|20)\d\d")
_QUOTES = "\"'`«»“”„‘’"
_RUN = re.compile(rf"[^\s{_QUOTES}:=,;،؛()\[\]{{}}]{{6,}}")
_NO_PASSWORD = any_of(
    r"[^@]{1,64}@[\w.-]{1,64}\.[a-z]{2,10}|//.*|www\..*",
    r"\d{1,4}(?:[.,-]\d{1,4}){0,2}-?[^\W\dA-Z]{1,20}(?:-\w{1,20})?",  # 12-character, 30minutes, 8-stellig
    r"[^\W\d]{1,3}-?\d{1,4}[-./]\d\d[-./]\d{1,4}|\d{4}-\d\d-\d\dT\d\d|1Password",
)
_WORD_LIKE = re.compile(r"[A-Z]{1,4}-?\d+|[^\W\d]+-\d{1,2}")  # as an error's or a ticket's number is


def find_secret(texts: Iterable[str], identifiers: Iterable[str] = ()) -> str | None:
    """`card_number` or `credential`. An identifier is not prose, so only a key in a known format counts there."""
    if secret := _secret_in(as_one(texts)):
        return secret
    return "credential" if _KNOWN_FORMAT.search(visible(as_one(identifiers))) else None


@remembered
def _secret_in(text: str) -> str | None:
    context = Context(text)
    if any(_is_card(match, context) for match in _CARD_SHAPE.finditer(context.text)):
        return "card_number"
    is_stated = context.has(*_CODE_LENGTHS) and (_states_a_code(context) or _states_a_password(context))
    return "credential" if is_stated or _KNOWN_FORMAT.search(context.text) else None


def _is_card(match: re.Match[str], context: Context) -> bool:
    """One number in ten passes the check digit by chance, so a number that is named as something else is believed."""
    digits = re.sub(r"\D", "", match[0])
    valid = [each for each in {digits, digits[:16] if match["more"] else digits} if luhn.is_valid(each)]
    if not valid:
        return False
    start, end = match.span()
    name = context.name_of(start, end, ("card", *OTHER))
    has_issuer = any(map(_CARD_ISSUER.fullmatch, valid))
    if name and name.list == "card":
        return has_issuer or (len(digits) >= 16 and digits[0] not in "01" and context.is_next_to(name, start))
    if context.is_followed_by(end, "card_detail", "security_code") or context.word_before(start, "pays_with"):
        return has_issuer
    return has_issuer and not name and not context.is_followed_by(end, "other_number")


def _states_a_code(context: Context) -> bool:
    for match in _CODE.finditer(context.text):
        start, end = match.span()
        name = context.name_of(start, end, (*_CODE_LENGTHS, *OTHER))
        length = len(re.sub(r"\D", "", match[0]))
        if not name or length not in _CODE_LENGTHS.get(name.list, ()) or context.word_after(end, "unit"):
            continue
        if name.list == "pin" and length == 6 and context.has("postal") and not context.has("card"):
            continue  # in India, a postcode
        is_loose = name.list != "password" or length >= 6
        is_loose = is_loose and not _YEAR.fullmatch(match[0]) and context.may_be_stated(name, start)
        if is_loose or context.is_stated(name, start, end):
            return True
    return False


def _states_a_password(context: Context) -> bool:
    """Only one that looks like a password: "my password is expired" states none."""
    text = context.text
    for match in _RUN.finditer(text) if context.has("password", "one_time_code") else ():
        word, start = match[0].rstrip(".!?؟"), match.start()
        end = start + len(word)
        if not 6 <= len(word) <= 100 or not any(map(str.isalpha, word)) or _NO_PASSWORD.fullmatch(word):
            continue
        has_digit = any(map(str.isdigit, word))
        is_quoted = start > 0 and text[start - 1] in _QUOTES and text[match.end() : match.end() + 1] in [*_QUOTES]
        is_odd = bool(re.search(r"[!@#$%^&*]\w|\w[#$%*]", word) or re.fullmatch(r"(?:[A-Z][a-z]{2,}){3,}", word))
        if not (has_digit or is_odd or is_quoted):
            continue
        name = context.name_of(start, end, ("password", "one_time_code", *OTHER))
        if not name or name.list in OTHER or start <= name.start < end:
            continue
        if name.list == "one_time_code":
            is_secret = has_digit and word.isalnum() and len(word) <= 8 and context.is_stated(name, start, end)
        elif not (has_digit or is_odd):
            is_secret = context.is_stated(name, start, end) and context.is_plain_statement(name, start)
        else:
            is_loose = not _WORD_LIKE.fullmatch(word) and not context.starts_a(start, "other_number")
            is_secret = context.is_stated(name, start, end) or (is_loose and context.may_be_stated(name, start))
        if is_secret:
            return True
    return False
