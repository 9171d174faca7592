"""What gives way when two customers' records meet. It changes the records in memory, and saves nothing.

Of two values in one slot the later is a change to the earlier, and the write policy says whether it waits for review.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple
from uuid import UUID

from records.content import comparable_value
from records.models import Record
from records.vocabulary import AUTHORITY_RANK, EndedBy, Outcome, Replacement, StaleReason, State, Status
from records.writing import policy
from records.writing.equals import makes_needless
from records.writing.outdate import age_order
from records.writing.reasons import priority
from records.writing.write import hold_for_review

# All that settling may change of a record.
SETTLED = (
    *("state", "reasons", "priority", "replaces_id", "replacement", "displaced_at"),
    *("valid_until", "ended_by", "replaced_by_id", "stale_at", "stale_reason"),
)


class Clash(NamedTuple):
    """A record that was in force, and is not after the merge."""

    record: Record
    outcome: Literal["replaced", "duplicate", "review"]
    rival: Record | None  # None if it waits because its words were ruled out under the other id


@dataclass
class Settling:
    now: datetime
    grid: policy.Grid
    consequences: Mapping[str, str]  # of the declared fields
    arriving: frozenset[UUID]
    clashes: list[Clash] = field(default_factory=list)
    before: dict[Record, dict[str, Any]] = field(default_factory=dict)  # each changed record, as it was

    def keep_out(self, record: Record, ruling: str) -> None:
        if record.state == State.CANDIDATE:
            self._note(record)
            record.reasons = list(dict.fromkeys([ruling, *record.reasons]))
            record.priority = priority(record.reasons)
        else:
            self._hold(record, (ruling,), None)

    def settle(self, records: Sequence[Record]) -> None:
        timed = [each for each in records if each.state == State.ACCEPTED and each.valid_until != each.valid_from]
        for in_slot in self._meeting((each for each in timed if each.slot is not None), lambda each: each.slot):
            self._settle_slot(in_slot)
        notes = (each for each in timed if each.slot is None and self._is_served(each) and not each.replaced_by_id)
        for same_words in self._meeting(notes, lambda each: each.content_digest):
            self._keep_one(same_words)

    def _meeting(self, records: Iterable[Record], key: Callable[[Record], object]) -> list[list[Record]]:
        """The groups that have records of both customers, each oldest first."""
        groups = defaultdict(list)
        for record in records:
            groups[key(record)].append(record)
        mixed = (group for group in groups.values() if len({each.id in self.arriving for each in group}) == 2)
        return [sorted(group, key=age_order) for group in mixed]

    def _settle_slot(self, records: list[Record]) -> None:
        """First what holds now or lies ahead. History then fits around that, so it never ends a current value."""
        self._walk([each for each in records if not each.has_ended(self.now)], self._contest)
        still_timed = [each for each in records if each.state == State.ACCEPTED and each.valid_until != each.valid_from]
        self._walk(still_timed, self._fit_history)

    def _walk(self, records: list[Record], resolve: Callable[[Record, Record], Record]) -> None:
        holder = None
        for record in records:
            overlaps = holder and (holder.valid_until is None or holder.valid_until > record.valid_from)
            holder = resolve(holder, record) if holder and overlaps else record

    def _contest(self, earlier: Record, later: Record) -> Record:
        """Returns the one that holds from the later one's date."""
        is_same = _says_the_same(earlier, later)
        outcome: Literal["replaced", "duplicate"] = "duplicate" if is_same else "replaced"
        doubts = self._doubts(earlier, later)
        is_weaker = self._is_usable(earlier) and not self._is_usable(later)
        if is_weaker or (is_same and self._is_usable(earlier) and (doubts or earlier.verified > later.verified)):
            self._displace(later, later.valid_from, earlier, outcome)
        elif doubts and not is_same:
            self._hold(later, doubts, earlier)
        else:
            self._displace(earlier, later.valid_from, later, outcome)
            return later
        return earlier

    def _doubts(self, earlier: Record, later: Record) -> tuple[str, ...]:
        if earlier.hidden_at:
            return ()
        if later.id not in self.arriving:  # the account's own value has passed the grid for this very customer
            may_replace = policy.may_replace(later.category, later.authority, earlier.authority)
            return () if may_replace else ("conflict", "change_pending")
        claim = policy.Claim(
            category=later.category,
            authority=later.authority,
            consequence=self.consequences.get(later.key),
            typed=later.typed,
            has_inputs=True,
            displaces=(earlier.authority,),
        )
        decision = policy.decide(claim, self.grid)
        return (*decision.reasons, "change_pending") if decision.outcome == Outcome.REFUSED else decision.reasons

    def _fit_history(self, earlier: Record, later: Record) -> Record:
        if later.has_ended(self.now) and not earlier.has_ended(self.now):
            self._end(later, later.valid_from, later.replaced_by_id)
            return earlier
        self._end(earlier, later.valid_from, later.id)
        return later

    def _keep_one(self, records: list[Record]) -> None:
        """The same words are one record: the best vouched for, and of equals the account's."""
        best = max(records, key=lambda e: (AUTHORITY_RANK[e.authority], e.verified, e.id not in self.arriving))
        for other in records:
            from_other_id = (other.id in self.arriving) != (best.id in self.arriving)
            if from_other_id and makes_needless(best, other, self.now):
                self._displace(other, self.now, best, "duplicate")

    def _displace(self, record: Record, at: datetime, heir: Record, outcome: Literal["replaced", "duplicate"]) -> None:
        self._end(record, at, heir.id)
        record.displaced_at = self.now
        if record.stale_reason != StaleReason.INPUT and at <= self.now:  # the doubt is settled: it is history now
            record.stale_at, record.stale_reason = None, ""
        if heir.replaces_id is None:
            self._note(heir)
            heir.replaces_id, heir.replacement = record.id, Replacement.CHANGE
        self.clashes.append(Clash(record, outcome, heir))

    def _end(self, record: Record, at: datetime, heir_id: UUID | None) -> None:
        self._note(record)
        record.valid_until, record.ended_by, record.replaced_by_id = at, EndedBy.CHANGE, heir_id

    def _hold(self, record: Record, reasons: tuple[str, ...], rival: Record | None) -> None:
        self._note(record)
        hold_for_review(record, policy.Decision(Outcome.REVIEW, reasons), rival, Replacement.CHANGE)
        record.displaced_at = self.now
        self.clashes.append(Clash(record, "review", rival))

    def _note(self, record: Record) -> None:
        self.before.setdefault(record, {name: getattr(record, name) for name in SETTLED})

    def _is_usable(self, record: Record) -> bool:
        return record.status_at(self.now) == Status.ACTIVE and not record.quarantine_id

    def _is_served(self, record: Record) -> bool:
        return self._is_usable(record) and record.is_valid_at(self.now)


def _same_value(one: Record, other: Record) -> bool:
    return comparable_value(one.value) == comparable_value(other.value)


def _says_the_same(one: Record, other: Record) -> bool:
    return _same_value(one, other) and (one.typed or other.typed or one.text == other.text)
