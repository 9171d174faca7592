"""Guesses which kinds of sensitive data a text holds: numbers by their check digits or names, the rest by words."""

import re
from collections.abc import Callable, Iterable

from stdnum import iban
from stdnum.es import dni, nie
from stdnum.fr import nir
from stdnum.iso7064 import mod_97_10
from stdnum.it import codicefiscale
from stdnum.us import ssn

from records.remembering import remembered
from records.vocabulary import Sensitive
from records.writing.screening.context import OTHER, Context
from records.writing.screening.text import as_one

_KINDS = Sensitive.values
# A UUID or a hash spells "deaf" or "aba" now and then.
_RANDOM_ID = re.compile(r"(?<![0-9a-z])(?!\d{32})[0-9a-f]{8}(?:(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,})", re.I)
_IBAN = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2} ?\d\d(?:[ -]?[A-Za-z0-9]){11,30}")
_IRANIAN_IBAN = re.compile(r"IR\d{24}")  # not in the registry that the library has
_GROUP = re.compile(r"[A-Za-z0-9]+")
_NUMBER = re.compile(r"\d(?:[ ./-]?[A-Z]{0,2}[ -]?\d){5,33}")
_DATE = re.compile(r"\d\d?[./-]\d\d?[./-]\d{4}|\d{4}[./-]\d\d?[./-]\d\d?|\d\d[./]\d\d[./]\d\d|\d{4}-\d{4}|\d\d/\d{4}")
# The ids whose form is their own. A plain run of digits counts only where the text names it.
_ID_FORMS: dict[str, Callable[[str], bool]] = {
    r"\d{3}-\d\d-\d{4}": ssn.is_valid,
    r"\d\d\.?\d{3}\.?\d{3}-?[A-Z]": lambda number: dni.is_valid(number.replace(".", "")),
    r"[XYZ]-?\d{7}-?[A-Z]": nie.is_valid,
    r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d": nir.is_valid,
    r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]": codicefiscale.is_valid,
}
_ID = re.compile(rf"(?<![\w-])(?:{'|'.join(f'({form})' for form in _ID_FORMS)})(?![\w-])")


def guess_kinds(texts: Iterable[str]) -> frozenset[str]:
    return _kinds_in(as_one(texts))


@remembered
def _kinds_in(text: str) -> frozenset[str]:
    context = Context(_RANDOM_ID.sub(" ", text))
    kinds = context.lists.intersection(_KINDS)
    if any(_is_iban(match[0]) for match in _IBAN.finditer(context.text)):
        kinds.add(Sensitive.BANK_ACCOUNT.value)
    if any(_is_national_id(match, context) for match in _ID.finditer(context.text)):
        kinds.add(Sensitive.NATIONAL_ID.value)
    if context.has("id_number", "bank_number", "account"):
        kinds.update(filter(None, (_named_kind(match, context) for match in _NUMBER.finditer(context.text))))
    return frozenset(kinds)


def _is_iban(run: str) -> bool:
    """The run may go on into the next words, so each of its groups is tried as the last."""
    if sum(map(str.isdigit, run)) < 8:
        return False
    number = ""
    for group in _GROUP.findall(run.upper()):
        number += group
        is_checked = len(number) >= 15 and mod_97_10.is_valid(number[4:] + number[:4])
        if is_checked and (_IRANIAN_IBAN.fullmatch(number) or iban.is_valid(number, check_country=False)):
            return True
    return False


def _is_national_id(match: re.Match[str], context: Context) -> bool:
    is_valid = next(check for check, form in zip(_ID_FORMS.values(), match.groups(), strict=True) if form)
    name = context.name_of(*match.span(), OTHER)
    return is_valid(match[0]) and (not name or name.list == "id_number")


def _named_kind(match: re.Match[str], context: Context) -> str | None:
    start, end = match.span()
    name = context.name_of(start, end, ("card", *OTHER))
    if not name or _DATE.fullmatch(match[0]) or context.word_after(end, "unit"):
        return None
    if name.list == "id_number":
        return Sensitive.NATIONAL_ID.value
    digits = sum(map(str.isdigit, match[0]))
    # A shop's customers have accounts too.
    is_at_a_bank = name.list == "account" and digits >= 8 and (digits >= 20 or context.has("banking"))
    return Sensitive.BANK_ACCOUNT.value if is_at_a_bank or name.list == "bank_number" else None
