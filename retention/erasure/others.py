"""Customers who may be the same person: they share a contact, or one's id is the other's alias."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple
from uuid import UUID

import phonenumbers
from django.db.models import Count, QuerySet

from records.contacts import MIN_PHONE_DIGITS, bare_contact, split_phone, split_stored, without_tag
from records.db.dialect import id_list
from records.models import Customer, Workspace
from records.spelling import fold
from retention.erasure.matching import Identifiers
from retention.holds import Holds
from retention.models.erasure import UNDER_WAY, ErasureRequest, ErasureStatus, RequestSubject
from retention.requests.identifiers import kind_of

Kind = RequestSubject.Kind

# Details of these kinds link two customers when they read the same.
_LINKS = {"email": "email", "phone": "phone", "id": "alias", "alias": "id"}


@dataclass(frozen=True)
class Other:
    id: UUID
    customer: str
    because: Literal["contact", "alias"]
    through: str  # the id of the other whom they are linked to; empty if that is the person


class Detail(NamedTuple):
    kind: str
    key: str  # for a phone number only its end, since reading every customer's numbers in full is slow
    text: str


class Standing(NamedTuple):
    """What an operator should know of an other before deciding."""

    other: Other
    row: Customer
    records: int
    is_held: bool
    request: UUID | None  # their own open erasure request


class Directory:
    """Every customer's details, to be looked up by any of them."""

    def __init__(self, workspace: Workspace, *, with_replaced: bool = True) -> None:
        self._workspace = workspace
        self._replaced = ("former_emails", "former_phones") if with_replaced else ()
        self._rows: dict[UUID, tuple[str, list[Detail]]] = {}
        self._having: dict[tuple[str, str], list[tuple[str, UUID, Detail]]] = defaultdict(list)
        self._read(Customer.objects.all())

    def read_again(self, rows: Collection[UUID]) -> None:
        for row in rows:
            customer, details = self._rows.pop(row, ("", []))
            for each in details:
                self._having[each.kind, each.key].remove((customer, row, each))
        self._read(Customer.objects.filter(pk__in=id_list(rows)))

    def others(self, person: Identifiers, ruled_out: Collection[str]) -> list[Other]:
        """With the others of the others. `ruled_out` are the rows that an operator has said are other people."""
        skipped = set(map(UUID, ruled_out))
        found: dict[UUID, Other] = {}
        followed: set[Detail] = set()
        queue = deque(("", each) for each in _details(person.ids, person.names, person.emails, person.phones))
        while queue:
            through, ours = queue.popleft()
            if ours in followed:
                continue
            followed.add(ours)
            for customer, row, theirs in sorted(self._having.get((_LINKS[ours.kind], ours.key), ())):
                if row in found or row in skipped or customer in person.ids:
                    continue
                if ours.kind != "phone" or _same_number(self._workspace, ours.text, theirs.text):
                    found[row] = Other(row, customer, "alias" if ours.kind in ("id", "alias") else "contact", through)
                    queue.extend((customer, each) for each in self._rows[row][1])
        return sorted(found.values(), key=lambda other: other.customer)

    def shared_contacts(self) -> Iterator[tuple[str, set[UUID]]]:
        """Each address or number that several customers have, with their rows."""
        for (kind, key), having in self._having.items():
            if kind == "email" and len(having) > 1:
                yield key, {row for _, row, _ in having}
            elif kind == "phone" and len(having) > 1:
                by_number: dict[str, set[UUID]] = {}
                for _, row, detail in sorted(having, key=lambda each: not each[2].text.startswith("+")):
                    same = (each for each in by_number if _same_number(self._workspace, each, detail.text))
                    by_number.setdefault(next(same, detail.text), set()).add(row)
                yield from by_number.items()

    def _read(self, customers: QuerySet[Customer]) -> None:
        """An account has the details of the ids that were merged into it, and those are never offered by themselves."""
        accounts = customers.filter(workspace=self._workspace, merged_into=None)
        columns = ("external_id", "aliases", "emails", "phones", *self._replaced)
        inherited: dict[UUID, list[Detail]] = defaultdict(list)
        former = Customer.objects.filter(merged_into__in=accounts.filter(has_former_ids=True))
        for account, customer, *parts in former.values_list("merged_into", *columns):
            inherited[account] += _details([customer], *parts)
        for row, customer, *parts in accounts.values_list("id", *columns):
            details = [*_details([customer], *parts), *inherited.get(row, ())]
            self._rows[row] = customer, details
            for each in details:
                self._having[each.kind, each.key].append((customer, row, each))


def find_others(workspace: Workspace, person: Identifiers, ruled_out: Collection[str] = ()) -> list[Other]:
    return Directory(workspace).others(person, ruled_out)


def standing_of(workspace: Workspace, others: list[Other]) -> list[Standing]:
    if not others:
        return []
    ids = id_list([each.id for each in others])
    rows = Customer.objects.filter(id__in=ids).annotate(record_count=Count("records"))
    by_id = {row.id: row for row in rows}
    held = set(Holds.active(workspace).rows.values_list("customer_id", flat=True))
    asking = RequestSubject.objects.filter(customer__in=ids, request__closed_at=None)
    requests = dict(asking.values_list("customer", "request"))
    return [
        Standing(each, by_id[each.id], by_id[each.id].record_count, each.id in held, requests.get(each.id))
        for each in others
        if each.id in by_id
    ]


def still_on_file(workspace: Workspace, term: str, found: Iterable[ErasureRequest]) -> list[str]:
    """Who still has an address or a number, although a search for it `found` an approved request."""
    term = bare_contact(term.strip())
    if (kind := kind_of(term)) == Kind.ID or not any(
        each.status in (*UNDER_WAY, ErasureStatus.COMPLETED) for each in found
    ):
        return []
    contact = Identifiers(emails=(term,)) if kind == Kind.EMAIL else Identifiers(phones=(term,))
    under_way = RequestSubject.objects.filter(request__workspace=workspace, request__status__in=UNDER_WAY)
    leaving = set(under_way.values_list("customer", flat=True))
    return [each.customer for each in find_others(workspace, contact) if not each.through and each.id not in leaving]


def _details(
    ids: Collection[str],
    aliases: Collection[str],
    emails: Iterable[str],
    phones: Iterable[str],
    former_emails: Iterable[str] = (),
    former_phones: Iterable[str] = (),
) -> Iterator[Detail]:
    for address in (*emails, *former_emails, *(each for each in (*ids, *aliases) if "@" in each[1:-1])):
        yield Detail("email", without_tag(fold(address)), "")
    for number in (*split_stored([*phones, *former_phones]), *(each for each in ids if each.startswith("+"))):
        if len(digits := phonenumbers.normalize_digits_only(number)) >= MIN_PHONE_DIGITS:
            yield Detail("phone", digits[-MIN_PHONE_DIGITS:], number)
    yield from (Detail("id", fold(each), "") for each in ids)
    yield from (Detail("alias", fold(each), "") for each in aliases)


def _same_number(workspace: Workspace, one: str, other: str) -> bool:
    (country, digits), (their_country, their_digits) = (
        split_phone(each, workspace.phone_region) for each in (one, other)
    )
    if country and their_country:
        return (country, digits) == (their_country, their_digits)
    return digits.endswith(their_digits) or their_digits.endswith(digits)
