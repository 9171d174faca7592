from typing import Any
from uuid import UUID

import django_filters as filters
from django import forms
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from records.filters import TimeFilter
from records.models import ActorKind, AuditEvent, Customer, Workspace
from records.models.audit import NOT_A_WRITE
from records.normal_forms import normalise

Events = QuerySet[AuditEvent]

TOPICS = {
    "Records": ("record", "quarantine", "source", "case", "customer", "transcript"),
    "Privacy requests": ("erasure", "access", "mention", "copy", "hold", "link"),
    "Retention": ("sweep", "policy", "disposition", "backup", "ledger"),
    "Keys and tokens": ("key", "token", "secrets"),
    "Team": ("member", "invitation"),
    "Settings": ("workspace.c", "write_policy", "field"),
    "Imports and exports": ("import", "list.exported", "records.exported", "workspace.exported", "workspace.loaded"),
}
BY_SLUG = {name.split()[0].lower(): name for name in TOPICS}


class EventFilter(filters.FilterSet):
    actor = filters.ChoiceFilter(method="by_actor", label="Who", empty_label="Anyone")
    topic = filters.ChoiceFilter(method="on_topic", choices=list(BY_SLUG.items()), label="What", empty_label="Anything")
    customer = filters.CharFilter(method="of_customer", label="Customer id")
    customer_id = filters.UUIDFilter(widget=forms.HiddenInput, label="Customer")
    record = filters.UUIDFilter(method="of_record", label="Record id")
    request_id = filters.UUIDFilter(method="naming", widget=forms.HiddenInput, label="Request")
    since = TimeFilter("at", "gte", label="From")
    before = TimeFilter("at", "lt", label="Before")

    def __init__(self, *args: Any, workspace: Workspace, names: dict[UUID, str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.workspace = workspace
        named = sorted(((str(pk), name) for pk, name in names.items()), key=lambda choice: choice[1].casefold())
        kinds = [(ActorKind.SYSTEM, "Memory Admin"), (ActorKind.CUSTOMER, "A customer")]
        self.filters["actor"].extra["choices"] = [*kinds, *named]

    def by_actor(self, events: Events, _: str, actor: str) -> Events:
        return events.filter(actor_kind=actor) if actor in ActorKind.values else events.filter(actor_id=actor)

    def on_topic(self, events: Events, _: str, slug: str) -> Events:
        events = events if slug == "records" else events.filter(NOT_A_WRITE)
        return events.filter(Q(*(("action__startswith", each) for each in TOPICS[BY_SLUG[slug]]), _connector=Q.OR))

    def of_customer(self, events: Events, _: str, external_id: str) -> Events:
        named = Customer.objects.filter(workspace=self.workspace, external_id=normalise("NFC", external_id))
        # With a subquery the planner walks the whole log in order.
        return events.filter(customer_id__in=list(named.values_list("id", flat=True)))

    def of_record(self, events: Events, name: str, record_id: UUID) -> Events:
        """A bulk change has one event a chunk, which lists its records among the details."""
        return self.naming(events.filter(record_id=None), name, record_id) | events.filter(record_id=record_id)

    def naming(self, events: Events, _: str, internal_id: UUID) -> Events:
        return events.alias(text=Cast("details", TextField())).filter(text__contains=str(internal_id))
