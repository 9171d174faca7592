"""An event holds ids and codes. The table puts names and links to those that still lead somewhere."""

from typing import Any
from uuid import UUID

import django_tables2 as tables
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from memory_admin.dashboard.tables import ActorColumn, PlainValueColumn, Table, TimeColumn
from memory_admin.dashboard.templatetags import ui
from records.models import AuditEvent, Customer, Record, Workspace
from records.sight import looking
from records.validation import to_json

ID_LENGTH = 36
MOST_LISTED = 4


@looking(None)  # a record of another purpose must not pass for deleted
def attach_subjects(workspace: Workspace, events: list[Any]) -> None:
    # With an id that matches nothing, the queries are the same for every page.
    customers = Customer.objects.filter(workspace=workspace).only("external_id", "name")
    by_id = customers.in_bulk({UUID(int=0), *(each.customer_id for each in events if each.customer_id)})
    wanted = {UUID(int=0), *(each.record_id for each in events if each.record_id)}
    stored = set(Record.objects.filter(workspace=workspace, id__in=wanted).values_list("id", flat=True))
    for event in events:
        event.customer, event.record_is_stored = by_id.get(event.customer_id), event.record_id in stored


def in_words(action: str) -> str:
    words = action.replace(".", " ").replace("_", " ")
    return words.replace("two step", "two-step sign-in").replace("sign on", "sign-on").capitalize()


class EventTable(Table):
    sequence = tables.Column("No.", orderable=True, attrs={"td": {"class": "text-secondary"}})
    at = TimeColumn("When")
    actor_id = ActorColumn("Who", kind="actor_kind", attrs={"td": {"class": "name-cell"}})
    action = PlainValueColumn("What", attrs={"td": {"class": "fw-medium text-nowrap"}})
    customer_id = PlainValueColumn("Customer", attrs={"td": {"class": "name-cell"}})
    record_id = PlainValueColumn("Record", attrs={"td": {"class": "text-nowrap"}})
    details = tables.Column(empty_values=(), attrs={"td": {"class": "small"}})

    def render_action(self, value: str) -> str:
        return in_words(value)

    def render_customer_id(self, record: Any, value: UUID) -> str:
        if not record.customer:
            return _gone("customer_id", value)
        url = reverse("customers:detail", args=[value])
        return format_html('<a href="{}">{}</a>', url, ui.user_text(record.customer.display_name))

    def render_record_id(self, record: Any, value: UUID) -> str:
        if not record.record_is_stored:
            return _gone("record", value)
        url = reverse("records:detail", args=[value])
        return format_html('<a class="font-monospace small" href="{}">{}</a>', url, value.hex[-8:])

    def render_details(self, record: AuditEvent) -> str:
        nothing_new: tuple[Any, ...] = (None, "", [], {}, [str(record.record_id)])
        said = [(name, value) for name, value in record.details.items() if value not in nothing_new]
        parts = ((name.removesuffix("_id").replace("_", " "), self._detail(name, value)) for name, value in said)
        return format_html_join(
            " ", '<span class="audit-detail"><span class="text-secondary">{}</span> {}</span>', parts
        )

    def value_details(self, record: AuditEvent) -> str:
        return to_json(record.details)

    def _detail(self, name: str, value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, dict):
            return ", ".join(f"{key} {self._detail('', part)}" for key, part in value.items() if part)
        if isinstance(value, list):
            return (
                f"{len(value):,}" if len(value) > MOST_LISTED else ", ".join(self._detail("", part) for part in value)
            )
        if isinstance(value, str) and len(value) == ID_LENGTH and value.count("-") == 4:
            if name in ("user", "key"):
                return ui.actor_name({"request": self.request}, UUID(value))
            return value[-8:].upper() if name == "request" else value[-8:]
        return str(value).replace("_", " ")


def _gone(parameter: str, internal_id: UUID) -> str:
    return format_html(
        '<a class="text-secondary text-nowrap small" href="?{}={}"><span class="font-monospace">{}</span> deleted</a>',
        *(parameter, internal_id, internal_id.hex[-8:]),
    )
