"""What a sweep clears besides records. A hold or a restriction keeps a customer's logs, transcripts and row too."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.db.batches import chunks, let_writers_in
from records.importing.uploads import clear_old_files
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import (
    Access,
    Announcement,
    AuditEvent,
    ClosedCase,
    Consent,
    Customer,
    IdempotentReply,
    Merge,
    Read,
    Record,
    Restriction,
    Run,
    RunLink,
    RunStep,
    Token,
    Transcript,
    Workspace,
)
from records.models.transcript import ExtractionStatus
from records.runs.tallies import delete_runs
from retention.expiry.still_named import still_named
from retention.holds import Holds
from retention.models import SweepRun
from retention.models.erasure import AccessRequest, PortalLink, RequestSubject

REPLY_LIFETIME = timedelta(days=7)
TRANSCRIPT_LIFETIME = timedelta(days=7)
SPENT_CREDENTIAL_LIFETIME = timedelta(days=1)  # so that a late caller is told "expired" and not "unknown"
CUSTOMER_PATIENCE = timedelta(days=30)
SWEEP_RUN_LIFETIME = timedelta(days=90)

Finder = Callable[[Workspace, datetime], QuerySet[Any]]


def clear_leftovers(workspace: Workspace, on_progress: Callable[[], None]) -> dict[str, int]:
    """Returns how much went of each kind, where any did."""
    cleared = {"import_files": clear_old_files(workspace)}
    for kind, find in _FINDERS.items():
        cleared[kind] = _clear(workspace, kind, find, on_progress)
    SweepRun.objects.filter(workspace=workspace, finished_at__lt=timezone.now() - SWEEP_RUN_LIFETIME).delete()
    return {kind: count for kind, count in cleared.items() if count}


def _clear(workspace: Workspace, kind: str, find: Finder, on_progress: Callable[[], None]) -> int:
    total = 0
    found = find(workspace, timezone.now())
    ids = list(found.values_list("pk", flat=True))
    needed = still_named(workspace, found) if ids and found.model is Customer else set()
    for number, chunk in enumerate(chunks([pk for pk in ids if pk not in needed])):
        if number:
            let_writers_in()
        with change(Actor.system(workspace)) as tx:
            rows = find(tx.workspace, tx.now).filter(pk__in=chunk)
            if kind in _PERSONAL and (going := list(rows.values_list("pk", flat=True))):
                tx.ledger("cleared", what=kind, ids=going)
            if count := _delete(tx, rows):
                tx.audit("sweep.cleared", kind=kind, count=count)
            on_progress()
        total += count
    return total


@replays("cleared")
def _clear_again(tx: Change, step: Step) -> None:
    """A customer's row stays if the backup has something that needs it."""
    _delete(tx, _FINDERS[step.data["what"]](tx.workspace, step.at).filter(pk__in=step.data["ids"]))


def _delete(tx: Change, rows: QuerySet[Any]) -> int:
    if rows.model is Run:
        return delete_runs(tx, rows)
    return _delete_customers(rows) if rows.model is Customer else rows.delete()[0]


def _delete_customers(customers: QuerySet[Customer]) -> int:
    ids = list(customers.values_list("id", flat=True))
    ids += Customer.objects.filter(merged_into__in=ids).values_list("id", flat=True)
    ClosedCase.objects.filter(customer__in=ids).delete()
    Restriction.objects.filter(customer__in=ids).delete()
    AccessRequest.objects.filter(customer__in=ids).update(customer=None)
    Customer.objects.filter(id__in=ids).delete()
    return len(ids)


def _old_access_logs(workspace: Workspace, now: datetime) -> QuerySet[Access]:
    return _not_kept(workspace, Access.objects.filter(workspace=workspace, at__lte=_end_of_log(workspace, now)))


def _end_of_log(workspace: Workspace, now: datetime) -> datetime:
    return now - timedelta(days=workspace.access_log_days)


def _not_kept(workspace: Workspace, log: QuerySet[Any]) -> QuerySet[Any]:
    holds = Holds.against_sweeps(workspace)
    return log.exclude(holds.keep_customer()).exclude(customer_id__isnull=False, customer_id__in=holds.former_ids())


def _runs_begun_long_ago(workspace: Workspace, now: datetime) -> QuerySet[Run]:
    return _not_kept(workspace, workspace.runs.filter(started_at__lte=_end_of_log(workspace, now)))


