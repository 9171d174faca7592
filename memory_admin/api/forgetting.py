"""Forgetting a record, undoing an agent's forgetting, and undoing a change."""

from datetime import datetime
from uuid import UUID

from django.urls import path

from memory_admin.api.base import ApiView, Done, Fields, changes
from memory_admin.api.inputs import Body, Name
from memory_admin.api.runs import RUN
from memory_admin.api.shapes import Reply, about, optional
from memory_admin.cursors import from_microseconds, to_microseconds
from records.lookup import get_record
from records.permissions import Permission
from records.tracing import in_run_about
from retention.forget import Forgetting, forget, undo_forgetting
from retention.undo import undo_change


class RecordForgetting(Body):
    run: Name = optional(RUN)


class ForgottenReply(Reply):
    """Counts of records, earlier versions and derived ones included."""

    deleted: int
    hidden: int = about("Out of recall. An operator can restore them until `delete_after`.")
    held: int = about("Out of recall, and kept until a legal hold ends.")
    delete_after: datetime | None


class RestoredReply(Reply):
    restored: int = about("The record, and all that was hidden with it.")


class UndoneReply(Reply):
    restored: list[UUID] = about("The records that it had replaced, the latest first.")
    deleted: int = about("The record, and all that was made from it.")
    held: int = about("Out of recall, and kept until a legal hold ends.")


class ForgettingView(ApiView):
    def forgotten(self, result: Forgetting, customer_id: UUID | None = None) -> Done:
        counts = {"deleted": len(result.deleted), "hidden": len(result.hidden), "held": len(result.held)}
        end = to_microseconds(result.delete_after) if result.delete_after else None
        return Done(200, counts | {"delete_after": end}, [customer_id])

    def reply(self, done: Done, body: Fields) -> Fields:
        end = done.facts["delete_after"]
        return done.facts | {"delete_after": end and from_microseconds(end)}


class Forget(ForgettingView):
    @changes("Forget a record", body=RecordForgetting, replies={200: ForgottenReply}, needs=Permission.HIDE)
    def post(self, id: UUID, body: Fields) -> Done:
        """With the versions that it replaced and all that derives from them. An operator deletes; an agent hides."""
        record = get_record(self.actor, id)
        actor = in_run_about(self.actor, record, body.get("run", ""))
        return self.forgotten(forget(id, actor=actor), record.customer_id)


class Restore(ApiView):
    @changes("Restore a record that an agent forgot", replies={200: RestoredReply}, needs=Permission.FORGET)
    def post(self, id: UUID) -> Done:
        customer_id = get_record(self.actor, id).customer_id
        return Done(200, {"restored": len(undo_forgetting(id, actor=self.actor))}, [customer_id])


class Undo(ApiView):
    @changes("Undo a change or a correction", replies={200: UndoneReply}, needs=Permission.FORGET)
    def post(self, id: UUID) -> Done:
        """Deletes this record and all that derives from it. What it replaced holds again."""
        customer_id = get_record(self.actor, id).customer_id
        done = undo_change(id, actor=self.actor)
        counts = {"deleted": len(done.deleted), "held": len(done.held)}
        return Done(200, {"restored": [str(old.id) for old in done.restored]} | counts, [customer_id])


urlpatterns = [
    path("records/<uuid:id>/forget", Forget.as_view()),
    path("records/<uuid:id>/restore", Restore.as_view()),
    path("records/<uuid:id>/undo", Undo.as_view()),
]
