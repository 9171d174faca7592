"""Many writes in one request and one transaction. Each has an outcome of its own."""

from contextlib import AbstractContextManager
from functools import cached_property
from typing import Annotated, Any

from django.conf import settings
from django.urls import path
from pydantic import WrapValidator

from memory_admin.api import written
from memory_admin.api.base import ApiView, Done, Fields, changes
from memory_admin.api.drafts import NewRecord, draft_of
from memory_admin.api.inputs import Body, Name
from memory_admin.api.problems import ProblemReply, problem_document
from memory_admin.api.shapes import Reply, about, optional
from records.errors import Problem, TooLarge
from records.permissions import Permission
from records.writing.ahead import worked_ahead
from records.writing.draft import Draft
from records.writing.propose import authorise
from records.writing.write import Written, write_records


def each_on_its_own(field: str) -> WrapValidator:
    """For a list whose items are checked later, one by one, so that a bad one does not stop the rest."""

    def unchecked(items: Any, _: Any) -> list[Any]:
        if not isinstance(items, list):
            raise ValueError("must be a list.")
        if len(items) > settings.MAX_BATCH_RECORDS:
            raise TooLarge(f"{field}: a batch holds at most {settings.MAX_BATCH_RECORDS:,}. Split it.", field=field)
        return items

    return WrapValidator(unchecked)


class Batch(Body):
    records: Annotated[list[NewRecord], each_on_its_own("records")]
    run: Name = optional("For the records that name none.")


class BatchResultsReply(Reply):
    results: list[written.WrittenRecordReply | ProblemReply] = about("A record or a problem for each, in order.")


class WriteBatch(ApiView):
    @changes("Write many records", body=Batch, replies={200: BatchResultsReply}, needs=Permission.WRITE)
    def post(self, body: Fields) -> Done:
        """A record with a problem stores nothing, and does not stop the others."""
        results = write_records([each for each in self.drafts if isinstance(each, Draft)], actor=self.actor)
        facts = [written.facts_of(each) if isinstance(each, Written) else _facts_of_refusal(each) for each in results]
        customers = [each.record.customer_id for each in results if isinstance(each, Written)]
        return Done(200, {"results": facts}, customers, results)

    def prepared(self, body: Fields) -> AbstractContextManager[None]:
        return worked_ahead([each for each in self.drafts if isinstance(each, Draft)], self.actor.workspace)

    @cached_property
    def drafts(self) -> list[Draft | Problem]:
        """What is wrong with a record itself is found again on a repeat, so it need not be stored."""
        drafts: list[Draft | Problem] = []
        run = {"run": self.sent["run"]} if self.sent.get("run") else {}
        for sent in self.sent["records"]:
            try:
                body = run | NewRecord.parse(sent, self.actor.workspace.zone)
                drafts.append(authorise(draft_of(body, self.actor), self.actor))
            except Problem as problem:
                drafts.append(problem)
        return drafts

    def reply(self, done: Done, body: Fields) -> Fields:
        stored = done.facts["results"]
        whole = written.records_for_operator(self.actor, [facts for facts in stored if "id" in facts])
        outcomes = zip(stored, done.live or [None] * len(stored), strict=True)
        results = []
        for draft in self.drafts:
            if isinstance(draft, Problem):
                results.append(problem_document(draft))
                continue
            facts, live = next(outcomes)
            if "id" in facts:
                results.append(written.with_facts(whole.get(facts["id"]) or written.as_sent(draft), facts))
            else:
                results.append(problem_document(live or _refusal_from(facts)))
        return {"results": results}


def _facts_of_refusal(problem: Problem) -> Fields:
    return {"status": problem.status, "code": problem.code, "field": problem.field}


def _refusal_from(facts: Fields) -> Problem:
    problem = Problem(
        "This record was refused when the batch was first sent. Send it alone to hear why.",
        code=facts["code"],
        field=facts["field"],
    )
    problem.status = facts["status"]
    return problem


urlpatterns = [path("records/batch", WriteBatch.as_view())]
