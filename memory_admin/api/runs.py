"""Runs, and their outcomes."""

from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.db.models import Prefetch, QuerySet
from django.urls import path

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import MAX_ITEMS, Body, CustomerId, Id, Name
from memory_admin.api.shapes import Read, Reply, about, one_of, optional
from records.actor import Actor
from records.db.noting import catch_up_on_notes
from records.errors import NotFound
from records.models import Run, RunLink
from records.permissions import Permission
from records.runs.lookup import named, runs_in_reach
from records.runs.outcomes import report_outcome
from records.runs.trace import ids_in, steps_in_reach
from records.validation import clean_name

RUN = "Your id for the customer's conversation or task that this call is a part of. By default the token's."
ARM = "Chooses a new run's arm: `true` is without optional memory. Left out, it is drawn."
RunOutcome = Annotated[str, one_of(Run.Outcome.values)]


class RunQuery(paging.PageQuery):
    customer: Name = optional()
    run: Name = optional()


class RunEnding(Body):
    customer: CustomerId = optional("Required with a key. A token names its own customer.")
    run: Name = optional("Required, unless the token has one.")
    outcome: RunOutcome
    wrong: list[Id] = optional("Records that the run got, and that misled it. They stay in use.", max_length=MAX_ITEMS)


class RunReply(Reply):
    id: UUID = about("As the audit log and the dashboard's addresses name it.")
    customer: Annotated[str, Read(lambda run: run.customer.external_id)]
    run: Annotated[str, Read("name")]
    started_at: datetime
    baseline: bool
    chosen: bool = about("The caller chose its arm.")
    outcome: Annotated[RunOutcome | None, Read(lambda run: run.outcome or None)]
    got: list[UUID] = about("Each once, in order. Some may have been deleted since.")
    wrote: list[UUID]
    wrong: list[UUID] = about("Those of `got` that were reported.")


def _ready_to_show(runs: QuerySet[Run], actor: Actor) -> QuerySet[Run]:
    reports = RunLink.objects.filter(kind=RunLink.Kind.WRONG)
    parts = Prefetch("steps", steps_in_reach(actor)), Prefetch("links", reports)
    return runs.select_related("customer").prefetch_related(*parts)


def _shown(run: Run) -> Fields:
    got, wrote = ids_in(run.steps.all())
    reported = {link.record_id for link in run.links.all()}
    return RunReply.of(run, got=got, wrote=wrote, wrong=[each for each in got if each in reported])


class Runs(ApiView):
    @route("List runs", query=RunQuery, replies={200: paging.page_of(RunReply)}, needs=Permission.RECALL)
    def get(self, query: Fields) -> Fields:
        """Newest first. A token finds its own run, or without one its customer's."""
        runs = named(self.actor, query.get("customer"), clean_name("run", query.get("run", ""), required=False))
        page = paging.page(self.request, query, _ready_to_show(runs, self.actor), "started_at")
        return page | {"results": [_shown(run) for run in page["results"]]}


class Outcome(ApiView):
    @changes("Report a run's outcome", body=RunEnding, replies={200: RunReply}, needs=Permission.WRITE)
    def post(self, body: Fields) -> Done:
        """A repeat replaces the first. A record in `wrong` goes to a reviewer, once."""
        names = body.get("customer"), body.get("run", "")
        run = report_outcome(*names, body["outcome"], wrong=body.get("wrong", ()), actor=self.actor)
        return Done(200, {"id": run.id}, [run.customer_id])

    def prepared(self, body: Fields) -> AbstractContextManager[None]:
        catch_up_on_notes()  # the run's last recall may be among them
        return nullcontext()

    def reply(self, done: Done, body: Fields) -> Fields:
        if run := _ready_to_show(runs_in_reach(self.actor), self.actor).filter(pk=done.facts["id"]).first():
            return _shown(run)
        raise NotFound("The run that this request reported on has expired.")


urlpatterns = [path("runs", Runs.as_view()), path("runs/outcome", Outcome.as_view())]
