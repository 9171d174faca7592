"""Describing many customers at once, for a file or a batch."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from enum import Enum

from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.customers.details import (
    Details,
    check_open,
    cleaned_details,
    erased_mark,
    find_customer,
    new_customer,
    save_details,
)
from records.customers.overwriting import LISTS, set_details
from records.db.batches import chunks, let_writers_in
from records.errors import Problem
from records.models import Customer
from records.permissions import Permission
from records.remembering import remembering

CHUNK = 200


class Described(Enum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"


@dataclass(frozen=True)
class Description:
    customer: str
    details: Details


@remembering()  # a customer who comes again has their earlier numbers compared again
def describe_customers(
    descriptions: Sequence[Description | Problem], *, actor: Actor, dry_run: bool = False
) -> list[Described | Problem]:
    """An outcome for each, in order. A problem that is handed in keeps its place. Safe to repeat."""
    actor.require(Permission.DESCRIBE_CUSTOMERS)
    if dry_run:
        tx, rehearsed = Change(actor, actor.workspace, timezone.now()), dict[str, Customer]()
        return [_describe(tx, each, rehearsed) for each in descriptions]
    outcomes: list[Described | Problem] = []
    for chunk in chunks(descriptions, CHUNK):
        if outcomes:
            let_writers_in()
        with change(actor) as tx:
            outcomes += [_describe(tx, each) for each in chunk]
    return outcomes


def _describe(
    tx: Change, description: Description | Problem, rehearsed: dict[str, Customer] | None = None
) -> Described | Problem:
    """With `rehearsed`, the customer is kept there instead of being saved."""
    if isinstance(description, Problem):
        return description
    try:
        external_id, parts = tx.actor.customer_named(description.customer), cleaned_details(description.details)
        before = (rehearsed or {}).get(external_id) or find_customer(tx.workspace, external_id)
        mark = erased_mark(tx.workspace, external_id)
        check_open(before, mark)
        customer = copy(before) if before else new_customer(tx, external_id, mark)
        set_details(customer, parts, tx.actor)
    except Problem as problem:
        return problem
    if not parts:  # an id alone, such as a table's last line, makes no customer
        return Described.UNCHANGED
    if before and all(getattr(before, name) == getattr(customer, name) for name in ("name", *LISTS, "said_by_agents")):
        return Described.UNCHANGED
    if rehearsed is None:
        save_details(tx, customer, parts)
    else:
        rehearsed[external_id] = customer
    return Described.UPDATED if before else Described.CREATED
