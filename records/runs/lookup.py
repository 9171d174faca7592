"""Finding runs within an actor's reach."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from records.actor import Actor
from records.db.dialect import id_list
from records.errors import NotFound
from records.models import Record, Run, RunLink, RunStep
from records.permissions import Permission
from records.tracing import purpose_digest
from records.vocabulary import GENERAL_PURPOSE

Records = Iterable[UUID] | QuerySet[Record]


def runs_in_reach(actor: Actor) -> QuerySet[Run]:
    """Someone who is limited to some purposes does not find a run that served only others."""
    actor.require(Permission.LOOK_UP)
    runs = Run.objects.filter(workspace=actor.workspace)
    if actor.run:
        return runs.filter(pk=actor.run.id) if actor.run.id else runs.none()
    if actor.customer or actor.only_customer:
        runs = runs.filter(customer__external_id=actor.customer_named(None))
    if actor.purposes:
        steps = RunStep.objects.filter(run=OuterRef("pk"))
        runs = runs.filter(Exists(steps.filter(of_own_purposes(actor))) | ~Exists(steps))
    return runs


def of_own_purposes(actor: Actor) -> Q:
    """A filter for steps."""
    if not actor.purposes:
        return Q()
    return Q(purpose_digest__in=[purpose_digest(actor.workspace, each) for each in (*actor.purposes, GENERAL_PURPOSE)])


def named(actor: Actor, customer: str | None, run: str = "") -> QuerySet[Run]:
    """By the caller's ids. Either may be left out."""
    runs = runs_in_reach(actor)
    if customer is not None:
        runs = runs.filter(customer__in=actor.workspace.customers.filter(external_id=actor.customer_named(customer)))
    return runs.filter(name=run) if run else runs


def get_run(actor: Actor, run_id: UUID) -> Run:
    if run := runs_in_reach(actor).select_related("customer").filter(pk=run_id).first():
        return run
    raise NotFound("There is no such run. Runs are kept for as long as the access log.")


def runs_that_got(actor: Actor, records: Records) -> QuerySet[Run]:
    return runs_in_reach(actor).filter(pk__in=_links(records).values("run"))


def latest_that_got(actor: Actor, records: Records, limit: int) -> list[Run]:
    """Those that got one most recently come first. Every run may have got a shared record, so this stops early."""
    newest_first = _links(records).order_by("-at").values_list("run", flat=True)
    reachable, read = runs_in_reach(actor).select_related("customer"), limit
    while True:
        ids = list(newest_first[:read])
        runs = reachable.in_bulk(set(ids))
        if len(runs) >= limit or len(ids) < read:
            return [runs[each] for each in dict.fromkeys(ids) if each in runs][:limit]
        read *= 4


def run_that_wrote(actor: Actor, record: Record) -> Run | None:
    """Not one that only said the same again later."""
    wrote = RunLink.objects.filter(kind=RunLink.Kind.WROTE, record_id=record.id)
    return runs_in_reach(actor).filter(pk__in=wrote.values("run"), steps__at=record.created_at).first()


def _links(records: Records) -> QuerySet[RunLink]:
    links = RunLink.objects.filter(kind=RunLink.Kind.GOT)
    if isinstance(records, QuerySet):
        return links.filter(Q(record_id__in=records.order_by().values("id")))
    ids = list(records)
    # Only with one id does the index give the order too.
    return links.filter(record_id=ids[0]) if len(ids) == 1 else links.filter(record_id__in=id_list(ids))
