"""Candidates that a reviewer can read together, and decide at once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from records.db.batches import chunks
from records.models import Record
from records.sight import may_search_sensitive
from records.wording import same_words
from records.writing.reasons import beyond_the_grid, is_routine

MOST_IN_A_GROUP = 25


def _wording(record: Record) -> Hashable:
    """A masked candidate is like no other, since its group would tell what it says."""
    return record.id if record.sensitive and not may_search_sensitive() else same_words(record.text)


KINDS: dict[str, Callable[[Record], Hashable]] = {
    "wording": _wording,
    "customer": lambda record: record.customer_id,
    "source": lambda record: (record.source_system, record.source_ref),
}


@dataclass(frozen=True)
class Group:
    kind: str
    records: list[Record]


def groups_among(candidates: Sequence[Record], kinds: Iterable[str] = KINDS) -> list[Group]:
    """Each candidate is in one group at most, and larger groups choose first.

    A candidate that a rule held is only among those that the same rules held, lest it be approved along with others.
    Such groups come first, and then the largest.
    """
    alike = defaultdict(list)
    free = _without_rivals(candidates)
    for kind in kinds:
        for record in free:
            alike[kind, KINDS[kind](record), beyond_the_grid(record.reasons)].append(record)
    groups: list[Group] = []
    taken: set[Record] = set()
    for (kind, *_), records in sorted(alike.items(), key=lambda each: -len(each[1])):
        for part in chunks([each for each in records if each not in taken], MOST_IN_A_GROUP):
            if len(part) > 1:
                groups.append(Group(kind, part))
                taken.update(part)
    return sorted(groups, key=lambda group: (is_routine(group.records[0].reasons), -len(group.records)))


def _without_rivals(candidates: Sequence[Record]) -> list[Record]:
    """Of those that want one place only the first, since approving it changes what the others would do."""
    first: dict[Hashable, Record] = {}
    for record in candidates:
        first.setdefault(record.slot or record.replaces_id or record.id, record)
    return list(first.values())
