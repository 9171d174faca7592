"""The facts that a record of processing needs, for each purpose that is declared or in use."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count
from django.utils import timezone

from records.actor import Actor
from records.models import ApiKey, Purpose
from records.permissions import ROLE_PERMISSIONS, Permission
from records.purposes import purposes_of
from records.vocabulary import GENERAL_PURPOSE, Category, Sensitive
from retention.models import Policy


@dataclass(frozen=True)
class Processing:
    name: str
    declared: Purpose | None
    records: int
    customers: int
    categories: list[Category]
    sensitive: list[Sensitive]
    policies: list[Policy]  # those that can match a record of this purpose
    readers: list[ApiKey]


def processing_of(actor: Actor) -> list[Processing]:
    """Of customers' records in every status, since all of them are stored. Declared purposes come first."""
    actor.require(Permission.INSPECT)
    workspace = actor.workspace
    personal = workspace.records.filter(customer__isnull=False).order_by()
    counted = personal.values_list("purpose").annotate(Count("id"), Count("customer", distinct=True))
    counts = {name: (records, customers) for name, records, customers in counted}
    categories: defaultdict[str, set[str]] = defaultdict(set)
    kinds: defaultdict[str, set[str]] = defaultdict(set)
    for name, category, labels in personal.values_list("purpose", "category", "sensitive").distinct():
        categories[name].add(category)
        kinds[name].update(labels or ())

    declared = {each.name: each for each in purposes_of(actor)}
    policies = list(workspace.policies.order_by("name"))
    usable = workspace.keys.filter(revoked_at=None).exclude(expires_at__lte=timezone.now()).order_by("name")
    keys = [key for key in usable if Permission.LOOK_UP in ROLE_PERMISSIONS[key.role]]
    return [
        Processing(
            name,
            declared.get(name),
            *counts.get(name, (0, 0)),
            categories=[each for each in Category if each in categories[name]],
            sensitive=[each for each in Sensitive if each in kinds[name]],
            policies=[each for each in policies if each.purpose in ("", name)],
            readers=[key for key in keys if not key.purposes or name in (*key.purposes, GENERAL_PURPOSE)],
        )
        for name in [*declared, *sorted(counts.keys() - declared.keys())]
        if not actor.purposes or name in (*actor.purposes, GENERAL_PURPOSE)
    ]
