"""A reviewer's decisions on candidates and on stale records."""

from uuid import UUID

from django.urls import path

from memory_admin.api.base import ApiView, Done, Fields, changes
from memory_admin.api.inputs import Body, Id, Json, Text
from memory_admin.api.representations import RecordReply
from memory_admin.api.shapes import optional
from records.lookup import get_record
from records.models import Record
from records.permissions import Permission
from records.review.decisions import approve, reject
from records.review.stale import confirm, let_go


class RecordApproval(Body):
    text: Text = optional("An edit. The accepted record is then a new one, with its own id.")
    value: Json = optional("An edit, like `text`.")
    replaces: Id = optional("A current record that the candidate replaces.")


class RecordRejection(Body):
    reason: Text = optional()


class Decision(ApiView):
    def decided(self, record: Record) -> Done:
        return Done(200, {"id": record.id}, [record.customer_id], record)

    def reply(self, done: Done, body: Fields) -> object:
        return done.live or get_record(self.actor, done.facts["id"])


class Approve(Decision):
    @changes("Approve a candidate", body=RecordApproval, replies={200: RecordReply}, needs=Permission.REVIEW)
    def post(self, id: UUID, body: Fields) -> Done:
        """It becomes active and verified, and keeps its authority. Of two decisions, the second gets 409."""
        return self.decided(approve(id, **body, actor=self.actor))


class Reject(Decision):
    @changes("Reject a candidate", body=RecordRejection, replies={200: RecordReply}, needs=Permission.REVIEW)
    def post(self, id: UUID, body: Fields) -> Done:
        """The same content does not come back from the same source ref."""
        return self.decided(reject(id, **body, actor=self.actor))


class Confirm(Decision):
    @changes("Confirm a stale record", replies={200: RecordReply}, needs=Permission.REVIEW)
    def post(self, id: UUID) -> Done:
        """It still holds, so it is active again, and verified."""
        return self.decided(confirm(id, actor=self.actor))


class LetGo(Decision):
    @changes("Let a stale record go", replies={200: RecordReply}, needs=Permission.REVIEW)
    def post(self, id: UUID) -> Done:
        """Its validity ends now. Retention decides when it is deleted."""
        return self.decided(let_go(id, actor=self.actor))


urlpatterns = [
    path("records/<uuid:id>/approve", Approve.as_view()),
    path("records/<uuid:id>/reject", Reject.as_view()),
    path("records/<uuid:id>/confirm", Confirm.as_view()),
    path("records/<uuid:id>/let-go", LetGo.as_view()),
]
