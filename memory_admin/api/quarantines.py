"""Quarantine: taking a poisoned source out of recall, and deciding on it."""

from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework import serializers

from memory_admin.api import paging, strict
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from records.models import Quarantine
from records.permissions import Permission
from records.recall.access_log import Readership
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
from records.validation import MAX_KEY_LENGTH


class QuarantineCriteria(strict.Body):
    source_system = strict.Name(required=False)
    source_ref = strict.Name(required=False, max_length=MAX_KEY_LENGTH)
    key_id = strict.Id(required=False, help_text="The key that wrote the records, itself or through its tokens.")
    import_id = strict.Id(required=False)
    written_from = strict.Time(required=False)
    written_until = strict.Time(required=False)


class NewQuarantine(QuarantineCriteria):
    note = strict.Text(required=False)


class QuarantineRelease(strict.Body):
    records = strict.List(
        child=strict.Id(), required=False, max_length=CHUNK, help_text="Left out: all, which closes the quarantine."
    )


class QuarantineRejection(QuarantineRelease):
    reason = strict.Text(allow_blank=False)


class QuarantineSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    source_system = serializers.CharField(allow_null=True)
    source_ref = serializers.CharField(allow_null=True)
    key_id = serializers.UUIDField(allow_null=True)
    import_id = serializers.UUIDField(allow_null=True)
    written_from = serializers.DateTimeField(allow_null=True)
    written_until = serializers.DateTimeField(allow_null=True)
    note = serializers.CharField(allow_null=True)
    opened_at = serializers.DateTimeField()
    closed_at = serializers.DateTimeField(allow_null=True)
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="`marked`, `released` and `rejected`.")


class RecallingKeySerializer(serializers.Serializer):
    key_id = serializers.UUIDField(allow_null=True)
    recalls = serializers.IntegerField()
    records = serializers.IntegerField()
    customers = serializers.IntegerField()
    first_at = serializers.DateTimeField()
    last_at = serializers.DateTimeField()


class ReadershipSerializer(serializers.Serializer):
    recalled_by = RecallingKeySerializer(many=True)
    log_read_back_to = serializers.DateTimeField(allow_null=True, help_text="Set if older recalls were left out.")


class QuarantinePreviewSerializer(ReadershipSerializer):
    counts = serializers.DictField(child=serializers.IntegerField())


class QuarantineDetailSerializer(QuarantineSerializer, ReadershipSerializer):
    pass


def show(quarantine: Quarantine) -> dict[str, Any]:
    names = [name for name in QuarantineSerializer().get_fields() if name != "counts"]
    counts = {
        "marked": quarantine.record_count,
        "released": quarantine.released_count,
        "rejected": quarantine.rejected_count,
    }
    return {name: getattr(quarantine, name) or None for name in names} | {"counts": counts}


def show_readership(readership: Readership) -> dict[str, Any]:
    keys = [
        {
            "key_id": reader.actor_id,
            "recalls": reader.times,
            "records": len(reader.record_ids),
            "customers": len(reader.customer_ids),
            "first_at": reader.first_at,
            "last_at": reader.last_at,
        }
        for reader in readership.readers
    ]
    return {"recalled_by": keys, "log_read_back_to": readership.read_back_to}


class QuarantineChange(ApiView):
    def reply(self, done: Done, body: Fields) -> dict[str, Any]:
        return show(get_quarantine(self.actor, done.facts["id"]))


class Quarantines(QuarantineChange):
    @route(
        "List quarantines",
        query=paging.PageQuery,
        replies={200: paging.page_of(QuarantineSerializer)},
        needs=Permission.INSPECT,
    )
    def get(self, query: Fields) -> dict[str, Any]:
        require_whole_workspace(self.actor)
        return paging.page(self.request, query, self.actor.workspace.quarantines.all(), show, newest="opened_at")

    @changes("Open a quarantine", body=NewQuarantine, replies={201: QuarantineSerializer}, needs=Permission.REVIEW)
    def post(self, body: Fields) -> Done:
        """Every record that meets all the criteria leaves recall, at every date, before the reply is sent."""
        criteria = Criteria(**{name: value for name, value in body.items() if name != "note"})
        return Done(201, {"id": open_quarantine(criteria, body.get("note", ""), actor=self.actor).id})


class QuarantinePreview(ApiView):
    @route(
        "Preview a quarantine",
        body=QuarantineCriteria,
        replies={200: QuarantinePreviewSerializer},
        needs=Permission.INSPECT,
    )
    def post(self, body: Fields) -> dict[str, Any]:
        found = preview(Criteria(**body), actor=self.actor)
        return {"counts": found.counts, **show_readership(found.readership)}


class OneQuarantine(ApiView):
    @route("Read a quarantine", replies={200: QuarantineDetailSerializer}, needs=Permission.INSPECT)
    def get(self, id: UUID) -> dict[str, Any]:
        """With the keys that recalled its records. `GET /records?quarantine=ID` lists those that it still holds."""
        quarantine = get_quarantine(self.actor, id)
        return show(quarantine) | show_readership(who_recalled_from(quarantine))


class ReleaseQuarantine(QuarantineChange):
    @changes(
        "Release quarantined records",
        body=QuarantineRelease,
        replies={200: QuarantineSerializer},
        needs=Permission.REVIEW,
    )
    def post(self, body: Fields, id: UUID) -> Done:
        release(id, body.get("records"), actor=self.actor)
        return Done(200, {"id": id})


class RejectQuarantine(QuarantineChange):
    @changes(
        "Reject quarantined records",
        body=QuarantineRejection,
        replies={200: QuarantineSerializer},
        needs=Permission.REVIEW,
    )
    def post(self, body: Fields, id: UUID) -> Done:
        """What they had replaced is in force again."""
        reject(id, body["reason"], body.get("records"), actor=self.actor)
        return Done(200, {"id": id})


urlpatterns = [
    path("quarantines", Quarantines.as_view()),
    path("quarantines/preview", QuarantinePreview.as_view()),
    path("quarantines/<uuid:id>", OneQuarantine.as_view()),
    path("quarantines/<uuid:id>/release", ReleaseQuarantine.as_view()),
    path("quarantines/<uuid:id>/reject", RejectQuarantine.as_view()),
]
