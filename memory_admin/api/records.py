"""Writing, reading and correcting records."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated
from uuid import UUID

from django.urls import path
from django.utils import timezone
from pydantic import BaseModel

from memory_admin.api import paging, written
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.drafts import NewRecord, draft_of
from memory_admin.api.inputs import Body, Boolean, Id, Json, Key, Name, Query, Text, Time
from memory_admin.api.recall import RecallResultReply, unranked
from memory_admin.api.representations import (
    RecalledRecordReply,
    RecordInReachReply,
    RecordReply,
    ready_to_show,
    standing,
)
from memory_admin.api.runs import RUN
from memory_admin.api.shapes import Reply, about, one_of, optional
from memory_admin.api.written import WrittenRecordReply
from records.actor import Actor
from records.change import open_change
from records.errors import NotFound, Problem
from records.filters import MAX_QUERY_LENGTH, RecordFilter
from records.lookup import get_record, records_in_reach
from records.models import RecordQuerySet
from records.permissions import Permission
from records.recall.access_log import log_get
from records.runs.outcomes import correct_and_settle
from records.tracing import in_run_about
from records.visibility import in_its_arm, is_recallable, kept_from_baseline
from records.vocabulary import Authority, Category, Outcome, Sensitive, Status
from records.writing.correct import Correction
from records.writing.draft import Draft
from records.writing.outdate import outdate
from records.writing.propose import authorise
from records.writing.related import related_to_write
from records.writing.write import Written, ready_to_write


class RecordCriteria(BaseModel):
    customer: Name = optional()
    status: Status = optional()
    category: Category = optional()
    q: Text = optional("Words that the record holds.", max_length=MAX_QUERY_LENGTH)
    authority: Authority = optional()
    purpose: Name = optional()
    case: Name = optional()
    key: Key = optional()
    source_system: Name = optional()
    source_ref: Key = optional()
    shared: Boolean = optional()
    verified: Boolean = optional()
    sensitive: Annotated[str, one_of(["any", "none", *Sensitive.values])] = optional("A label, any label, or none.")
    quarantined: Boolean = optional()
    quarantine: Id = optional()
    author_id: Id = optional("The key or user that wrote it.")
    import_id: Id = optional()
    created_from: Time = optional()
    created_until: Time = optional()


class RecordQuery(RecordCriteria, paging.PageQuery):
    pass


def filtered(criteria: Fields, actor: Actor) -> RecordQuerySet:
    asked = {name: str(part).lower() if isinstance(part, bool) else part for name, part in criteria.items()}
    return RecordFilter(asked, records_in_reach(actor).filter(in_its_arm(actor.run)), workspace=actor.workspace).qs


class RecordWrite(NewRecord):
    related: Boolean = optional("Lists records that this one may repeat or outdate.")


class RecordWriteReply(WrittenRecordReply):
    related: list[RecallResultReply] = optional(
        "If asked for: up to five that the credential can recall, nearest first."
    )


class RecordCorrection(Body):
    text: Text = optional()
    value: Json = optional()
    valid_from: Time = optional()
    valid_until: Time | None = optional("Null removes the end.")
    reason: Text = optional("Kept with the new record, for operators.")
    authority: Authority = optional("By default the credential's lowest.")
    run: Name = optional(RUN)


class RecordOutdating(Body):
    by: Id = about("A later record of the same customer, case and purpose.")
    authority: Authority = optional("Of whoever says so. By default the credential's highest.")
    run: Name = optional(RUN)


class InRunQuery(Query):
    run: Name = optional(RUN)


class OutdatedReply(Reply):
    outcome: Annotated[str, one_of([Outcome.ACCEPTED.value, Outcome.REVIEW.value])] = about(
        "With `review`, both records stay in use until a reviewer decides."
    )


WRITE_REPLIES = {201: WrittenRecordReply, 200: WrittenRecordReply}


def _in_its_run(actor: Actor, record_id: UUID, body: Fields) -> Actor:
    return in_run_about(actor, get_record(actor, record_id), body["run"]) if "run" in body else actor


def _without_run(body: Fields) -> Fields:
    return {name: part for name, part in body.items() if name != "run"}


class Records(ApiView):
    write: Callable[..., list[Written | Problem]]

    @route("List records", query=RecordQuery, replies={200: paging.page_of(RecordReply)}, needs=Permission.INSPECT)
    def get(self, query: Fields) -> Fields:
        """In every status, newest first."""
        found = filtered(query, self.actor)
        return paging.page(self.request, query, ready_to_show(found))

    @changes(
        "Write a record", body=RecordWrite, replies=dict.fromkeys((201, 200), RecordWriteReply), needs=Permission.WRITE
    )
    def post(self, body: Fields) -> Done:
        """The write policy accepts it, holds it for review, or refuses it. A duplicate is 200 with the existing id."""
        (result,) = self.write(open_change(), is_last=True)
        if isinstance(result, Problem):
            raise result
        return Done(written.status_of(result), written.facts_of(result), [result.record.customer_id], result.draft)

    @contextmanager
    def prepared(self, body: Fields) -> Iterator[None]:
        try:
            draft: Draft | Problem = draft_of(body, self.actor)
        except Problem as problem:
            draft = problem
        with ready_to_write([draft], actor=self.actor) as self.write:
            yield

    def reply(self, done: Done, body: Fields) -> Fields:
        whole = written.records_for_operator(self.actor, [done.facts]).get(done.facts["id"])
        draft = done.live or authorise(draft_of(body, self.actor), self.actor)
        reply = written.with_facts(whole or written.as_sent(draft), done.facts)
        if body.get("related"):
            related = related_to_write(draft, UUID(done.facts["id"]), actor=self.actor)
            reply["related"] = [unranked(each, draft.customer) for each in related]
        return reply


class OneRecord(ApiView):
    @route("Read a record", query=InRunQuery, replies={200: RecordInReachReply})
    def get(self, id: UUID, query: Fields) -> Fields:
        """An operator reads any record. Anyone else gets the content only while recall would give it."""
        record = get_record(self.actor, id)
        actor = in_run_about(self.actor, record, query.get("run", ""))
        if actor.can(Permission.INSPECT) and not actor.run:
            return RecordReply.of(record)
        if not is_recallable(record, timezone.now()) or kept_from_baseline(actor.run, [record]):
            return standing(record)
        log_get(record, actor=actor)
        return RecalledRecordReply.of(record) | standing(record)


class CorrectRecord(ApiView):
    @changes("Correct a record", body=RecordCorrection, replies=WRITE_REPLIES, needs=Permission.CORRECT)
    def post(self, id: UUID, body: Fields) -> Done:
        """For a record that was never true. New words drop the excerpt, and a value that is not sent with them."""
        result = correct_and_settle(id, Correction(**_without_run(body)), actor=_in_its_run(self.actor, id, body))
        facts = written.facts_of(result) | {"replaces": str(id), "authority": result.record.authority}
        return Done(written.status_of(result), facts, [result.record.customer_id])

    def reply(self, done: Done, body: Fields) -> Fields:
        actor = self.actor
        with suppress(NotFound):  # a repeat may come after the record was deleted
            actor = _in_its_run(actor, UUID(done.facts["id"]), body)
        whole = written.records_for_operator(actor, [done.facts]).get(done.facts["id"])
        return written.with_facts(
            whole or {name: body[name] for name in body if name not in ("reason", "run")}, done.facts
        )


class OutdateRecord(ApiView):
    @changes(
        "Outdate a record",
        body=RecordOutdating,
        replies={200: OutdatedReply},
        needs=(Permission.WRITE, Permission.RECALL),
    )
    def post(self, id: UUID, body: Fields) -> Done:
        """It was true until the later record began, and stays in the history. Both must be recallable now."""
        outcome = outdate(id, **_without_run(body), actor=_in_its_run(self.actor, id, body))
        return Done(200, {"outcome": outcome.value}, [get_record(self.actor, id).customer_id])

    def reply(self, done: Done, body: Fields) -> Fields:
        return done.facts


urlpatterns = [
    path("records", Records.as_view()),
    path("records/<uuid:id>", OneRecord.as_view()),
    path("records/<uuid:id>/correct", CorrectRecord.as_view()),
    path("records/<uuid:id>/outdate", OutdateRecord.as_view()),
]
