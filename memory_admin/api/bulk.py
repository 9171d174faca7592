"""Correcting, forgetting or quarantining many records, after a preview."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.urls import path

from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import MAX_ITEMS, NOT_EMPTY, Body, Boolean, CustomerId, Id, Text
from memory_admin.api.records import RecordCriteria, filtered
from memory_admin.api.shapes import Read, Reply, TextOrNull, about, one_of, optional
from records.errors import Invalid
from records.models import Record
from records.permissions import Permission
from retention.bulk.job import get_fix, start_fix, stop_fix
from retention.bulk.preview import Preview, preview_fix
from retention.bulk.rules import Fix, Skip
from retention.models.bulk import BulkAction, BulkFix, BulkStatus

WHY_SKIPPED = f"Counts by cause: {', '.join(f'`{each}`' for each in Skip.values)}."


class BulkFilter(RecordCriteria, Body):
    customer: CustomerId = optional()


class BulkChoice(Body):
    filter: BulkFilter = optional("The parameters of `GET /records`. An empty one means every record.")
    records: Annotated[list[Id], NOT_EMPTY] = optional("In place of `filter`.", max_length=MAX_ITEMS)
    action: BulkAction
    find: Text = optional("To correct: whole words, in the text, the value and the excerpt.")
    replace: Text = optional("To correct: what takes their place. An empty one takes them out.")
    match_case: Boolean = optional()
    reason: Text = optional("Kept with each correction, or as the quarantine's note.")


class NewBulkFix(BulkChoice):
    digest: Text = about("From the preview.")


class BulkContentReply(Reply):
    text: str
    value: Any
    excerpt: Annotated[TextOrNull, Read("source_excerpt")]


class BulkSampleReply(Reply):
    id: UUID
    before: BulkContentReply
    after: BulkContentReply | None = about("Only of a correction.")


class BulkPreviewReply(Reply):
    records: int = about("How many it will change.")
    customers: int
    derived: int = about("Other records, made from those. They go stale, or are forgotten too.")
    versions: int = about("Earlier versions, which are forgotten too.")
    held: int = about("Under a legal hold, so forgetting only hides them.")
    skipped: dict[str, int] = about(WHY_SKIPPED)
    samples: list[BulkSampleReply]
    digest: str


class BulkFixReply(Reply):
    id: UUID
    action: Annotated[str, one_of(BulkAction.values)]
    status: Annotated[str, one_of(BulkStatus.values)]
    records: Annotated[int, Read("total")] = about("As in the preview.")
    done: int = about("How many of those it has come to.")
    changed: int
    skipped: dict[str, int] = about(WHY_SKIPPED)
    quarantine: Annotated[UUID | None, Read("quarantine_id")]
    created_at: datetime
    finished_at: datetime | None


class BulkView(ApiView):
    def preview(self, body: Fields) -> Preview:
        if ("filter" in body) == ("records" in body):
            raise Invalid.at("filter", "give either this or `records`.")
        if not body.get("filter", {}).get("q", "?").strip():
            raise Invalid.at("filter.q", "must not be empty.")  # it would match every record
        for name, part in (self.sent.get("filter") or {}).items():
            if part is None:  # a variable that was never set would widen the choice
                raise Invalid.at(f"filter.{name}", "must not be null. Leave it out to match every record.")
        chosen = (
            filtered(body["filter"], self.actor) if "filter" in body else Record.objects.filter(id__in=body["records"])
        )
        fix = Fix(**{name: body[name] for name in ("action", "find", "replace", "match_case") if name in body})
        return preview_fix(fix, chosen, actor=self.actor)

    def reply(self, done: Done, body: Fields) -> BulkFix:
        return get_fix(self.actor, done.facts["id"])


class PreviewBulkFix(BulkView):
    @route("Preview a fix in bulk", body=BulkChoice, replies={200: BulkPreviewReply}, needs=Permission.REVIEW)
    def post(self, body: Fields) -> Fields:
        """It changes nothing. `system` records are always skipped."""
        found = self.preview(body)
        samples = [{"id": old.id, "before": old, "after": None if new is old else new} for old, new in found.samples]
        counts = {name: len(getattr(found, name)) for name in ("customers", "derived", "versions", "held")}
        return counts | {
            "records": len(found.seen),
            "skipped": found.skipped,
            "samples": samples,
            "digest": found.digest,
        }


class BulkFixes(BulkView):
    @changes("Start a fix in bulk", body=NewBulkFix, replies={202: BulkFixReply}, needs=Permission.REVIEW)
    def post(self, body: Fields) -> Done:
        """Send the preview's body and its `digest`. If the preview is stale, the reply is 409 and nothing changes."""
        return Done(202, {"id": start_fix(self.found, body["digest"], body.get("reason", ""), actor=self.actor).id})

    @contextmanager
    def prepared(self, body: Fields) -> Iterator[None]:
        self.found = self.preview(NewBulkFix.parse(self.sent, self.actor.workspace.zone))
        yield


class OneBulkFix(ApiView):
    @route("Read a fix in bulk", replies={200: BulkFixReply}, needs=Permission.INSPECT)
    def get(self, id: UUID) -> BulkFix:
        return get_fix(self.actor, id)


class StopBulkFix(BulkView):
    @changes("Stop a fix in bulk", replies={200: BulkFixReply}, needs=Permission.REVIEW)
    def post(self, id: UUID) -> Done:
        """What it has changed stays changed."""
        return Done(200, {"id": stop_fix(id, actor=self.actor).id})


urlpatterns = [
    path("records/bulk", BulkFixes.as_view()),
    path("records/bulk/preview", PreviewBulkFix.as_view()),
    path("records/bulk/<uuid:id>", OneBulkFix.as_view()),
    path("records/bulk/<uuid:id>/stop", StopBulkFix.as_view()),
]
