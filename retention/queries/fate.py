"""When one record will go, and what says so: `outlook`, seen from the record's side."""

from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from records.models import Record
from records.queries.closure import chunks
from records.rules.vocabulary import HiddenReason
from retention.models.policy import Policy, PolicyAction
from retention.queries.holds import held
from retention.queries.links import links_to
from retention.queries.rules import Deadline, Rulebook


@dataclass(frozen=True)
class Fate:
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


def fate_of(record: Record, book: Rulebook | None = None) -> Fate:
    return fates_of([record], book or Rulebook.of(record.workspace))[record.id]


def fates_of(records: list[Record], book: Rulebook) -> dict[UUID, Fate]:
    inputs = _inputs_at_every_level({record.id for record in records})
    family = {record.id for record in records}.union(*inputs.values())
    in_workspace = Record.objects.filter(workspace=book.workspace)
    loaded = {record.id: record for record in records}
    for chunk in chunks(family - loaded.keys()):
        loaded |= in_workspace.defer("text", "value", "metadata", "source_excerpt").in_bulk(chunk)
    under_hold = in_workspace.filter(held(book.workspace)).values_list("id", flat=True)
    held_ids = {each for chunk in chunks(family) for each in under_hold.filter(id__in=chunk)}

    fates = {}
    for record in records:
        fate = _own_fate(record, book)
        for ancestor in sorted(_ancestors(record.id, inputs) & loaded.keys()):
            # A hold keeps a forgotten record, and not what was made from it.
            theirs = Fate(loaded[ancestor].delete_after) if ancestor in held_ids else _own_fate(loaded[ancestor], book)
            if theirs.goes_at and (fate.goes_at is None or theirs.goes_at < fate.goes_at):
                fate = replace(theirs, with_input=ancestor)
        review = None if record.hidden_at else book.deadline(record, PolicyAction.REVIEW)
        comes_first = review and (fate.goes_at is None or review.at < fate.goes_at)
        fates[record.id] = replace(fate, held=record.id in held_ids, review=review if comes_first else None)
    return fates


def _own_fate(record: Record, book: Rulebook) -> Fate:
    deadline = book.deadline(record)
    forgotten_at = record.hidden_at if record.hidden_reason == HiddenReason.HOLD else record.delete_after
    if forgotten_at and (deadline is None or forgotten_at <= deadline.at):
        return Fate(forgotten_at)
    return Fate(deadline.at, deadline) if deadline else Fate()


def _inputs_at_every_level(ids: set[UUID]) -> dict[UUID, set[UUID]]:
    inputs: dict[UUID, set[UUID]] = {}
    while ids:
        inputs |= {each: set() for each in ids}
        for source, dependant in links_to(ids):
            inputs[dependant].add(source)
        ids = set().union(*(inputs[each] for each in ids)) - inputs.keys()
    return inputs


def _ancestors(record_id: UUID, inputs: dict[UUID, set[UUID]]) -> set[UUID]:
    found: set[UUID] = set()
    level = inputs[record_id]
    while level:
        found |= level
        level = set().union(*(inputs[each] for each in level)) - found
    return found
