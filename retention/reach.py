"""What a deletion reaches. The deletion, its preview, the forecast and a record's own page all ask `follow`.

- A record takes along what was derived from it, and the unaccepted corrections of it, which copy its content.
- A policy never starts a deletion at a held record. A person or an erasure may.
- A deletion that reaches a held record leaves it, and goes on to what depends on it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from records.db.batches import chunks
from records.db.dialect import id_list
from records.lineage import earlier_versions
from records.models import Derivation, Record, Workspace
from records.vocabulary import Replacement, State
from retention.holds import Holds

Link = tuple[UUID, UUID]  # a record, and one that it takes along


class _Links(NamedTuple):
    rows: QuerySet[Any]
    source: str
    dependant: str


def _kinds_of_link() -> list[_Links]:
    unaccepted = Record.objects.filter(
        replaces__isnull=False, replacement=Replacement.CORRECTION, state__in=[State.CANDIDATE, State.REJECTED]
    )
    return [_Links(Derivation.objects.all(), "input", "derived"), _Links(unaccepted, "replaces", "id")]


def links_from(sources: Iterable[UUID]) -> Iterator[Link]:
    return _links(sources, lambda kind: kind.source)


def links_to(dependants: Iterable[UUID]) -> Iterator[Link]:
    return _links(dependants, lambda kind: kind.dependant)


def link_ends() -> list[QuerySet[Any]]:
    """Subqueries that between them give the id of each source and each dependant."""
    return [rows.values(end) for rows, *ends in _kinds_of_link() for end in ends]


def _links(ids: Iterable[UUID], end: Callable[[_Links], str]) -> Iterator[Link]:
    for chunk in chunks(ids):
        for kind in _kinds_of_link():
            yield from kind.rows.filter(**{f"{end(kind)}__in": id_list(chunk)}).values_list(kind.source, kind.dependant)


class Followed(NamedTuple):
    times: dict[UUID, datetime]  # each record that is reached, held or not, and when first
    taken_by: dict[UUID, UUID]  # for those that another takes along before their own time: where that deletion starts


def follow(
    *,
    asked: Mapping[UUID, datetime],
    due: Mapping[UUID, datetime],
    held: Set[UUID],
    links: Callable[[set[UUID]], Iterable[Link]] = links_from,
) -> Followed:
    """`asked` are the deletions that someone asked for, `due` those of the policies, and `held` the held of those."""
    times = {each: at for each, at in due.items() if each not in held} if held else dict(due)
    keep_earliest(times, asked.items())
    taken_by: dict[UUID, UUID] = {}
    level = set(times)
    while level:
        found, level = links(level), set()
        for source, dependant in sorted(found):
            if dependant not in times or times[source] < times[dependant]:
                times[dependant], taken_by[dependant] = times[source], taken_by.get(source, source)
                level.add(dependant)
    return Followed(times, taken_by)


def keep_earliest(times: dict[UUID, datetime], offers: Iterable[tuple[UUID, datetime | None]]) -> None:
    for each, at in offers:
        if at and (each not in times or at < times[each]):
            times[each] = at


@dataclass(frozen=True)
class Reach:
    everything: frozenset[UUID]
    versions: frozenset[UUID]  # that the named records replaced
    derived: frozenset[UUID]
    held: frozenset[UUID]  # of everything


def reach_of(
    workspace: Workspace, ids: Iterable[UUID], *, with_versions: bool = True, by_policy: bool = False
) -> Reach:
    """Of deleting these records now. Forgetting takes their earlier versions along; a policy judges each by itself."""
    holds, named = Holds.active(workspace), frozenset(ids)
    versions = frozenset(earlier_versions(named) if with_versions and not by_policy else ())
    starts = dict.fromkeys(named | versions, timezone.now())
    if by_policy:
        followed = follow(asked={}, due=starts, held=holds.among(named))
    else:
        followed = follow(asked=starts, due={}, held=frozenset())
    everything = frozenset(followed.times)
    return Reach(everything, versions, frozenset(followed.taken_by), holds.among(everything))
