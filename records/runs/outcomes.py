"""How a run ended, and the records that misled it."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Count, Q, QuerySet

from records.actor import Actor
from records.change import Change, change
from records.customers.details import check_open, erased_mark, find_customer
from records.db.dialect import id_list
from records.errors import Invalid, NotFound, Refused
from records.models import Occasion, Record, Run, RunLink, SpotCheck
from records.permissions import Permission
from records.review.spot_checks import ask_for_checks, settle, waiting
from records.runs.lookup import named
from records.runs.trace import ids_in, steps_of
from records.tracing import count_run, run_named
from records.validation import check_choice
from records.writing.correct import Correction, correct
from records.writing.write import Written


def report_outcome(customer: str | None, run: str, outcome: str, *, actor: Actor, wrong: Iterable[UUID] = ()) -> Run:
    """A repeat replaces the first, with its reports. A token may leave out its own customer and run."""
    actor.require(Permission.WRITE)
    check_choice("outcome", outcome, Run.Outcome.values)
    names = run_named(actor, actor.customer_named(customer), run or (actor.run.name if actor.run else ""))
    if names is None:
        raise Invalid.at("run", "is required.")
    with change(actor) as tx:
        check_open(find_customer(tx.workspace, names[0]), erased_mark(tx.workspace, names[0]))
        found = named(actor, *names).select_related("customer").first()
        if found is None:
            raise NotFound(
                "run: this customer has no such run. A run begins with its token or its first call.", field="run"
            )
        wrong = set(wrong)
        got, _ = ids_in(steps_of(found, actor))
        if strangers := wrong.difference(got):
            raise Refused(f"wrong: this run never got {min(strangers)}.", code="not_in_run", field="wrong")
        reported = found.links.filter(kind=RunLink.Kind.WRONG, record_id__in=id_list(got))
        before = set(reported.values_list("record_id", flat=True))
        if (outcome, wrong) != (found.outcome, before):
            _set_outcome(tx, found, outcome)
            _report(tx, found, wrong - before)
            _withdraw(found, before - wrong)
            tx.audit("run.reported", customer=found.customer_id, run=found.id, outcome=outcome, records=sorted(wrong))
    return found


def correct_and_settle(record_id: UUID, correction: Correction, *, actor: Actor) -> Written:
    """A reviewer who corrects a reported record agrees with the report, whether or not they came by the queue."""
    if not actor.can(Permission.REVIEW) or actor.is_in_baseline:
        return correct(record_id, correction, actor=actor)
    with change(actor) as tx:
        if _reports_of({record_id}).exists() and waiting(tx.workspace).filter(id=record_id).exists():
            settle(record_id, SpotCheck.Verdict.WRONG, actor=actor)
        return correct(record_id, correction, actor=actor)


def times_reported(records: Iterable[Record]) -> dict[UUID, int]:
    """By how many of the runs that are stored."""
    return dict(_reports_of({each.id for each in records}).values_list("record_id").annotate(Count("run")))


def _set_outcome(tx: Change, run: Run, outcome: str) -> None:
    count_run(run, -1)
    run.outcome, run.reported_at = outcome, tx.now
    run.save(update_fields=["outcome", "reported_at"])
    count_run(run, 1)


def _report(tx: Change, run: Run, ids: set[UUID]) -> None:
    """A record goes to a reviewer once. A spot check that waits already serves for that, and stays a sample."""
    if not ids:
        return
    RunLink.objects.bulk_create(RunLink(run=run, kind=RunLink.Kind.WRONG, record_id=each, at=tx.now) for each in ids)
    checks = SpotCheck.objects.filter(record__in=id_list(ids))
    asked = checks.filter(Q(occasion=Occasion.REPORT) | Q(verdict__in=["", SpotCheck.Verdict.WRONG]))
    reported_before = _reports_of(ids).exclude(run=run)
    records = Record.objects.filter(pk__in=id_list(ids)).exclude(pk__in=asked.values("record"))
    if new := sorted(records.exclude(pk__in=reported_before.values("record_id")).values_list("id", flat=True)):
        ask_for_checks(tx, new, Occasion.REPORT)


def _withdraw(run: Run, ids: set[UUID]) -> None:
    if ids:
        _reports_of(ids).filter(run=run).delete()
        undecided = SpotCheck.objects.filter(record__in=id_list(ids), occasion=Occasion.REPORT, verdict="")
        undecided.exclude(record__in=_reports_of(ids).values("record_id")).delete()


def _reports_of(ids: set[UUID]) -> QuerySet[RunLink]:
    return RunLink.objects.filter(kind=RunLink.Kind.WRONG, record_id__in=id_list(ids))
