"""Writing, reading and correcting records."""

from uuid import UUID

from django.urls import path
from django.utils import timezone

from memory_admin.api import paging, strict, written
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.drafts import NewRecord, draft_of
from memory_admin.api.representations import (
    RecordInReachSerializer,
    RecordSerializer,
    ready_to_show,
    recalled_record,
    standing,
    whole_record,
)
from memory_admin.api.written import WrittenRecordSerializer
from records.filters import MAX_QUERY_LENGTH, RecordFilter
from records.lookup import get_record, records_in_reach
from records.permissions import Permission
from records.recall.access_log import log_get
from records.validation import MAX_KEY_LENGTH
from records.visibility import is_recallable
from records.vocabulary import Authority, Category, Status
from records.writing.correct import Correction, correct
from records.writing.propose import authorise
from records.writing.write import write_record


class RecordQuery(paging.PageQuery):
    customer = strict.Name(required=False)
    status = strict.Choice(Status.values, required=False)
    category = strict.Choice(Category.values, required=False)
    q = strict.Text(required=False, max_length=MAX_QUERY_LENGTH, help_text="Words that the record holds.")
    authority = strict.Choice(Authority.values, required=False)
    purpose = strict.Name(required=False)
    case = strict.Name(required=False)
    key = strict.Name(required=False, max_length=MAX_KEY_LENGTH)
    source_system = strict.Name(required=False)
    source_ref = strict.Name(required=False, max_length=MAX_KEY_LENGTH)
    shared = strict.Boolean(required=False)
    verified = strict.Boolean(required=False)
    quarantined = strict.Boolean(required=False)
    quarantine = strict.Id(required=False)
    author_id = strict.Id(required=False, help_text="The key or user that wrote it.")
    import_id = strict.Id(required=False)
    created_from = strict.Time(required=False)
    created_until = strict.Time(required=False)


class RecordCorrection(strict.Body):
    text = strict.Text(required=False)
    value = strict.Json(required=False)
    valid_from = strict.Time(required=False)
    valid_until = strict.Time(required=False, allow_null=True, help_text="Null removes the end.")
    reason = strict.Text(required=False, help_text="Kept with the new record, for operators.")
    authority = strict.Choice(Authority.values, required=False, help_text="By default the credential's lowest.")


WRITE_REPLIES = {201: WrittenRecordSerializer, 200: WrittenRecordSerializer}


class Records(ApiView):
    @route("List records", query=RecordQuery, replies={200: paging.page_of(RecordSerializer)}, needs=Permission.INSPECT)
    def get(self, query: Fields) -> Fields:
        """In every status, newest first."""
        asked = {name: str(part).lower() if isinstance(part, bool) else part for name, part in query.items()}
        found = RecordFilter(asked, records_in_reach(self.actor), workspace=self.actor.workspace).qs
        return paging.page(self.request, query, ready_to_show(found), whole_record)

    @changes("Write a record", body=NewRecord, replies=WRITE_REPLIES, needs=Permission.WRITE)
    def post(self, body: Fields) -> Done:
        """The write policy accepts it, holds it for review, or refuses it. A duplicate is 200 with the existing id."""
        result = write_record(draft_of(body, self.actor), actor=self.actor)
        return Done(written.status_of(result), written.facts_of(result), [result.record.customer_id], result.draft)

    def reply(self, done: Done, body: Fields) -> Fields:
        whole = written.records_for_operator(self.actor, [done.facts]).get(done.facts["id"])
        shown = whole or written.as_sent(done.live or authorise(draft_of(body, self.actor), self.actor))
        return written.with_facts(shown, done.facts)


class OneRecord(ApiView):
    @route("Read a record", replies={200: RecordInReachSerializer})
    def get(self, id: UUID) -> Fields:
        """An operator reads any record. Anyone else gets the content only while recall would give it."""
        record = get_record(self.actor, id)
        if self.actor.can(Permission.INSPECT):
            return whole_record(record)
        if not is_recallable(record, timezone.now()):
            return standing(record)
        log_get(record, actor=self.actor)
        return recalled_record(record, record.customer.external_id if record.customer else None) | standing(record)


class CorrectRecord(ApiView):
    @changes("Correct a record", body=RecordCorrection, replies=WRITE_REPLIES, needs=Permission.CORRECT)
    def post(self, id: UUID, body: Fields) -> Done:
        """For a record that was never true. The new one keeps its scope, and every part that is not named here."""
        result = correct(id, Correction(**body), actor=self.actor)
        facts = written.facts_of(result) | {"replaces": str(id), "authority": result.record.authority}
        return Done(written.status_of(result), facts, [result.record.customer_id])

    def reply(self, done: Done, body: Fields) -> Fields:
        whole = written.records_for_operator(self.actor, [done.facts]).get(done.facts["id"])
        return written.with_facts(whole or {name: body[name] for name in body if name != "reason"}, done.facts)


urlpatterns = [
    path("records", Records.as_view()),
    path("records/<uuid:id>", OneRecord.as_view()),
    path("records/<uuid:id>/correct", CorrectRecord.as_view()),
]
