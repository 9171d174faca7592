"""Records whose time is up under a policy that asks an operator."""

from datetime import datetime

from django.db.models import F, QuerySet
from django.utils import timezone

from records.models import Record, Workspace
from retention.models.policy import PolicyAction
from retention.queries.holds import held
from retention.queries.rules import Rulebook


def needing_a_decision(book: Rulebook, now: datetime) -> QuerySet[Record]:
    """A held or forgotten record leaves nothing to decide."""
    records = Record.objects.filter(workspace=book.workspace, hidden_at=None)
    return records.filter(book.due_by(now, PolicyAction.REVIEW)).exclude(held(book.workspace))


def awaiting_decision(workspace: Workspace, book: Rulebook | None = None) -> QuerySet[Record]:
    """The queue: what a sweep put there and is still due, so a recall, a hold or a new policy takes it out."""
    still_due = needing_a_decision(book or Rulebook.of(workspace), timezone.now())
    return still_due.filter(disposition__workspace=workspace).annotate(due_at=F("disposition__due_at"))
