"""When one record will go, and what says so."""

from collections import defaultdict
from copy import copy
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from records.db.batches import chunks
from records.models import Record
from records.vocabulary import Authority, HiddenReason
from retention.expiry.rulebook import Deadline, Rulebook
from retention.holds import Holds
from retention.models.policy import Policy, PolicyAction
from retention.reach import follow, links_to


@dataclass(frozen=True)
class DeletionDate:
    goes_at: datetime | None = None  # the first sweep from then deletes it, unless it is held; None means kept
    deadline: Deadline | None = None  # the rule behind `goes_at`; None if it was forgotten instead
    with_input: UUID | None = None  # the record that takes it along, if `deadline` is that record's
    held: bool = False
    review: Deadline | None = None  # an operator is asked before `goes_at`

    @property
    def policy(self) -> Policy | None:
        return self.deadline.rule.policy if self.deadline else None

    @property
    def reason(self) -> str:
        """Why it goes then, in a few words."""
        if self.goes_at is None:
            return "No policy sets a time to delete it"
        if self.deadline is None:
            return "A record that it was made from was forgotten" if self.with_input else "It was forgotten"
        rule = f"{self.deadline.rule.name}: {self.deadline.rule.wording}"
        rule += ", extended by an operator" if self.deadline.extended else ""
        return f"With a record that it was made from ({rule})" if self.with_input else rule


def deletion_date_of(record: Record, book: Rulebook | None = None) -> DeletionDate:
    return deletion_dates_of([record], book or Rulebook.of(record.workspace))[record.id]


def deletion_date_if_corrected(record: Record) -> DeletionDate:
    """Of an operator's correction of it, with the same dates. That is staff's word, so other policies may match."""
    correction = copy(record)
    correction.authority, correction.verified, correction.created_at = Authority.STAFF, True, timezone.now()
    correction.first_written_at = correction.last_recalled_at = correction.stale_at = None
    return deletion_date_of(correction)


def deletion_dates_of(records: list[Record], book: Rulebook) -> dict[UUID, DeletionDate]:
    family = {record.id: record for record in records}
    dependants = _links_above(set(family))
    without_content = Record.objects.defer("text", "value", "metadata", "source_excerpt")
    for chunk in chunks(dependants.keys() - family.keys()):
        family |= without_content.in_bulk(chunk)
    held = Holds.against_sweeps(book.workspace).among(family)
    own = {each: _own_date(record, book) for each, record in family.items()}
    times, taken_by = follow(
        asked={each: record.delete_after for each, record in family.items() if record.delete_after},
        due={each: date.goes_at for each, date in own.items() if date.goes_at},
        held=held,
        links=lambda level: [(source, each) for source in level for each in dependants.get(source, ())],
    )

    dates = {}
    for record in records:
        date, start = own[record.id], taken_by.get(record.id)
        if start and (date.goes_at is None or times[record.id] < date.goes_at):
            date = DeletionDate(times[record.id], None if start in held else own[start].deadline, with_input=start)
        review = None if record.hidden_at else book.deadline(record, PolicyAction.REVIEW)
        comes_first = review and (date.goes_at is None or review.at < date.goes_at)
        dates[record.id] = replace(date, held=record.id in held, review=review if comes_first else None)
    return dates


def _own_date(record: Record, book: Rulebook) -> DeletionDate:
    deadline = book.deadline(record)
    forgotten_at = record.hidden_at if record.hidden_reason == HiddenReason.HOLD else record.delete_after
    if forgotten_at and (deadline is None or forgotten_at <= deadline.at):
        return DeletionDate(forgotten_at)
    return DeletionDate(deadline.at, deadline) if deadline else DeletionDate()


def _links_above(ids: set[UUID]) -> dict[UUID, set[UUID]]:
    """For each record that could take one of these along, at any remove: those that it takes directly."""
    dependants: defaultdict[UUID, set[UUID]] = defaultdict(set)
    seen = set(ids)
    while ids:
        for source, dependant in links_to(ids):
            dependants[source].add(dependant)
        ids = dependants.keys() - seen
        seen |= ids
    return dependants
