"""Who may overwrite whose details, and what stays of a contact that is replaced."""

from typing import Any

from records import contacts
from records.actor import Actor
from records.customers.index import CONTACTS
from records.errors import Invalid
from records.models import Customer
from records.spelling import fold
from records.vocabulary import TRUSTED_AUTHORITIES

MAX_DETAILS = 50
MAX_FORMER = 200
LISTS = ("aliases", *CONTACTS)


def set_details(customer: Customer, parts: dict[str, Any], actor: Actor) -> None:
    """Takes cleaned parts, and does not save."""
    region = actor.workspace.phone_region
    before = {part: getattr(customer, part) for part in CONTACTS}
    if actor.authorities.isdisjoint(TRUSTED_AUTHORITIES):
        _add(customer, parts, region)
    else:
        vars(customer).update(parts)
        customer.said_by_agents = {part: said for part, said in customer.said_by_agents.items() if part not in parts}
    for part, earlier in before.items():
        known = dict.fromkeys([*getattr(customer, f"former_{part}"), *earlier])
        former = _lacking(part, list(known), getattr(customer, part), region)
        # The first half of the room is kept, so that a run of changes cannot push an old address out.
        del former[MAX_FORMER // 2 : -MAX_FORMER // 2]
        setattr(customer, f"former_{part}", former)


def _add(customer: Customer, parts: dict[str, Any], region: str) -> None:
    """An agent replaces only what agents said. A name that it may not set becomes an alias."""
    said, parts = dict(customer.said_by_agents), dict(parts)
    if (name := parts.pop("name", None)) is not None:
        if customer.name in ("", *said.get("name", ())):
            customer.name, said["name"] = name, [name] if name else []
        elif name and name != customer.name:
            parts["aliases"] = list(dict.fromkeys([*parts.get("aliases", said.get("aliases", ())), name]))
    for part, values in parts.items():
        kept = [each for each in getattr(customer, part) if each not in said.get(part, ())]
        said[part] = _lacking(part, values, kept, region)
        if len(kept) + len(said[part]) > MAX_DETAILS:
            raise Invalid.at(part, f"would have more than {MAX_DETAILS} entries, with those that are on file.")
        setattr(customer, part, kept + said[part])
    customer.said_by_agents = {part: values for part, values in said.items() if values}


def _lacking(part: str, values: list[str], others: list[str], region: str) -> list[str]:
    """Those of the values that are not among the others, in any way of writing them."""

    def key(value: str) -> object:
        return contacts.split_phone(value, region) if part == "phones" else fold(value)

    values = [each for each in values if each not in others]
    taken = set(map(key, others)) if values else ()
    return [each for each in values if key(each) not in taken]
