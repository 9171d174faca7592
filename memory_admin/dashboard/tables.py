"""The table and the columns that lists share. Each shows markup on the page and gives plain values to an export."""

from datetime import datetime
from typing import Any

import django_tables2 as tables
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.templatetags.record_parts import marks
from records.models import Customer, Record


class Table(tables.Table):
    """A column sorts only if it says `orderable=True`, since a sort without an index reads the whole workspace."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"orderable": False, "template_name": "dashboard/table.html"} | kwargs)


class PlainValueColumn(tables.Column):
    def value(self, value: Any) -> Any:
        return value


class TextColumn(PlainValueColumn):
    """What a user or an agent wrote: in its own direction, and shortened on the page."""

    def __init__(self, *args: Any, length: int = 160, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.length = length

    def render(self, value: Any) -> str:
        return ui.user_text(Truncator(str(value)[: self.length * 4]).chars(self.length))


class TimeColumn(PlainValueColumn):
    def __init__(self, *args: Any, relative: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.relative = relative

    def render(self, value: datetime) -> str:
        return ui.ago(value) if self.relative else ui.when(value)


class StatusColumn(tables.Column):
    """A record's status, and the quarantine that stands beside it."""

    def render(self, record: Record) -> str:
        return marks(record)

    def value(self, record: Record) -> str:
        return f"{record.status}, quarantined" if record.quarantine_id else str(record.status)


class AuthorityColumn(tables.Column):
    def render(self, value: str) -> str:
        return ui.authority_badge(value.lower())

    def value(self, value: str) -> str:
        return value.lower()


class CustomerColumn(tables.Column):
    empty_values = ()

    def render(self, value: Customer | None) -> str:
        if not value:
            return ui.badge("Shared", icon_name="world")
        url = reverse("customers:detail", args=[value.pk])
        return format_html('<a href="{}">{}</a>', url, ui.user_text(value.display_name))

    def value(self, value: Customer | None) -> str:
        return value.external_id if value else ""


class ActorColumn(tables.Column):
    """Who did it. `accessor` leads to the id; `kind` names the row's attribute that holds an `ActorKind`."""

    empty_values = ()

    def __init__(self, *args: Any, kind: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kind = kind

    def render(self, value: Any, record: Any, table: Table) -> str:
        return ui.actor_name({"request": table.request}, value, getattr(record, self.kind, ""))
