"""Sweeps, the decisions that they leave to operators, and when one record will go."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework import serializers

from memory_admin.api import paging, strict
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.representations import RecordSerializer, ready_to_show, whole_record
from records.lookup import get_record
from records.permissions import Permission
from retention.expiry import decisions
from retention.expiry.decisions import awaiting_decision
from retention.expiry.deletion_date import deletion_date_of
from retention.expiry.sweep import request_sweep
from retention.expiry.sweep_health import get_run, sweep_health
from retention.models.sweep import SweepRun

MANAGE = Permission.MANAGE_POLICIES


class SweepSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(SweepRun.Status.values)
    trigger = serializers.ChoiceField(SweepRun.Trigger.values)
    created_at = serializers.DateTimeField()
    started_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)
    due = serializers.IntegerField(help_text="Records found due. Those derived from them come on top.")
    checked = serializers.IntegerField(help_text="How many of `due` it has dealt with.")
    deleted = serializers.IntegerField()
    held = serializers.IntegerField(help_text="Due, and kept by a hold.")
    referred = serializers.IntegerField(help_text="Newly put before an operator.")
    cleared = serializers.DictField(child=serializers.IntegerField(), help_text="Logs, tokens and files, by kind.")


class SweepHealthSerializer(serializers.Serializer):
    late = serializers.BooleanField()
    failed = serializers.BooleanField(help_text="The last sweep failed or was killed.")
    paused = serializers.BooleanField(help_text="Since a backup was restored.")
    off = serializers.BooleanField()
    warning = serializers.CharField(allow_null=True, help_text="A sentence for a person; null when all is well.")
    last_completed_at = serializers.DateTimeField(allow_null=True)
    next_at = serializers.DateTimeField(allow_null=True)


class RecordRetentionSerializer(serializers.Serializer):
    goes_at = serializers.DateTimeField(allow_null=True, help_text="The first sweep from then deletes it, unless held.")
    reason = serializers.CharField()
    policy = serializers.UUIDField(allow_null=True)
    with_input = serializers.UUIDField(allow_null=True, help_text="The record that takes it along.")
    held = serializers.BooleanField()
    review_at = serializers.DateTimeField(allow_null=True, help_text="When an operator is asked, if that comes first.")


class DisposalSerializer(serializers.Serializer):
    decided = serializers.IntegerField()
    derived = serializers.IntegerField(help_text="Deleted with them.")
    skipped = serializers.IntegerField(help_text="Not waiting for a decision.")


class DispositionDeletion(strict.Body):
    records = strict.List(child=strict.Id(), allow_empty=False)
    reason = strict.Choice(decisions.DeleteReason.values)


class DispositionExtension(strict.Body):
    records = strict.List(child=strict.Id(), allow_empty=False)
    days = strict.Integer(min_value=1, max_value=decisions.MAX_EXTENSION_DAYS)
    reason = strict.Choice(decisions.ExtendReason.values)


def show_run(run: SweepRun) -> Fields:
    return {name: getattr(run, name) for name in SweepSerializer._declared_fields}


class Sweeps(ApiView):
    @route("List sweeps", query=paging.PageQuery, replies={200: paging.page_of(SweepSerializer)}, needs=MANAGE)
    def get(self, query: Fields) -> Fields:
        return paging.page(self.request, query, self.actor.workspace.sweep_runs.all(), show_run)

    @changes("Ask for a sweep now", replies={202: SweepSerializer}, needs=MANAGE)
    def post(self) -> Done:
        run = request_sweep(actor=self.actor)
        return Done(202, {"id": run.id}, live=run)

    def reply(self, done: Done, body: Fields) -> Fields:
        return show_run(done.live or get_run(self.actor, done.facts["id"]))


class OneSweep(ApiView):
    @route("Read a sweep's progress", replies={200: SweepSerializer}, needs=MANAGE)
    def get(self, id: UUID) -> Fields:
        return show_run(get_run(self.actor, id))


class HealthOfSweeps(ApiView):
    @route("Whether sweeps are on time", replies={200: SweepHealthSerializer}, needs=MANAGE)
    def get(self) -> Fields:
        health = sweep_health(self.actor.workspace)
        return {name: getattr(health, name) for name in ("late", "failed", "paused", "off", "next_at")} | {
            "warning": health.warning or None,
            "last_completed_at": health.last_completed and health.last_completed.finished_at,
        }


class RecordRetention(ApiView):
    @route("When a record will go", replies={200: RecordRetentionSerializer}, needs=Permission.INSPECT)
    def get(self, id: UUID) -> Fields:
        deletion = deletion_date_of(get_record(self.actor, id))
        return {
            "goes_at": deletion.goes_at,
            "reason": deletion.reason,
            "policy": deletion.policy and deletion.policy.id,
            "with_input": deletion.with_input,
            "held": deletion.held,
            "review_at": deletion.review and deletion.review.at,
        }


class Dispositions(ApiView):
    @route(
        "List the records that await a retention decision",
        query=paging.PageQuery,
        replies={200: paging.page_of(RecordSerializer)},
        needs=Permission.INSPECT,
    )
    def get(self, query: Fields) -> dict[str, Any]:
        return paging.page(self.request, query, ready_to_show(awaiting_decision(self.actor.workspace)), whole_record)


class DeleteDispositions(ApiView):
    @changes(
        "Delete waiting records", body=DispositionDeletion, replies={200: DisposalSerializer}, needs=Permission.FORGET
    )
    def post(self, body: Fields) -> Done:
        """Whatever was derived from them is deleted too."""
        return Done(200, asdict(decisions.delete_awaiting(body["records"], body["reason"], actor=self.actor)))


class ExtendDispositions(ApiView):
    @changes(
        "Keep waiting records", body=DispositionExtension, replies={200: DisposalSerializer}, needs=Permission.FORGET
    )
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
