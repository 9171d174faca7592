"""Finding customers, and what their page shows. A search only suggests; the id alone identifies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone

from records.actor import Actor
from records.errors import NotFound
from records.models import Customer, Record, Workspace
from records.models.record import has_status, not_ended
from records.rules.permissions import Permission
from records.rules.vocabulary import State, Status
from records.search.spelling import consonants, spelling_key

_ARABIC_OR_HEBREW = "[\u0590-\u06ff]"
_PHONE_NUMBER = re.compile(r"\+?[\d\s().\-/]{5,}")
# With or without a country code or a trunk prefix, a number ends the same.
_PHONE_TAIL = 9
MAX_CASES = 50


def get_customer(actor: Actor, customer_id: UUID) -> Customer:
    actor.require(Permission.INSPECT)
    customer = Customer.objects.filter(workspace=actor.workspace, id=customer_id).first()
    if customer is None:
        raise NotFound("There is no such customer.")
    return customer


def search_customers(workspace: Workspace, words: str) -> QuerySet[Customer]:
    return matching(Customer.objects.filter(workspace=workspace), words)


def matching(customers: QuerySet[Customer], words: str) -> QuerySet[Customer]:
    """By id, name or alias in any spelling, e-mail address or phone number. An exact id comes first."""
    words = words.strip()
    found = Q(*(_has_word(word) for word in words.split()))
    if _PHONE_NUMBER.fullmatch(words) and (digits := re.sub(r"\D", "", spelling_key(words)).lstrip("0")):
        found |= Q(search_text__contains=digits[-_PHONE_TAIL:])
    exact = Q(external_id=words)
    customers = customers.filter(found | exact) if words else customers
    return customers.alias(is_exact=exact).order_by("-is_exact", "-created_at", "-id")


def _has_word(word: str) -> Q:
    found = Q(search_text__contains=word.casefold())
    if key := spelling_key(word):
        found |= Q(search_text__contains=key)
    if word.isalpha() and len(letters := consonants(word)) >= 3:
        # Consonants alone are a loose match, so it counts only where one side is written without vowels.
        weak = "[aeiouv]*"
        alike = Q(search_text__regex=rf"(^|\s){weak}{weak.join(letters)}{weak}($|\s)")
        found |= alike if re.search(_ARABIC_OR_HEBREW, word) else Q(search_text__regex=_ARABIC_OR_HEBREW) & alike
    return found


def record_counts(customers: Sequence[Customer]) -> dict[UUID, dict[str, int]]:
    now = timezone.now()
    rows = (
        Record.objects.filter(customer__in=customers)
        .values_list("customer")
        .annotate(
            stored=Count("id"),
            active=Count("id", filter=has_status(Status.ACTIVE, now) & Q(quarantine=None)),
            candidates=Count("id", filter=has_status(Status.CANDIDATE, now) & Q(quarantine=None)),
        )
    )
    nothing = {"stored": 0, "active": 0, "candidates": 0}
    counts = {owner: dict(zip(nothing, numbers, strict=True)) for owner, *numbers in rows}
    return {customer.id: counts.get(customer.id, nothing) for customer in customers}


def timeline_records(customer: Customer) -> QuerySet[Record]:
    """Newest first, without those that were never true."""
    return customer.records.filter(state__in=[State.ACCEPTED, State.CANDIDATE]).order_by("-valid_from", "-id")


@dataclass(frozen=True)
class Case:
    name: str
    records: int
    in_force: int  # what closing it would end
    closed_at: datetime | None


def cases_of(customer: Customer) -> list[Case]:
    """The most recently used ones, open before closed."""
    in_force = Q(state__in=[State.ACCEPTED, State.CANDIDATE]) & not_ended(timezone.now())
    used = (
        customer.records.exclude(case="")
        .values_list("case")
        .annotate(records=Count("id"), in_force=Count("id", filter=in_force))
        .alias(last_used=Max("created_at"))
        .order_by("-last_used")
    )
    closed = dict(customer.closed_cases.order_by("-closed_at").values_list("name", "closed_at"))
    cases = [Case(name, records, in_force, closed.pop(name, None)) for name, records, in_force in used]
    cases += [Case(name, 0, 0, closed_at) for name, closed_at in closed.items()]
    return sorted(cases, key=lambda case: case.closed_at is not None)[:MAX_CASES]


def purposes_for(customer: Customer) -> list[str]:
    """Those of the customer's records and the shared ones."""
    records = Record.objects.filter(workspace=customer.workspace_id).values_list("purpose")
    return sorted(purpose for (purpose,) in records.filter(customer=customer).union(records.filter(customer=None)))
