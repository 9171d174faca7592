"""What a deletion reaches. The deletion, its preview, the forecast and a record's own page all ask `follow`.

- A record takes along what was derived from it, and the unaccepted corrections of it, which copy its content.
- A policy never starts a deletion at a held record. A person or an erasure may.
- A deletion that reaches a held record leaves it, and goes on to what depends on it.
"""

from collections import defaultdict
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
from records.sight import looking
from records.vocabulary import Replacement, State
from retention.holds import Holds

Link = tuple[UUID, UUID]  # a record, and one that it takes along
LinksFrom = Callable[[set[UUID]], Iterable[Link]]


class _Links(NamedTuple):
    rows: QuerySet[Any]
    source: str
    dependant: str
    workspace: str


def _kinds_of_link() -> list[_Links]:
    unaccepted = Record.objects.filter(
        replaces__isnull=False, replacement=Replacement.CORRECTION, state__in=[State.CANDIDATE, State.REJECTED]
    )
    return [
        _Links(Derivation.objects.all(), "input", "derived", "derived__workspace"),
        _Links(unaccepted, "replaces", "id", "workspace"),
    ]


def links_from(sources: Iterable[UUID]) -> Iterator[Link]:
    return _links(sources, lambda kind: kind.source)


def links_to(dependants: Iterable[UUID]) -> Iterator[Link]:
    return _links(dependants, lambda kind: kind.dependant)


class AllLinks:
    """A workspace's links, read at once. `links_from` would ask again at each step of a long chain."""

    def __init__(self, workspace: Workspace) -> None:
        self._from: defaultdict[UUID, list[Link]] = defaultdict(list)
        self.ends: set[UUID] = set()
        for kind in _kinds_of_link():
            for link in kind.rows.filter(**{kind.workspace: workspace}).values_list(kind.source, kind.dependant):
                self._from[link[0]].append(link)
                self.ends.update(link)

    def __call__(self, sources: set[UUID]) -> list[Link]:
        return [link for source in sources for link in self._from.get(source, ())]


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
    links: LinksFrom = links_from,
) -> Followed:
    """`asked` are the deletions that someone asked for, `due` those of the policies, and `held` the held of those."""
    times = {each: at for each, at in due.items() if each not in held} if held else dict(due)
    keep_earliest(times, asked.items())
    dependants = _all_below(set(times), links)
    starts: defaultdict[datetime, list[UUID]] = defaultdict(list)
    for each in dependants.keys() & times.keys():
        starts[times[each]].append(each)
    taken_by: dict[UUID, UUID] = {}
    for at in sorted(starts):  # the earliest first, so that no record is moved twice
        level = [each for each in starts[at] if each not in taken_by]
        while level:
            sources, level = sorted(level), []
            for source, dependant in [(one, other) for one in sources for other in dependants.get(one, ())]:
                if dependant not in times or at < times[dependant]:
                    times[dependant], taken_by[dependant] = at, taken_by.get(source, source)
                    level.append(dependant)
    return Followed(times, taken_by)


def _all_below(level: set[UUID], links: LinksFrom) -> dict[UUID, list[UUID]]:
    dependants: defaultdict[UUID, list[UUID]] = defaultdict(list)
    seen = set(level)
    while level:
        found, level = links(level), set()
        for source, dependant in found:
            dependants[source].append(dependant)
            if dependant not in seen:
                seen.add(dependant)
                level.add(dependant)
    return dependants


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


@looking(None)  # a deletion also takes what its operator cannot see
def reach_of(
    workspace: Workspace,
    ids: Iterable[UUID],
    *,
    with_versions: bool = True,
    by_policy: bool = False,
    by_time: bool = False,
) -> Reach:
    """Of deleting these records now. Forgetting takes their earlier versions along; a policy judges each by itself.

    A restriction holds against a policy, and against what is due `by_time`, such as the end of a grace period.
    """
    holds, named = (Holds.against_sweeps if by_policy or by_time else Holds.active)(workspace), frozenset(ids)
    versions = frozenset(earlier_versions(named) if with_versions and not by_policy else ())
    starts = dict.fromkeys(named | versions, timezone.now())
    if by_policy:
        followed = follow(asked={}, due=starts, held=holds.among(named))
    else:
        followed = follow(asked=starts, due={}, held=frozenset())
    everything, derived = frozenset(followed.times), frozenset(followed.taken_by)
    held = frozenset() if by_policy and not derived else holds.among(everything)  # a policy starts at none that is held
    return Reach(everything, versions, derived, held)
