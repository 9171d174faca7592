"""Finding customers. A search only suggests; the id alone identifies."""

from collections import defaultdict
from functools import reduce
from operator import add
from uuid import UUID

from django.db.models import Case, Q, QuerySet, Value, When

from records import contacts
from records.customers.names import TypedName
from records.customers.restored import claim
from records.db.dialect import id_list
from records.models import Customer, Workspace
from records.spelling import fold, spelling_key

FEWEST_PHONE_DIGITS = 5
MAX_COMPARED = 5000  # of the customers who may have the most of the typed words
MAX_COMPARED_WITH_FEWER = 300
MAX_TYPED_WORDS = 20
BEST_FIRST = ("-rank", "-created_at", "-id")

# A name ranks by its fit, up to SAME_NAME. What has the typed letters somewhere inside ranks like a poor fit.
SAME_ID, SAME_CONTACT, SAME_NAME, CONTAINS = 400, 300, 200, 150
FAR_BEHIND = 60  # a name that fits so much worse than the best is somebody else's


def search_customers(workspace: Workspace, typed: str) -> QuerySet[Customer]:
    if typed:
        claim(workspace, typed.strip())
    return matching(Customer.objects.filter(workspace=workspace), typed, workspace.phone_region)


def matching(customers: QuerySet[Customer], typed: str, region: str) -> QuerySet[Customer]:
    """By id, name or alias in any spelling, e-mail address or phone number. Each has a `rank`, the highest first."""
    if not (typed := typed.strip()):
        return customers.annotate(rank=Value(0)).order_by(*BEST_FIRST[1:])
    contains = Q(external_id=typed) | Q(*(_has_word(word) for word in typed.split()[:MAX_TYPED_WORDS]))
    if contacts.is_address(typed):
        contains = Q(external_id=typed) | Q(search_text__contains=fold(contacts.bare_address(typed)))
        ranked = {SAME_CONTACT: [each.id for each in with_contact(customers, typed, region)]}
    elif contacts.is_number(typed, FEWEST_PHONE_DIGITS):
        if digits := "".join(filter(str.isdecimal, contacts.bare_number(typed))).lstrip("0"):
            contains |= Q(search_text__contains=digits)
        ranked = {SAME_CONTACT: [each.id for each in with_contact(customers, typed, region)]}
    else:
        ranked = _by_name(customers, TypedName(typed))
    if not ranked.get(SAME_CONTACT):
        ranked[SAME_CONTACT] = [each.id for each in with_contact_within(customers, typed, region)]
    ranks = [(rank, Q(id__in=id_list(ids))) for rank, ids in ranked.items()]
    ranks += [(SAME_ID, Q(external_id=typed)), (CONTAINS, contains)]
    highest = Case(*(When(test, rank) for rank, test in sorted(ranks, key=lambda each: -each[0])))
    found = contains | Q(id__in=id_list(each for ids in ranked.values() for each in ids))
    return customers.filter(found).annotate(rank=highest).order_by(*BEST_FIRST)


def with_contact(customers: QuerySet[Customer], typed: str, region: str) -> list[Customer]:
    """Those who have or had this very address or number, also as their id."""
    if contacts.is_address(typed):
        alike = customers.filter(search_text__contains=fold(contacts.bare_address(typed)))
        return [
            each
            for each in alike[:MAX_COMPARED]
            if any(contacts.same_address(typed, address) for address in (each.external_id, *each.all_emails))
        ]
    ending = contacts.split_phone(typed, region)[1][-contacts.MIN_PHONE_DIGITS :]
    if len(ending) < FEWEST_PHONE_DIGITS:
        return []
    return [
        each
        for each in customers.filter(search_text__contains=ending)[:MAX_COMPARED]
        if any(contacts.same_number(typed, number, region) for number in _numbers_of(each))
    ]


def with_contact_within(customers: QuerySet[Customer], typed: str, region: str) -> list[Customer]:
    """Those who have an address or a number that came with other words."""
    parts = [each for each in contacts.contacts_within(typed)[:MAX_TYPED_WORDS] if each != typed]
    return list(dict.fromkeys(each for part in parts for each in with_contact(customers, part, region)))


def _numbers_of(customer: Customer) -> list[str]:
    return [*customer.all_phones, *filter(contacts.is_number, [customer.external_id])]


def _has_word(word: str) -> Q:
    found = Q(search_text__contains=fold(word))
    return found | Q(search_text__contains=key) if (key := spelling_key(word)) else found


def _by_name(customers: QuerySet[Customer], typed: TypedName) -> dict[int, list[UUID]]:
    """The database picks by keys those who may have a typed word, and only their names are compared."""
    words = [Q(*(Q(name_keys__contains=f" {key} ") for key in sorted(keys)), _connector=Q.OR) for keys in typed.keys]
    if not words:
        return {}
    # Where not all of them can be compared, a long word says more than a short one.
    points = (100 + max(map(len, keys)) for keys in typed.keys)
    hits = reduce(add, (Case(When(has, worth), default=0) for has, worth in zip(words, points, strict=True)))
    likely = customers.filter(Q(*words, _connector=Q.OR)).annotate(hits=hits).order_by("-hits", "-id")
    rows = list(likely.values_list("hits", "id", "external_id", "name", "aliases")[:MAX_COMPARED])
    with_most = sum(row[0] == rows[0][0] for row in rows)
    ranked = defaultdict(list)
    for _, pk, external_id, name, aliases in rows[: with_most + MAX_COMPARED_WITH_FEWER]:
        ranked[round(SAME_NAME * max(map(typed.fit, (name, *aliases, external_id))))].append(pk)
    least = max(max(ranked, default=0) - FAR_BEHIND, FAR_BEHIND // 2)
    return {rank: ids for rank, ids in ranked.items() if rank >= least}
