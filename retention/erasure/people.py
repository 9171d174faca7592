"""From what a person wrote in with to their customer ids, and from those to all that they are known by."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import regex
from django.db.models import Count, QuerySet
from rapidfuzz import fuzz, process, utils

from records.contacts import bare_contact, split_entries, split_stored
from records.customers.merged import account_of
from records.customers.search import search_customers, with_contact, with_contact_within
from records.db.dialect import id_list
from records.errors import Invalid, Refused
from records.models import Customer, Record, Workspace
from records.spelling import fold
from retention.erasure.matching import (
    EMAIL_ADDRESS,
    Identifiers,
    Needle,
    email_needle,
    find,
    id_needles,
    may_be_ordinary,
    phone_needle,
    word_needle,
)
from retention.erasure.places import RECORDS
from retention.erasure.sieve import Sieve, holding
from retention.models.erasure import RequestSubject
from retention.requests.identifiers import kind_of

MAX_CANDIDATES = 50
MAX_RECORDS_READ = 2000
MAX_NOTICED = 3
ORDINARY_FROM = 20  # records of others in which an id stands as a word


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
    is_contact, region = needle and needle.kind != "name", workspace.phone_region
    whole = with_contact(customers, term, region) if is_contact else []
    found["contact"] = whole or with_contact_within(customers, term, region)
    if not is_contact:
        found["name"] = list(search_customers(workspace, term)[:MAX_CANDIDATES])
    if needle:
        records = Record.objects.filter(holding([needle]), workspace=workspace, customer__isnull=False)
        owners = Counter(
            record.customer
            for record in records.select_related("customer")[:MAX_RECORDS_READ]
            if any(find(text, [needle]) for _, text in RECORDS.texts(record))
        )
        found["records"] = [customer for customer, _ in owners.most_common(MAX_CANDIDATES) if customer]
        if "name" in found:  # similar names must not crowd out those whose records have the very words
            del found["name"][MAX_CANDIDATES - min(len(owners), MAX_CANDIDATES // 2) :]
    candidates: dict[Customer, Candidate] = {}
    for where, matches in found.items():
        for customer in matches:
            candidates.setdefault(customer, Candidate(customer, [])).found_in.append(where)
    return with_counts(list(candidates.values())[:MAX_CANDIDATES])


def with_this_contact(workspace: Workspace, contact: str, field: str = "contact") -> list[Customer]:
    """The accounts that have it on file. It reads no record, so it tells nothing of what is remembered."""
    return sorted(_holders(workspace, contact, field), key=lambda customer: customer.external_id)


def who_wrote_from(workspace: Workspace, contact: str) -> list[Customer]:
    """One customer or more. Of merged ids, the one that has the contact: after an undo the others are strangers."""
    if found := _holders(workspace, contact, "contact"):
        return sorted(found.values(), key=lambda customer: customer.external_id)
    raise Refused("No customer has that address or number on file.", code="unknown_customer", field="contact")


def _holders(workspace: Workspace, contact: str, field: str) -> dict[Customer, Customer]:
    """By account, the row that has the contact: its own if possible."""
    if len(split_entries(field, [contact])) > 1:
        raise Invalid.at(field, "has several addresses or numbers. Give one of them.")
    if kind_of(contact) == RequestSubject.Kind.ID:
        raise Invalid.at(field, "is neither an e-mail address nor a phone number.")
    found = with_contact(Customer.objects.filter(workspace=workspace), contact, workspace.phone_region)
    own_last = sorted(found, key=lambda each: (each.merged_into_id is None, each.external_id))
    return {account_of(each): each for each in own_last}


def with_counts(shown: list[Candidate]) -> list[Candidate]:
    theirs = Record.objects.filter(customer__in=[each.customer for each in shown])
    counts = dict(theirs.values_list("customer").annotate(Count("id")))
    return [replace(each, records=counts.get(each.customer.id, 0)) for each in shown]


def near_matches(workspace: Workspace, external_id: str, limit: int = 5) -> list[str]:
    """The ids that a mistyped one may have meant, and those of customers with it as their contact."""
    customers = Customer.objects.filter(workspace=workspace)
    needle = _needle(workspace, external_id)
    by_contact = (
        with_contact(customers, external_id, workspace.phone_region) if needle and needle.kind != "name" else []
    )
    ids = customers.values_list("external_id", flat=True).iterator()
    alike = process.extract(external_id, ids, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=75)
    return list(dict.fromkeys([*(each.external_id for each in by_contact), *(each[0] for each in alike)]))[:limit]


def identify(workspace: Workspace, known: Identifiers) -> Identifiers:
    """Adds what the customers' rows and records say of the person."""
    everyone = Customer.objects.filter(workspace=workspace)
    customers = list(everyone.filter(external_id__in=known.ids).order_by("external_id"))
    ids_as_emails = [each for each in known.ids if kind_of(each) == RequestSubject.Kind.EMAIL]
    known = replace(known, emails=tuple(split_stored(known.emails)), phones=tuple(split_stored(known.phones)))
    emails = _distinct([*known.emails, *ids_as_emails, *(email for each in customers for email in each.all_emails)])
    phones = _distinct([*known.phones, *(phone for each in customers for phone in each.all_phones)])
    names = _distinct([*known.names, *(name for each in customers for name in (each.name, *each.aliases))])

    others = everyone.exclude(external_id__in=known.ids)
    needles = {
        **{each: email_needle(each) for each in emails},
        **{each: phone_needle(each, workspace.phone_region) for each in phones},
    }
    in_use = _in_use(others, [each for each in needles.values() if each])
    shared = tuple(contact for contact, needle in needles.items() if needle in in_use)

    texts = Record.objects.filter(customer__in=customers, index_entry__folded__contains="@")
    seen = Counter(
        address
        for text in texts.order_by("id").values_list("index_entry__folded", flat=True)[:MAX_RECORDS_READ]
        for address in EMAIL_ADDRESS.findall(
            regex.sub(r"\\[nrt]", " ", text)
        )  # the `n` of a line break is no part of it
    )
    for email in emails:
        del seen[fold(email)]
    often = {address: email_needle(address) for address, _ in seen.most_common(MAX_CANDIDATES)}
    of_others = _in_use(others, list(often.values()))
    unclaimed = [address for address, needle in often.items() if needle not in of_others]
    noticed = _distinct([*known.noticed, *unclaimed[:MAX_NOTICED]])
    ordinary = tuple(each for each in known.ids if each in known.ordinary or _is_ordinary(workspace, each, customers))
    return replace(known, emails=emails, phones=phones, names=names, shared=shared, noticed=noticed, ordinary=ordinary)


