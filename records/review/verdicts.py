"""Counts what reviewers found when they read a write."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.db.models import F, Sum
from django.utils import timezone

from records.change import Change
from records.models import ActorKind, Occasion, Record, VerdictTally, Workspace
from records.review.error_rates import Rate
from records.writing.reasons import is_routine

COUNTED_DAYS = 90


def count_verdict(tx: Change, record: Record, occasion: str, *, wrong: bool) -> None:
    row = {
        "workspace": tx.workspace,
        "day": tx.now.astimezone(tx.workspace.zone).date(),
        "category": record.category,
        "authority": record.authority,
        "key_id": record.author_id if record.author_kind in (ActorKind.KEY, ActorKind.TOKEN) else None,
        "occasion": occasion,
    }
    if not VerdictTally.objects.filter(**row).update(read=F("read") + 1, wrong=F("wrong") + int(wrong)):
        VerdictTally.objects.create(**row, read=1, wrong=int(wrong))


def count_decision(tx: Change, candidate: Record, *, wrong: bool) -> None:
    if not candidate.proposes_outdating:  # that is a question about another record, and no write
        count_verdict(tx, candidate, Occasion.GRID if is_routine(candidate.reasons) else Occasion.RULE, wrong=wrong)


def rates_by(workspace: Workspace, *columns: str) -> defaultdict[tuple[Any, ...], defaultdict[str, Rate]]:
    """By the values of those columns of the tally, then by occasion."""
    since = timezone.localdate(timezone=workspace.zone) - timedelta(days=COUNTED_DAYS)
    rows = workspace.verdict_tallies.filter(day__gt=since).values_list(*columns, "occasion")
    rates: defaultdict[tuple[Any, ...], defaultdict[str, Rate]] = defaultdict(lambda: defaultdict(Rate))
    for *values, occasion, read, wrong in rows.annotate(Sum("read"), Sum("wrong")):
        rates[tuple(values)][occasion] = Rate(read, wrong)
    return rates
