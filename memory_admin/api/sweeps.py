"""Sweeps, the decisions that they leave to operators, and when one record will go."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.urls import path

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import MAX_ITEMS, NOT_EMPTY, Body, Id, Integer
from memory_admin.api.representations import RecordReply, ready_to_show
from memory_admin.api.shapes import Read, Reply, TextOrNull, about
from records.lookup import get_record
from records.permissions import Permission
from retention.expiry import decisions
from retention.expiry.decisions import awaiting_decision
from retention.expiry.deletion_date import deletion_date_of
from retention.expiry.sweep import request_sweep
from retention.expiry.sweep_health import get_run, sweep_health
from retention.models.sweep import SweepRun

MANAGE = Permission.MANAGE_POLICIES


class SweepReply(Reply):
    id: UUID
    status: SweepRun.Status
    trigger: SweepRun.Trigger
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    due: int = about("Records found due. Those derived from them come on top.")
    checked: int = about("How many of `due` it has dealt with.")
    deleted: int
    held: int = about("Due, and kept by a hold.")
    referred: int = about("Newly put before an operator.")
    cleared: dict[str, int] = about("Logs, tokens and files, by kind.")


class SweepHealthReply(Reply):
    late: bool
    failed: bool = about("The last sweep failed or was killed.")
    paused: bool = about("Since a backup was restored.")
    off: bool
    warning: TextOrNull = about("A sentence for a person; null when all is well.")
    last_completed_at: Annotated[
        datetime | None, Read(lambda health: health.last_completed and health.last_completed.finished_at)
    ]
    next_at: datetime | None


class RecordRetentionReply(Reply):
    goes_at: datetime | None = about("The first sweep from then deletes it, unless held.")
    reason: str
    policy: Annotated[UUID | None, Read(lambda deletion: deletion.policy and deletion.policy.id)]
    with_input: UUID | None = about("The record that takes it along.")
    held: bool
    review_at: Annotated[datetime | None, Read(lambda deletion: deletion.review and deletion.review.at)] = about(
        "When an operator is asked, if that comes first."
    )


class DisposalReply(Reply):
    decided: int
    derived: int = about("Deleted with them.")
    skipped: int = about("Not waiting for a decision.")


class DispositionDeletion(Body):
    records: Annotated[list[Id], NOT_EMPTY] = about(max_length=MAX_ITEMS)
    reason: decisions.DeleteReason


class DispositionExtension(Body):
    records: Annotated[list[Id], NOT_EMPTY] = about(max_length=MAX_ITEMS)
    days: Integer = about(ge=1, le=decisions.MAX_EXTENSION_DAYS)
    reason: decisions.ExtendReason


class Sweeps(ApiView):
    @route("List sweeps", query=paging.PageQuery, replies={200: paging.page_of(SweepReply)}, needs=MANAGE)
    def get(self, query: Fields) -> Fields:
        return paging.page(self.request, query, self.actor.workspace.sweep_runs.all())

    @changes("Ask for a sweep now", replies={202: SweepReply}, needs=MANAGE)
    def post(self) -> Done:
        run = request_sweep(actor=self.actor)
        return Done(202, {"id": run.id}, live=run)

    def reply(self, done: Done, body: Fields) -> object:
        return done.live or get_run(self.actor, done.facts["id"])


class OneSweep(ApiView):
    @route("Read a sweep's progress", replies={200: SweepReply}, needs=MANAGE)
    def get(self, id: UUID) -> object:
        return get_run(self.actor, id)


class HealthOfSweeps(ApiView):
    @route("Whether sweeps are on time", replies={200: SweepHealthReply}, needs=MANAGE)
    def get(self) -> object:
        return sweep_health(self.actor.workspace)


class RecordRetention(ApiView):
    @route("When a record will go", replies={200: RecordRetentionReply}, needs=Permission.INSPECT)
    def get(self, id: UUID) -> object:
        return deletion_date_of(get_record(self.actor, id))


class Dispositions(ApiView):
    @route(
        "List the records that await a retention decision",
        query=paging.PageQuery,
        replies={200: paging.page_of(RecordReply)},
        needs=Permission.INSPECT,
    )
    def get(self, query: Fields) -> dict[str, Any]:
        return paging.page(self.request, query, ready_to_show(awaiting_decision(self.actor.workspace)))


class DeleteDispositions(ApiView):
    @changes("Delete waiting records", body=DispositionDeletion, replies={200: DisposalReply}, needs=Permission.FORGET)
    def post(self, body: Fields) -> Done:
        """Whatever was derived from them is deleted too."""
        return Done(200, asdict(decisions.delete_awaiting(body["records"], body["reason"], actor=self.actor)))


class ExtendDispositions(ApiView):
    @changes("Keep waiting records", body=DispositionExtension, replies={200: DisposalReply}, needs=Permission.FORGET)
    def post(self, body: Fields) -> Done:
        disposal = decisions.extend_awaiting(body["records"], body["days"], body["reason"], actor=self.actor)
        return Done(200, asdict(disposal))


urlpatterns = [
    path("sweeps", Sweeps.as_view()),
    path("sweeps/health", HealthOfSweeps.as_view()),
    path("sweeps/<uuid:id>", OneSweep.as_view()),
    path("records/<uuid:id>/retention", RecordRetention.as_view()),
    path("dispositions", Dispositions.as_view()),
    path("dispositions/delete", DeleteDispositions.as_view()),
    path("dispositions/extend", ExtendDispositions.as_view()),
]
