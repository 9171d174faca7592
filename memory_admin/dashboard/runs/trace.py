"""A run's page."""

from typing import Any

from django.core.paginator import Paginator

from memory_admin.dashboard.records.contract import why_not_correctable
from memory_admin.dashboard.views import Page
from records.models import Record
from records.runs.lookup import get_run
from records.runs.trace import trace_of
from records.sight import note_opened
from records.vocabulary import Way

STEPS_A_PAGE = 50


class RunPage(Page):
    template_name = "runs/detail.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        run = get_run(self.actor, self.kwargs["id"])
        note_opened(run.customer_id, Way.CUSTOMER)
        steps = trace_of(run, self.actor)
        page = Paginator(steps, STEPS_A_PAGE).get_page(self.request.GET.get("page"))
        reported = {entry.record_id: entry for step in steps for entry in step.entries if entry.is_reported}
        entries = [*reported.values(), *(entry for step in page for entry in step.entries)]
        records: list[Any] = [entry.record for entry in entries if entry.record]
        later = Record.objects.in_bulk({each.replaced_by_id for each in records if each.replaced_by_id})
        for each in records:
            each.next_version = later.get(each.replaced_by_id)
            each.is_correctable = not why_not_correctable(each)
        return super().get_context_data(run=run, page=page, reported=list(reported.values()), **kwargs)
