"""Customers who share an address or a number. They may be one person or one household, so nothing merges by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count

from records.actor import Actor
from records.db.dialect import id_list
from records.models import Customer
from records.permissions import Permission
from retention.erasure.others import Directory

MOST_SHOWN = 20  # of one group. A placeholder address may be shared by thousands


@dataclass(frozen=True)
class Group:
    rows: list[UUID]
    contacts: list[str]  # that all of them have


@dataclass(frozen=True)
class Duplicates:
    customers: list[Customer]  # each with its `record_count`, the one with the most first
    count: int
    contacts: list[str]


def likely_duplicates(actor: Actor) -> list[Group]:
    """Those who share the most come first, and then the smallest groups."""
    actor.require(Permission.INSPECT)
    restricted = set(actor.workspace.customers.exclude(restricted_at=None, paused_at=None).values_list("id", flat=True))
    shared: dict[tuple[UUID, ...], list[str]] = {}
    for contact, rows in Directory(actor.workspace, with_replaced=False).shared_contacts():
        if len(free := rows - restricted) > 1:
            shared.setdefault(tuple(sorted(free)), []).append(contact)
    groups = [Group(list(rows), sorted(contacts)) for rows, contacts in shared.items()]
    return sorted(groups, key=lambda group: (-len(group.contacts), len(group.rows), group.rows))


def with_customers(groups: Sequence[Group]) -> list[Duplicates]:
    """For one page of the groups."""
    shown = id_list(row for group in groups for row in group.rows[:MOST_SHOWN])
    by_id = {each.id: each for each in Customer.objects.filter(id__in=shown).annotate(record_count=Count("records"))}
    found = []
    for group in groups:
        customers = [by_id[row] for row in group.rows[:MOST_SHOWN] if row in by_id]
        customers.sort(key=lambda each: (-each.record_count, each.created_at))
        found.append(Duplicates(list(customers), len(group.rows), group.contacts))
    return found
