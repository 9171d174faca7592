from typing import Any
from uuid import UUID

import django_filters as filters
from django import forms
from django.db.models import Q, QuerySet

from records.audit import search
from records.filters import TimeFilter
from records.models import ActorKind, AuditEvent, Customer, Workspace
from records.models.audit import NOT_A_WRITE
from records.normal_forms import normalise

Events = QuerySet[AuditEvent]

TOPICS = {
    "Records": (
        "record",
        "bulk",
        "quarantine",
        "source",
        "case",
        "customer",
        "transcript",
        "spot_check",
        "review.",
        "extraction",
        "pair",
        "run.",
    ),
    "Privacy requests": ("erasure", "access", "notice", "mention", "copy", "hold", "link"),
    "Consent and restrictions": ("purpose", "consent", "restriction"),
    "Reveals": ("records.revealed",),
    "Retention": ("sweep", "policy", "disposition", "backup", "ledger", "database"),
    "Keys and tokens": ("key", "token", "secrets"),
    "Team": ("member", "invitation"),
    "Settings": ("workspace.c", "write_policy", "review_plan", "field", "judge", "baseline"),
    "Imports and exports": ("import", "list.exported", "records.exported", "workspace.exported", "workspace.loaded"),
}
BY_SLUG = {name.split()[0].lower(): name for name in TOPICS}


class ShownIdField(forms.Field):
    def to_python(self, value: Any) -> UUID | str | None:
        typed = str(value or "").strip()
        if typed and not search.read_id(typed):
            raise forms.ValidationError("Enter an id, or its last 8 characters.")
        return search.read_id(typed)


class ShownIdFilter(filters.Filter):
    field_class = ShownIdField


class EventFilter(filters.FilterSet):
    actor = filters.ChoiceFilter(method="by_actor", label="Who", empty_label="Anyone")
    topic = filters.ChoiceFilter(method="on_topic", choices=list(BY_SLUG.items()), label="What", empty_label="Anything")
    customer = filters.CharFilter(method="of_customer", label="Customer id")
    customer_id = filters.UUIDFilter(method="of_customer_id", widget=forms.HiddenInput, label="Customer")
    record = ShownIdFilter(method="of_record", label="Record id")
    request_id = filters.UUIDFilter(method="naming", widget=forms.HiddenInput, label="Request")
    since = TimeFilter("at", "gte", label="From")
    before = TimeFilter("at", "lt", label="Before")

    def __init__(self, *args: Any, workspace: Workspace, names: dict[UUID, str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.workspace = workspace
        named = sorted(((str(pk), name) for pk, name in names.items()), key=lambda choice: choice[1].casefold())
        kinds = [(ActorKind.SYSTEM, "Memory Admin"), (ActorKind.CUSTOMER, "A customer")]
        self.filters["actor"].extra["choices"] = [*kinds, *named]

    def filter_queryset(self, events: Events) -> Events:
        """Between dates the order is by time, which an index has. It is the chain's, unless a clock was wrong."""
        events = super().filter_queryset(events)
        given = {name for name, value in self.form.cleaned_data.items() if value}
        return events.order_by("-at", "-sequence") if given & {"since", "before"} else events

    def by_actor(self, events: Events, _: str, actor: str) -> Events:
        return events.filter(actor_kind=actor) if actor in ActorKind.values else events.filter(actor_id=actor)

    def on_topic(self, events: Events, _: str, slug: str) -> Events:
        events = events if slug == "records" else events.filter(NOT_A_WRITE)
        return events.filter(Q(*(("action__startswith", each) for each in TOPICS[BY_SLUG[slug]]), _connector=Q.OR))

    def of_customer(self, events: Events, _: str, typed: str) -> Events:
        """By their own id, or by the internal one, which is all that the table has of a customer who is gone."""
        named = Customer.objects.filter(workspace=self.workspace, external_id=normalise("NFC", typed))
        customer_id = named.values_list("id", flat=True).first() or search.read_id(typed)
        return search.of_customer(events, customer_id) if customer_id else events.none()

    def of_customer_id(self, events: Events, _: str, customer_id: UUID) -> Events:
        return search.of_customer(events, customer_id)

    def of_record(self, events: Events, _: str, record_id: UUID | str) -> Events:
        return search.of_record(events, record_id)

    def naming(self, events: Events, _: str, internal_id: UUID) -> Events:
        return events.filter(NOT_A_WRITE, search.naming(internal_id))