def _old_runs(workspace: Workspace, now: datetime) -> QuerySet[Run]:
    """One that is still going on stays, so that it keeps its arm. It loses its old steps."""
    going_on: list[QuerySet[Any]] = [
        RunStep.objects.filter(at__gt=_end_of_log(workspace, now)),
        Token.objects.filter(expires_at__gt=now),
        Transcript.objects.filter(status=ExtractionStatus.WAITING),
    ]
    return _runs_begun_long_ago(workspace, now).filter(*(~Exists(rows.filter(run=OuterRef("pk"))) for rows in going_on))


def _old_parts_of_runs(model: type[RunStep] | type[RunLink], workspace: Workspace, now: datetime) -> QuerySet[Any]:
    return model.objects.filter(run__in=_runs_begun_long_ago(workspace, now), at__lte=_end_of_log(workspace, now))


def _old_reads(workspace: Workspace, now: datetime) -> QuerySet[Read]:
    old = Read.objects.filter(workspace=workspace, at__lte=now - timedelta(days=workspace.read_log_days))
    return old.exclude(Holds.active(workspace).keep_customer())


def _old_replies(workspace: Workspace, now: datetime) -> QuerySet[IdempotentReply]:
    return IdempotentReply.objects.filter(workspace=workspace, created_at__lte=now - REPLY_LIFETIME)


def _spent_tokens(workspace: Workspace, now: datetime) -> QuerySet[Token]:
    return Token.objects.filter(key__workspace=workspace, expires_at__lte=now - SPENT_CREDENTIAL_LIFETIME)


def _spent_links(workspace: Workspace, now: datetime) -> QuerySet[PortalLink]:
    return PortalLink.objects.filter(customer__workspace=workspace, expires_at__lte=now - SPENT_CREDENTIAL_LIFETIME)


def _old_transcripts(workspace: Workspace, now: datetime) -> QuerySet[Transcript]:
    old = Transcript.objects.filter(workspace=workspace, created_at__lte=now - TRANSCRIPT_LIFETIME)
    return old.exclude(Holds.against_sweeps(workspace).keep_customer())


def _empty_customers(workspace: Workspace, now: datetime) -> QuerySet[Customer]:
    lately = now - CUSTOMER_PATIENCE
    reasons_to_stay: list[QuerySet[Any]] = [
        Token.objects.all(),
        Run.objects.all(),
        Consent.objects.all(),  # or a no would be lost
        Transcript.objects.all(),
        PortalLink.objects.all(),
        Holds.active(workspace).rows,
        RequestSubject.objects.filter(request__closed_at=None),
        AccessRequest.objects.filter(Q(closed_at=None) | Q(closed_at__gt=lately)),
        ClosedCase.objects.filter(closed_at__gt=lately),  # a late write must still find the case closed
        Merge.objects.filter(undone_at=None, merged_at__gt=lately),
    ]
    customers = Customer.objects.filter(workspace=workspace, restricted_at=None, paused_at=None)
    # A webhook still has to name them. As one list, since the outbox is long after a sweep and has no index for this.
    customers = customers.exclude(pk__in=Announcement.objects.filter(customer_id__isnull=False).values("customer_id"))
    # From the end of the index: its start is full of the records that this sweep has just deleted.
    records = Record.objects.filter(customer_id=OuterRef("pk")).order_by("-workspace_id")
    customers = customers.filter(IsNull(Subquery(records.values("customer_id")[:1]), True))
    for rows in reasons_to_stay:
        customers = customers.exclude(Exists(rows.filter(customer_id=OuterRef("pk"))))
    # A merged id goes only with its account, and keeps it for the same reasons.
    former = Customer.objects.filter(workspace=workspace, merged_into__isnull=False)
    needed = former.exclude(pk__in=customers.filter(merged_into__isnull=False).values("pk"))
    customers = customers.filter(merged_into=None).exclude(pk__in=needed.values("merged_into"))
    # An application may describe a customer some time before it writes their first record.
    had_a_record = Exists(AuditEvent.objects.filter(customer_id=OuterRef("pk"), record_id__isnull=False))
    return customers.filter(Q(created_at__lte=lately) | had_a_record)


_PERSONAL = ("runs", "transcripts", "customers")  # the others hold no words of or about a customer
# Customers come last, since the others keep them.
_FINDERS: dict[str, Finder] = {
    "access_logs": _old_access_logs,
    "runs": _old_runs,
    "run_steps": partial(_old_parts_of_runs, RunStep),
    "run_links": partial(_old_parts_of_runs, RunLink),
    "reads": _old_reads,
    "idempotent_replies": _old_replies,
    "tokens": _spent_tokens,
    "customer_links": _spent_links,
    "transcripts": _old_transcripts,
    "customers": _empty_customers,
}
