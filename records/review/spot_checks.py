"""Asking a reviewer about records that stay in use, and their verdicts."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import F

from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict, Forbidden
from records.ledger.entry import Step
from records.ledger.replay import as_decided, records_among, replays
from records.lookup import get_record_to_change
from records.models import Record, RecordQuerySet, SpotCheck, Workspace
from records.permissions import Permission
from records.review.verdicts import count_verdict
from records.visibility import permitted
from records.vocabulary import Status
from records.writing.correct import Correction, correct

Verdict = SpotCheck.Verdict


def in_use(workspace: Workspace) -> RecordQuerySet:
    records = Record.objects.filter(permitted(), workspace=workspace, quarantine=None)
    return records.with_status(Status.ACTIVE)


def waiting(workspace: Workspace) -> RecordQuerySet:
    """Each with its check's `asked_at` and `occasion`. A check waits only while its record is in use."""
    asked = in_use(workspace).filter(spot_checks__workspace=workspace, spot_checks__verdict="")
    return asked.annotate(asked_at=F("spot_checks__asked_at"), occasion=F("spot_checks__occasion"))


def wrong_and_in_use(workspace: Workspace) -> RecordQuerySet:
    return in_use(workspace).filter(id__in=workspace.spot_checks.filter(verdict=Verdict.WRONG).values("record"))


def ask_for_checks(tx: Change, ids: Iterable[UUID], occasion: str) -> None:
    """A record that waits already keeps the check that it has."""
    checks = [SpotCheck(workspace=tx.workspace, record_id=each, occasion=occasion, asked_at=tx.now) for each in ids]
    SpotCheck.objects.bulk_create(checks, ignore_conflicts=True)
    tx.audit("spot_check.asked", occasion=occasion, count=len(checks), records=[each.record_id for each in checks])


def settle(record_id: UUID, verdict: str, *, actor: Actor, correction: Correction | None = None) -> None:
    """A record that is right becomes verified. One that is wrong stays as it is, unless a correction comes along."""
    actor.require(Permission.REVIEW)
    with change(actor) as tx:
        record = get_record_to_change(actor, record_id)
        if not waiting(tx.workspace).filter(id=record.id).exists():
            raise Conflict("This record no longer waits for a spot check.", code="already_decided")
        if verdict == Verdict.RIGHT and record.author_id == actor.id and not actor.is_only_reviewer:
            raise Forbidden("You wrote this record, so another reviewer has to check it.", code="own_write")
        check = record.spot_checks.get(verdict="")
        _close(tx, check, verdict)
        tx.ledger("spot_checked", record=record.id, occasion=check.occasion, verdict=verdict, by=actor.id)
        tx.audit("spot_check.settled", record=record.id, customer=record.customer_id, verdict=verdict)
        if correction:
            correct(record.id, correction, actor=actor)


def _close(tx: Change, check: SpotCheck, verdict: str) -> None:
    check.verdict, check.decided_at, check.decided_by = verdict, tx.now, tx.actor.id
    check.save()
    count_verdict(tx, check.record, check.occasion, wrong=verdict == Verdict.WRONG)
    if verdict == Verdict.RIGHT:
        Record.objects.filter(id=check.record_id).update(verified=True, decided_at=tx.now, decided_by=tx.actor.id)


@replays("spot_checked")
def _settle_again(tx: Change, step: Step) -> None:
    """The backup may be from before the check was asked for."""
    record = records_among(tx, [step.data["record"]]).first()
    if record is None or record.spot_checks.filter(decided_at__gte=step.at).exists():
        return
    lost = SpotCheck(workspace=tx.workspace, record=record, occasion=step.data["occasion"], asked_at=step.at)
    with as_decided(tx, step) as then:
        _close(then, record.spot_checks.filter(verdict="").first() or lost, step.data["verdict"])
