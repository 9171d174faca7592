"""From what a person wrote in with to their customer ids, and from those to all that they are known by."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.db.models import Count, Q, QuerySet
from rapidfuzz import fuzz, process, utils

from records.models import Customer, Record, Workspace
from records.spelling import fold, spelling_key
from retention.erasure.matching import EMAIL_ADDRESS, Identifiers, Needle, email_needle, find, phone_needle, word_needle
from retention.erasure.mentions import RECORDS, holding
from retention.models.erasure import RequestSubject
from retention.requests.identifiers import kind_of

MAX_CANDIDATES = 50
MAX_RECORDS_READ = 2000
MAX_NOTICED = 3


@dataclass
class Candidate:
    """A customer who may be the person that wrote in."""

    customer: Customer
    found_in: list[str]  # id, contact, name or records
    records: int = 0


def find_person(workspace: Workspace, term: str) -> list[Candidate]:
    """The customers whose id, contacts, name or records have the term, likeliest first."""
    customers = Customer.objects.filter(workspace=workspace)
    needle = _needle(workspace, term)
    found = {"id": list(customers.filter(external_id__iexact=term)[:MAX_CANDIDATES])}
    if needle and needle.kind != "name":
        found["contact"] = _with_contact(customers, needle)
    elif key := spelling_key(term):
        found["name"] = list(customers.filter(search_text__contains=key).order_by("external_id")[:MAX_CANDIDATES])
    if needle:
        records = Record.objects.filter(holding([needle]), workspace=workspace, customer__isnull=False)
        owners = Counter(
            record.customer
            for record in records.select_related("customer")[:MAX_RECORDS_READ]
            if any(find(text, [needle]) for _, text in RECORDS.texts(record))
        )
        found["records"] = [customer for customer, _ in owners.most_common(MAX_CANDIDATES) if customer]
    candidates: dict[Customer, Candidate] = {}
    for where, matches in found.items():
        for customer in matches:
            candidates.setdefault(customer, Candidate(customer, [])).found_in.append(where)
    return with_counts(list(candidates.values())[:MAX_CANDIDATES])


def with_counts(shown: list[Candidate]) -> list[Candidate]:
    theirs = Record.objects.filter(customer__in=[each.customer for each in shown])
    counts = dict(theirs.values_list("customer").annotate(Count("id")))
    return [replace(each, records=counts.get(each.customer.id, 0)) for each in shown]


def near_matches(workspace: Workspace, external_id: str, limit: int = 5) -> list[str]:
    """The ids that a mistyped one may have meant, and those of customers with it as their contact."""
    customers = Customer.objects.filter(workspace=workspace)
    needle = _needle(workspace, external_id)
    by_contact = _with_contact(customers, needle) if needle and needle.kind != "name" else []
    ids = customers.values_list("external_id", flat=True).iterator()
    alike = process.extract(external_id, ids, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=75)
    return list(dict.fromkeys([*(each.external_id for each in by_contact), *(each[0] for each in alike)]))[:limit]


def identify(workspace: Workspace, known: Identifiers) -> Identifiers:
    """Adds what the customers' rows and records say of the person."""
    everyone = Customer.objects.filter(workspace=workspace)
    customers = list(everyone.filter(external_id__in=known.ids).order_by("external_id"))
    ids_as_emails = [each for each in known.ids if kind_of(each) == RequestSubject.Kind.EMAIL]
    emails = _distinct([*known.emails, *ids_as_emails, *(email for each in customers for email in each.emails)])
    phones = _distinct([*known.phones, *(phone for each in customers for phone in each.phones)])
    names = _distinct([*known.names, *(name for each in customers for name in (each.name, *each.aliases))])

    others = everyone.exclude(external_id__in=known.ids)
    needles = {
        **{each: email_needle(each) for each in emails},
        **{each: phone_needle(each, workspace.phone_region) for each in phones},
    }
    shared = tuple(contact for contact, needle in needles.items() if needle and _with_contact(others, needle))

    texts = Record.objects.filter(customer__in=customers, index_entry__folded__contains="@")
    seen = Counter(
        address
        for text in texts.order_by("id").values_list("index_entry__folded", flat=True)[:MAX_RECORDS_READ]
        for address in EMAIL_ADDRESS.findall(text)
    )
    for email in emails:
        del seen[fold(email)]
    noticed = _distinct([*known.noticed, *(address for address, _ in seen.most_common(MAX_NOTICED))])
    return Identifiers(known.ids, emails, phones, names, shared, noticed)


def _needle(workspace: Workspace, term: str) -> Needle | None:
    kind = kind_of(term)
    if kind == RequestSubject.Kind.ID:
        return word_needle(term, "name")
    return email_needle(term) if kind == RequestSubject.Kind.EMAIL else phone_needle(term, workspace.phone_region)


def _with_contact(customers: QuerySet[Customer], needle: Needle) -> list[Customer]:
    (clue,) = needle.clues
    if needle.kind == "phone":
        sieve = Q(phones__contains=clue[-2:], phones__regex="[^0-9]*".join(clue))
    else:
        sieve = Q(emails__icontains=clue) | Q(external_id__iexact=clue)
    return [
        customer
        for customer in customers.filter(sieve)[:MAX_RECORDS_READ]
        if any(find(each, [needle]) for each in (customer.external_id, *customer.emails, *customer.phones))
    ]


def _distinct(values: Iterable[str]) -> tuple[str, ...]:
    return tuple({fold(value): value for value in values if value}.values())