def _in_use(customers: QuerySet[Customer], contacts: list[Needle]) -> set[Needle]:
    """Those of the contacts that one of the customers has or had, in one pass over them."""
    columns = ("external_id", "emails", "phones", "former_emails", "former_phones")
    alike = customers.filter(pk__in=id_list(Sieve(contacts).sift(customers, columns))) if contacts else []
    details = (
        each for customer in alike for each in (customer.external_id, *customer.all_emails, *customer.all_phones)
    )
    found = ((each, replace(match.needle, doubt="")) for each in details for match in find(each, contacts))
    return {needle for each, needle in found if needle.kind == "phone" or fold(each) == "@".join(needle.clues)}


def _is_ordinary(workspace: Workspace, external_id: str, own: list[Customer]) -> bool:
    needles = id_needles(external_id)[1:] if may_be_ordinary(external_id) else []
    if not needles:
        return False
    records = Record.objects.filter(holding(needles), workspace=workspace).exclude(customer__in=own)
    texts = records.filter(text__contains=external_id).order_by("id").values_list("text", flat=True)
    return sum(bool(find(text, needles)) for text in texts[:MAX_RECORDS_READ]) >= ORDINARY_FROM


def _needle(workspace: Workspace, term: str) -> Needle | None:
    kind, term = kind_of(term), bare_contact(term)
    if kind == RequestSubject.Kind.ID:
        return word_needle(term, "name")
    return email_needle(term) if kind == RequestSubject.Kind.EMAIL else phone_needle(term, workspace.phone_region)


def _distinct(values: Iterable[str]) -> tuple[str, ...]:
    return tuple({fold(value): value for value in values if value}.values())
