"""The list of records, and one record's page."""

from typing import Any

import django_tables2 as tables
from django.db.models import QuerySet
from django.utils import timezone

from memory_admin.accounts.session import seat_of
from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.records import contract, picture
from memory_admin.dashboard.records.changes import OneRecord
from memory_admin.dashboard.records.filters import OUTCOMES, ChartedRecordFilter
from memory_admin.dashboard.records.tables import TickedRecordTable
from memory_admin.dashboard.views import Page
from records.filters import NEWEST_FIRST, RecordFilter
from records.history import lineage_of, versions_of
from records.models import Customer, Record
from records.permissions import Permission
from records.recall.access_log import who_recalled
from records.review import queue
from records.runs.lookup import run_that_wrote
from records.visibility import is_recallable
from records.vocabulary import Authority, Category, State, Status
from records.writing.statements import other_statements
from retention.expiry.deletion_date import deletion_date_of
from retention.holds import Holds
from retention.undo import can_be_undone


class RecordList(ListPage):
    template_name = "records/index.html"
    title = "Records"
    lead = "Everything that is stored, in every status."
    empty_icon = "database"
    empty_title = "No records yet"
    empty_text = "Records appear here when an agent writes one. You can also add one by hand, or import a file."

    def get_queryset(self) -> QuerySet[Record]:
        return Record.objects.filter(workspace=self.workspace).select_related("customer").order_by(*NEWEST_FIRST)

    def get_table(self, rows: Any) -> tables.Table:
        return TickedRecordTable(rows, exclude=() if self.actor.can(Permission.REVIEW) else ["select"])

    def get_filterset(self, rows: QuerySet[Record]) -> RecordFilter:
        return ChartedRecordFilter(self.request.GET, rows, workspace=self.workspace)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(narrowed_to=describe_links(self, self.filterset), **kwargs)


def describe_links(page: Page, filters: Any) -> list[tuple[str, str]]:
    """The filters that only a link sets, so that no list is narrowed without saying so."""
    given = filters.form.cleaned_data if filters.is_valid() else {}
    seat = seat_of(page.request)
    described = []
    if customer_id := given.get("customer_id"):
        customer = Customer.objects.filter(workspace=page.workspace, id=customer_id).first()
        described.append(("Customer", customer.display_name if customer else "unknown"))
    if seat and (author_id := given.get("author_id")):
        described.append(("Written by", seat.names.get(author_id, "unknown")))
    for name, label in (("quarantine", "Quarantine"), ("import_id", "Import")):
        if given.get(name):
            described.append((label, given[name].hex[-8:].upper()))
    if outcome := given.get("outcome"):
        described.append(("When written", OUTCOMES[outcome]))
    if day := given.get("goes_on"):
        described.append(("Due to go on", f"{day.day} {day:%b %Y}"))
    return described


class RecordPage(OneRecord, Page):
    template_name = "records/detail.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        record, status = self.record, self.record.status
        versions, deletion = versions_of(record), deletion_date_of(record)
        is_current = status in (Status.ACTIVE, Status.STALE) and not (record.replaced_by_id or record.quarantine_id)
        return super().get_context_data(
            record=record,
            also_said=[each.said for each in other_statements(record) if not each.is_void],
            standing=contract.standing(record),
            is_recalled=is_recallable(record, timezone.now()),
            category_meaning=contract.CATEGORIES[record.category],
            authority_meaning=contract.AUTHORITIES[record.authority],
            is_correctable=not contract.why_not_correctable(record),
            is_replaceable=is_current and record.category != Category.SUMMARY,
            is_undoable=can_be_undone(record),
            corrected_elsewhere=record.authority == Authority.SYSTEM and contract.why_not_correctable(record),
            is_restorable=record.delete_after is not None and record.delete_after > timezone.now(),
            versions=_paired(versions),
            corrects=next((v for v in versions if v.replaced_by_id == record.id and v.state == State.CORRECTED), None),
            proposals=queue.candidates(self.workspace).filter(replaces=record)[:5],
            picture=picture.draw(record, lineage_of(record), versions),
            readership=who_recalled(self.workspace, Record.objects.filter(id=record.id)),
            written_in=run_that_wrote(self.actor, record),
            deletion=deletion,
            is_overdue=deletion.goes_at is not None and deletion.goes_at <= timezone.now(),
            holds=Holds.active(self.workspace).keeping([record.customer_id], [record.id]).order_by("placed_at"),
            **kwargs,
        )


def _paired(versions: list[Record]) -> list[dict[str, Any]]:
    """Each version beside the one that it replaced."""
    before = {version.replaced_by_id: version for version in reversed(versions)}
    return [{"record": each, "before": before.get(each.id)} for each in versions]
