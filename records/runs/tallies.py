"""Keeps the tallies in step with the runs that are stored, so that no page has to count those."""

from datetime import UTC, timedelta
from typing import Any

from django.db.models import Count, Min, QuerySet
from django.db.models.functions import TruncDate

from records.actor import Actor
from records.change import Change, change
from records.db.dialect import id_list
from records.models import Run, RunTally, Workspace
from records.tracing import add_to_tally


def delete_runs(tx: Change, runs: QuerySet[Run]) -> int:
    """With their steps. Returns how many."""
    ids = list(runs.values_list("id", flat=True))  # once, since reads go on meanwhile
    if not ids:
        return 0
    runs = Run.objects.filter(id__in=id_list(ids))
    for cell in _counted(runs):
        add_to_tally(tx.workspace.id, **cell | {"count": -cell["count"]})
    runs.delete()
    oldest = tx.workspace.runs.aggregate(at=Min("started_at"))["at"] or tx.now
    # Yesterday's stay, since a run that began before midnight may not have been stored yet.
    first_day = min(oldest.astimezone(UTC).date(), (tx.now - timedelta(days=1)).astimezone(UTC).date())
    tx.workspace.run_tallies.filter(day__lt=first_day).delete()
    return len(ids)


def recount(workspace: Workspace) -> None:
    """For runs that were stored in bulk, while none starts."""
    with change(Actor.system(workspace)):
        workspace.run_tallies.all().delete()
        RunTally.objects.bulk_create(RunTally(workspace=workspace, **cell) for cell in _counted(workspace.runs.all()))


def _counted(runs: QuerySet[Run]) -> QuerySet[Any]:
    cells = runs.order_by().values("baseline", "chosen", "outcome", day=TruncDate("started_at", tzinfo=UTC))
    return cells.annotate(count=Count("id"))
