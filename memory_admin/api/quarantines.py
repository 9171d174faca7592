"""Quarantine: taking a poisoned source out of recall, and deciding on it."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.urls import path

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import NOT_EMPTY, Body, Boolean, Id, Key, Name, Text, Time
from memory_admin.api.shapes import Read, Reply, TextOrNull, about, optional
from records.models import Quarantine
from records.permissions import Permission
from records.review.quarantine import (
    CHUNK,
    Criteria,
    get_quarantine,
    open_quarantine,
    preview,
    reject,
    release,
    require_whole_workspace,
    who_recalled_from,
)


class QuarantineCriteria(Body):
    source_system: Name = optional()
    source_ref: Key = optional()
    key_id: Id = optional("The key that wrote the records, itself or through its tokens.")
    import_id: Id = optional()
    written_from: Time = optional()
    written_until: Time = optional()


class NewQuarantine(QuarantineCriteria):
    note: Text = optional()


class QuarantineRelease(Body):
    records: list[Id] = optional("Left out: all, which closes the quarantine.", max_length=CHUNK)


class QuarantineRejection(QuarantineRelease):
    reason: Annotated[Text, NOT_EMPTY]
    keep_open: Boolean = optional("Rejects all without closing, so that new writes that it covers still wait.")


def _counts(quarantine: Quarantine) -> dict[str, int]:
    return {
        "marked": quarantine.record_count,
        "released": quarantine.released_count,
        "rejected": quarantine.rejected_count,
    }


class QuarantineReply(Reply):
    id: UUID
    source_system: TextOrNull
    source_ref: TextOrNull
    key_id: UUID | None
    import_id: UUID | None
    written_from: datetime | None
    written_until: datetime | None
    selection: Annotated[bool, Read("is_selection")] = about("It has no criteria: a fix in bulk chose its records.")
    note: TextOrNull
    opened_at: datetime
    closed_at: datetime | None
    counts: Annotated[dict[str, int], Read(_counts)] = about("`marked`, `released` and `rejected`.")


class RecallingKeyReply(Reply):
    key_id: Annotated[UUID | None, Read("actor_id")]
    recalls: Annotated[int, Read("times")]
    records: Annotated[int, Read(lambda reader: len(reader.record_ids))]
    customers: Annotated[int, Read(lambda reader: len(reader.customer_ids))]
    first_at: datetime
    last_at: datetime


class ReadershipReply(Reply):
    recalled_by: Annotated[list[RecallingKeyReply], Read("readers")]
    log_read_back_to: Annotated[datetime | None, Read("read_back_to")] = about("Set if older recalls were left out.")


class QuarantinePreviewReply(ReadershipReply):
    counts: dict[str, int]


class QuarantineDetailReply(QuarantineReply, ReadershipReply):
    pass


class QuarantineChange(ApiView):
    def reply(self, done: Done, body: Fields) -> Quarantine:
        return get_quarantine(self.actor, done.facts["id"])


class Quarantines(QuarantineChange):
    @route(
        "List quarantines",
        query=paging.PageQuery,
        replies={200: paging.page_of(QuarantineReply)},
        needs=Permission.INSPECT,
    )
    def get(self, query: Fields) -> dict[str, Any]:
        require_whole_workspace(self.actor)
        return paging.page(self.request, query, self.actor.workspace.quarantines.all(), newest="opened_at")

    @changes("Open a quarantine", body=NewQuarantine, replies={201: QuarantineReply}, needs=Permission.REVIEW)
    def post(self, body: Fields) -> Done:
        """Every record that meets all the criteria leaves recall, at every date, before the reply is sent."""
        criteria = Criteria(**{name: value for name, value in body.items() if name != "note"})
        return Done(201, {"id": open_quarantine(criteria, body.get("note", ""), actor=self.actor).id})


class QuarantinePreview(ApiView):
    @route(
        "Preview a quarantine", body=QuarantineCriteria, replies={200: QuarantinePreviewReply}, needs=Permission.INSPECT
    )
    def post(self, body: Fields) -> dict[str, Any]:
        found = preview(Criteria(**body), actor=self.actor)
        return ReadershipReply.of(found.readership, counts=found.counts)


class OneQuarantine(ApiView):
    @route("Read a quarantine", replies={200: QuarantineDetailReply}, needs=Permission.INSPECT)
    def get(self, id: UUID) -> dict[str, Any]:
        """With the keys that recalled its records. `GET /records?quarantine=ID` lists those that it still holds."""
        quarantine = get_quarantine(self.actor, id)
        return QuarantineReply.of(quarantine) | ReadershipReply.of(who_recalled_from(quarantine))


class ReleaseQuarantine(QuarantineChange):
    @changes(
        "Release quarantined records", body=QuarantineRelease, replies={200: QuarantineReply}, needs=Permission.REVIEW
    )
    def post(self, body: Fields, id: UUID) -> Done:
        release(id, body.get("records"), actor=self.actor)
        return Done(200, {"id": id})


class RejectQuarantine(QuarantineChange):
    @changes(
        "Reject quarantined records", body=QuarantineRejection, replies={200: QuarantineReply}, needs=Permission.REVIEW
    )
    def post(self, body: Fields, id: UUID) -> Done:
        """What they had replaced is in force again. All includes the writes that it has since sent to review."""
        reject(id, body["reason"], body.get("records"), actor=self.actor, keep_open=body.get("keep_open", False))
        return Done(200, {"id": id})


urlpatterns = [
    path("quarantines", Quarantines.as_view()),
    path("quarantines/preview", QuarantinePreview.as_view()),
    path("quarantines/<uuid:id>", OneQuarantine.as_view()),
    path("quarantines/<uuid:id>/release", ReleaseQuarantine.as_view()),
    path("quarantines/<uuid:id>/reject", RejectQuarantine.as_view()),
]
