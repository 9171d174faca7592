from typing import Any

import django_tables2 as tables
from django.template.loader import render_to_string
from django.utils.html import format_html

from memory_admin.dashboard.tables import (
    AuthorityColumn,
    CustomerColumn,
    PlainValueColumn,
    StatusColumn,
    Table,
    TimeColumn,
)
from memory_admin.dashboard.templatetags.record_parts import start
from records.models import Record
from records.validation import to_json


def _exported(**options: Any) -> tables.Column:
    return PlainValueColumn(visible=False, **options)


class RecordTable(Table):
    text = PlainValueColumn("Record", attrs={"td": {"class": "record-cell"}})
    customer = CustomerColumn("Customer", attrs={"td": {"class": "customer-cell"}})
    category = tables.Column("Category", attrs={"td": {"class": "text-nowrap"}})
    authority = AuthorityColumn("Authority")
    status = StatusColumn("Status")
    created_at = TimeColumn("Written", relative=True, orderable=True, initial_sort_descending=True)

    id = _exported(verbose_name="Id")
    key = _exported()
    json = _exported(verbose_name="Value", empty_values=(), accessor="value")
    purpose = _exported()
    case = _exported()
    verified = _exported()
    sensitive = _exported(empty_values=())
    source_system = _exported()
    source_ref = _exported()
    valid_from = _exported()
    valid_until = _exported()

    def render_text(self, record: Record) -> str:
        return render_to_string("records/parts/cell.html", {"record": record})

    def value_text(self, record: Record) -> str:
        return record.text

    def value_category(self, record: Record) -> str:
        return record.category

    def value_sensitive(self, record: Record) -> str:
        return " ".join(record.sensitive)

    def value_json(self, record: Record) -> str:
        return "" if record.value is None else to_json(record.value)


class TickedRecordTable(RecordTable):
    """Its boxes belong to the page's form `decide`."""

    select = tables.Column("", empty_values=(), exclude_from_export=True, attrs={"td": {"class": "w-1"}})

    class Meta:
        sequence = ("select", "...")

    def render_select(self, record: Record) -> str:
        box = '<input class="form-check-input" type="checkbox" name="ids" value="{}" form="decide" aria-label="{}">'
        return format_html(box, record.id, f"Select {start(record.text, 60)}")
