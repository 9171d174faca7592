"""Telling an id from an address and a number, and the fingerprints by which a request is found."""

import phonenumbers

from records.models import Workspace
from records.spelling import fold
from retention.models.erasure import RequestSubject

MIN_PHONE_DIGITS = 7


def split_phone(phone: str, region: str) -> tuple[int, str]:
    """The country code, or 0 if it is not known, and the digits that every way of writing the number has."""
    digits = phonenumbers.normalize_digits_only(phone)
    try:
        number = phonenumbers.parse(f"+{digits[2:]}" if digits.startswith("00") else phone, region or None)
    except phonenumbers.NumberParseException:
        return 0, digits.lstrip("0")
    return number.country_code or 0, phonenumbers.national_significant_number(number)


def kind_of(term: str) -> str:
    """What a term looks like. Whatever it is, it may also be an id."""
    if "@" in term[1:-1]:
        return RequestSubject.Kind.EMAIL
    is_number = not any(each.isalpha() for each in term) and sum(map(str.isdecimal, term)) >= MIN_PHONE_DIGITS
    return RequestSubject.Kind.PHONE if is_number else RequestSubject.Kind.ID


def fingerprint_of(workspace: Workspace, kind: str, identifier: str) -> str:
    if kind == RequestSubject.Kind.ID:
        return workspace.customer_fingerprint(identifier)
    is_email = kind == RequestSubject.Kind.EMAIL
    return workspace.fingerprint(
        kind, fold(identifier) if is_email else split_phone(identifier, workspace.phone_region)[1]
    )
