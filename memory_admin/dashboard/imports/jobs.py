"""The list of imports, and one import from its dry run on."""

from hashlib import sha256
from typing import Any

import django_filters as filters
import django_tables2 as tables
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from memory_admin.dashboard.imports.base import ImportView, steps_at, without_flags
from memory_admin.dashboard.imports.refused import refused_as_csv
from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.tables import ActorColumn, PlainValueColumn, Table, TimeColumn
from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.views import Action, Page, go_to
from records.change import change
from records.errors import Conflict
from records.importing.jobs import cancel_import, start_import
from records.importing.readers.refusals import Refusal
from records.models import Quarantine
from records.models.transfer import ImportJob
from records.permissions import Permission

State = ImportJob.State
REFUSALS_SHOWN = 50
TONES = {
    State.UPLOADED: "yellow",
    State.CHECKING: "blue",
    State.CHECKED: "yellow",
    State.IMPORTING: "blue",
    State.DONE: "green",
    State.STOPPED: "grey",
}


def state_badge(job: ImportJob) -> str:
    return ui.badge(State(job.state).label, TONES[State(job.state)])


class CountColumn(PlainValueColumn):
    """A dry run's counts would pass for records that are stored, so only an import's are shown."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args, attrs={"th": {"class": "text-end"}, "td": {"class": "text-end"}})

    def render(self, value: int, record: ImportJob) -> str:
        return f"{value:,}" if record.started_at else "—"

    def value(self, value: int, record: ImportJob) -> int | None:  # type: ignore[override]
        return value if record.started_at else None


class ImportTable(Table):
    file_name = PlainValueColumn("File", orderable=True, empty_values=())
    state = PlainValueColumn("Status", orderable=True)
    accepted = CountColumn("Accepted")
    review = CountColumn("For review")
    duplicate = CountColumn("Already here")
    refused = CountColumn("Refused")
    author_id = ActorColumn("By", kind="author_kind")
    created_at = TimeColumn("When", orderable=True)

    def render_file_name(self, record: ImportJob) -> str:
        url = reverse("imports:detail", args=[record.id])
        return format_html('<a href="{}">{}</a>', url, ui.user_text(record.title))

    def render_state(self, record: ImportJob) -> str:
        return state_badge(record)


class ImportFilter(filters.FilterSet):
    q = filters.CharFilter("file_name", "icontains", label="File name", max_length=255)
    state = filters.ChoiceFilter(choices=State.choices, label="Status", empty_label="Any")


class ImportList(ListPage):
    permission = Permission.IMPORT
    template_name = "imports/index.html"
    title = "Import and export"
    lead = "Bring in memories from a spreadsheet or another memory tool, and take everything out again."
    table_class: type[tables.Table] = ImportTable
    filterset_class = ImportFilter

    def get_queryset(self) -> QuerySet[ImportJob]:
        return ImportJob.objects.filter(workspace=self.workspace).order_by("-created_at", "-id")


class ImportDetail(ImportView, Page):
    template_name = "imports/detail.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if self.job.state == State.UPLOADED and self.job.is_waiting:
            return redirect(self.url_of("match"))
        return super().get(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        job = self.job
        step = 5 if job.state == State.DONE else 4 if job.started_at else 3
        refusals = [] if job.is_running else job.refused_rows.order_by("row", "id")[:REFUSALS_SHOWN]
        quarantines = Quarantine.objects.filter(workspace=self.workspace, import_id=job.id, closed_at=None)
        return super().get_context_data(
            job=job,
            badge=state_badge(job),
            matching=_matching_of(job),
            steps=steps_at(step),
            error=without_flags(job.error),
            new_records=job.accepted + job.review,
            refusals=[Refusal(each.row, without_flags(each.cause), each.cells) for each in refusals],
            quarantine=quarantines.first(),
            **kwargs,
        )


class Progress(ImportView, Page):
    template_name = "imports/progress.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.job.is_running:
            return go_to(request, self.url_of("detail"))
        return super().get(request, job=self.job)


class Start(ImportView, Action):
    def act(self) -> str:
        with change(self.actor):
            self.load()
            if self.request.POST.get("matching") not in (None, _matching_of(self.job)):
                raise Conflict("Nothing was imported: the matching has changed since. Check this dry run.")
            start_import(self.job.id, actor=self.actor)
        return self.url_of("detail")


class Cancel(ImportView, Action):
    def act(self) -> str:
        cancel_import(self.job.id, actor=self.actor)
        messages.success(self.request, "The import's files are deleted.")
        return self.url_of("detail")


class RefusedRows(ImportView):
    def get(self, request: HttpRequest, **kwargs: Any) -> StreamingHttpResponse:
        with change(self.actor) as tx:
            tx.audit("import.refusals_downloaded", import_id=self.job.id)
        rows = self.job.refused_rows.order_by("row", "id").values_list("row", "cause", "cells")
        return StreamingHttpResponse(
            refused_as_csv(Refusal(*row) for row in rows.iterator()),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": 'attachment; filename="refused-rows.csv"'},
        )


def _matching_of(job: ImportJob) -> str:
    return sha256(ascii(job.options).encode()).hexdigest()
