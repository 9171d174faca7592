"""The two queues, how they are filtered and ordered, and where a page of one goes on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import django_filters as filters

from memory_admin.dashboard.templatetags.record_parts import REASON_LABELS
from records.filters import RecordFilter
from records.models import RecordQuerySet, Workspace
from records.review import queue
from records.vocabulary import StaleReason

REJECTION_REASONS = ["Not true", "Not worth keeping", "Already known", "Too sensitive", "Tries to steer the agent"]


class CandidateFilter(RecordFilter):
    is_of_few = True
    reason = filters.ChoiceFilter(
        method="held_because", choices=list(REASON_LABELS.items()), label="Held because", empty_label="Any reason"
    )

    def held_because(self, records: RecordQuerySet, _: str, code: str) -> RecordQuerySet:
        return queue.held_because(records, code)


class StaleFilter(RecordFilter):
    is_of_few = True
    reason = filters.ChoiceFilter(
        "stale_reason", choices=StaleReason.choices, label="Stale because", empty_label="Any reason"
    )


@dataclass(frozen=True)
class Order:
    label: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Queue:
    name: str
    noun: str
    records: Callable[[Workspace], RecordQuerySet]
    filter_class: type[RecordFilter]
    since: str  # the column that says when a record joined
    orders: dict[str, Order]  # the first is the default
    decisions: dict[str, str]  # those that can be made in bulk, with their labels

    def filtered(self, workspace: Workspace, given: Any) -> RecordFilter:
        return self.filter_class(given, self.records(workspace), workspace=workspace)


CANDIDATES = Queue(
    name="candidate",
    noun="candidate",
    records=queue.candidates,
    filter_class=CandidateFilter,
    since="created_at",
    orders={
        "risk": Order("Riskiest first", ("-priority", "created_at", "id")),
        "oldest": Order("Oldest first", ("created_at", "id")),
        "newest": Order("Newest first", ("-created_at", "-id")),
    },
    decisions={"approve": "Approve", "reject": "Reject"},
)
STALE = Queue(
    name="stale",
    noun="stale record",
    records=queue.stale,
    filter_class=StaleFilter,
    since="stale_at",
    orders={"oldest": Order("Oldest first", ("stale_at", "id")), "newest": Order("Newest first", ("-stale_at", "-id"))},
    decisions={"confirm": "Confirm", "let_go": "Let go"},
)
