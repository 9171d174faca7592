"""Which customers other records may still name. An erasure needs their details to find those mentions.

One pass over the index serves all the customers, so the test is rough, and errs towards keeping.
"""

from collections.abc import Iterator
from uuid import UUID

import regex
from django.db.models import QuerySet
from phonenumbers import normalize_digits_only

from records.contacts import without_tag
from records.models import Customer, IndexEntry, Record, Transcript, Workspace
from records.spelling import fold, spelling_key
from records.validation import strings_in

STEM = 5  # letters that a name keeps in its other cases
PHONE_END = 7  # digits that every way of writing a number has
_WORDS = regex.compile(r"[\p{L}\p{M}]+|\d+")


def still_named(workspace: Workspace, customers: QuerySet[Customer]) -> set[UUID]:
    """An account counts as named if one of its merged ids is."""
    rows = [*customers, *Customer.objects.filter(merged_into__in=customers.filter(has_former_ids=True))]
    described = [each for each in rows if each.name or each.aliases or _emails(each) or _phones(each)]
    if not described:
        return set()
    wanted = {_end_of(phone) for each in described for phone in _phones(each)}
    words: set[str] = set()
    numbers: set[str] = set()
    for text, digits in _texts(workspace):
        words.update(_WORDS.findall(text))
        numbers |= wanted.intersection(digits[at : at + PHONE_END] for at in range(len(digits)))
    stems = {_stem(word) for word in words if not word.isdigit()}
    unspaced = " ".join(word for word in words if not word.isascii())  # Chinese, say, has names inside its words

    def has_name(name: str) -> bool:
        parts = _WORDS.findall(fold(name))
        last = parts[-1] if parts else ""
        return bool(last) and (last in words or _stem(last) in stems or (not last.isascii() and last in unspaced))

    return {
        each.merged_into_id or each.id
        for each in described
        if any(map(has_name, (each.name, *each.aliases)))
        or any(words.issuperset(_WORDS.findall(fold(address))) for address in _emails(each))
        or any(_end_of(phone) in numbers for phone in _phones(each))
    }


def _emails(customer: Customer) -> list[str]:
    return [without_tag(each) for each in (*customer.all_emails, customer.external_id) if "@" in each]


def _phones(customer: Customer) -> list[str]:
    return [*customer.all_phones, *([customer.external_id] if customer.external_id.startswith("+") else [])]


def _texts(workspace: Workspace) -> Iterator[tuple[str, str]]:
    """Each text, folded, with its digits."""
    yield from IndexEntry.objects.filter(record__workspace=workspace).values_list("folded", "digits").iterator()
    purposes = Record.objects.filter(workspace=workspace).order_by().values_list("purpose", flat=True).distinct()
    yield from ((fold(each), normalize_digits_only(each)) for each in purposes)  # which the index leaves out
    for messages in Transcript.objects.filter(workspace=workspace).values_list("messages", flat=True).iterator():
        yield from ((fold(text), normalize_digits_only(text)) for text in strings_in(messages))


def _stem(word: str) -> str:
    return spelling_key(word)[:STEM]


def _end_of(phone: str) -> str:
    return normalize_digits_only(phone)[-PHONE_END:]
