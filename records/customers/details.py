"""Creating and describing customers."""

from collections.abc import Iterable, Sequence
from typing import Any, TypedDict, Unpack
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from records.actor import Actor
from records.change import Change, change
from records.contacts import bare_address, bare_number, split_entries
from records.customers.index import CONTACTS, index
from records.customers.merged import check_not_merged
from records.customers.overwriting import MAX_DETAILS, set_details
from records.customers.restored import check_is_an_id, claimed, spellings
from records.customers.search import FEWEST_PHONE_DIGITS
from records.errors import Conflict, Gone, Invalid, NotFound
from records.models import Customer, ErasedCustomer, Workspace
from records.permissions import Permission
from records.sight import note_opened
from records.validation import clean_name
from records.vocabulary import Way


class Details(TypedDict, total=False):
    name: str | None
    aliases: Sequence[str] | None
    emails: Sequence[str] | None
    phones: Sequence[str] | None


def find_customer(workspace: Workspace, external_id: str) -> Customer | None:
    external_id = clean_name("customer", external_id)
    found = Customer.objects.filter(workspace=workspace, external_id__in=spellings(workspace, {external_id})).first()
    return found and claimed(found, external_id)


def erased_mark(workspace: Workspace, external_id: str) -> ErasedCustomer | None:
    fingerprint = workspace.customer_fingerprint(external_id)
    return ErasedCustomer.objects.filter(workspace=workspace, fingerprint=fingerprint).first()


def check_open(
    customer: Customer | None, mark: ErasedCustomer | None = None, *, despite_restriction: bool = False
) -> None:
    """Refuses to store anything about a customer who is erased, merged or restricted. An erasure's always counts."""
    if mark and mark.reinstated_at is None:
        raise Gone("This customer was erased, so nothing is stored about them. An operator can reinstate them.")
    check_not_merged(customer)
    if customer and customer.restricted_at:
        raise Conflict(
            "This customer asked to be erased, so nothing new is stored about them.", code="customer_restricted"
        )
    if customer and customer.paused_at and not despite_restriction:
        raise Conflict(
            "This customer is under a restriction, so nothing is stored or changed until it is lifted.",
            code="customer_restricted",
        )
    if customer:
        check_is_an_id(customer.external_id)


def describe_customer(external_id: str, *, actor: Actor, **given: Unpack[Details]) -> Customer:
    """Sets the parts that are given and keeps the others. An agent only adds to what a source or an operator set."""
    actor.require(Permission.DESCRIBE_CUSTOMERS)
    parts = cleaned_details(given)
    with change(actor) as tx:
        customer = open_customer(tx, actor.customer_named(external_id))
        set_details(customer, parts, actor)
        save_details(tx, customer, parts)
    return customer


def cleaned_details(given: Details) -> dict[str, Any]:
    parts: dict[str, Any] = {part: each for part, each in given.items() if each is not None}
    return {
        part: clean_name(part, each, required=False) if part == "name" else _clean(part, each)
        for part, each in parts.items()
    }


def save_details(tx: Change, customer: Customer, parts: Iterable[str]) -> None:
    index(customer)
    customer.save()
    tx.audit("customer.described", customer=customer.id, parts=sorted(parts))


def open_customer(tx: Change, external_id: str) -> Customer:
    """The customer, created if they are new; an error if nothing may be stored about them."""
    customer, mark = find_customer(tx.workspace, external_id), erased_mark(tx.workspace, external_id)
    check_open(customer, mark)
    if customer is None:
        customer = new_customer(tx, external_id, mark)
        customer.save()
    return customer


def new_customer(tx: Change, external_id: str, mark: ErasedCustomer | None) -> Customer:
    """Unsaved."""
    check_is_an_id(external_id)
    customer = Customer(
        workspace=tx.workspace, external_id=external_id, created_at=tx.now, not_before=mark.erased_at if mark else None
    )
    index(customer)
    return customer


def _clean(part: str, values: Sequence[str]) -> list[str]:
    entries = [clean_name(part, value) for value in values[: MAX_DETAILS + 1]]
    entries = split_entries(part, entries) if part in CONTACTS else entries
    if max(len(values), len(entries)) > MAX_DETAILS:
        raise Invalid.at(part, f"has more than {MAX_DETAILS} entries.")
    bare = {"emails": bare_address, "phones": bare_number}.get(part, str)
    cleaned = list(dict.fromkeys(clean_name(part, bare(value) or value) for value in entries))
    for value in cleaned:
        if part == "phones" and sum(map(str.isdigit, value)) < FEWEST_PHONE_DIGITS:
            raise Invalid.at(part, f"{value!r} is not a phone number.")
        if part == "emails":
            try:
                # Django's validator knows only ASCII before the @, and people's addresses are not all ASCII.
                validate_email(value.encode("ascii", "replace").decode().replace("?", "x"))
            except ValidationError:
                raise Invalid.at(part, f"{value!r} is not an e-mail address.") from None
    return cleaned


def get_customer(actor: Actor, customer_id: UUID) -> Customer:
    actor.require(Permission.INSPECT)
    customer = Customer.objects.filter(workspace=actor.workspace, id=customer_id).first()
    if customer is None:
        raise NotFound("There is no such customer.")
    note_opened(customer.id, Way.CUSTOMER)
    return customer


def set_aliases(customer: Customer, aliases: list[str]) -> None:
    customer.aliases = list(dict.fromkeys(aliases))
    index(customer)
    customer.save()
