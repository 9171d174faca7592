"""What a deletion would reach. The preview and the deletion both ask here."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from records.models import Record, Workspace
from records.queries.closure import chunks, dependants, earlier_versions
from retention.queries.holds import active_holds, held


@dataclass(frozen=True)
class Reach:
    roots: frozenset[UUID]
    versions: frozenset[UUID]  # that the roots replaced
    derived: frozenset[UUID]
    held: frozenset[UUID]  # of all those

    @property
    def everything(self) -> frozenset[UUID]:
        return self.roots | self.versions | self.derived


def reach_of(workspace: Workspace, ids: Iterable[UUID], *, with_versions: bool = True) -> Reach:
    """Forgetting takes a record's earlier versions along; retention judges each version by itself."""
    roots = frozenset(ids)
    versions = frozenset(earlier_versions(roots) if with_versions else ())
    derived = frozenset(dependants(roots | versions))
    return Reach(roots, versions, derived, held_among(workspace, roots | versions | derived))


def held_among(workspace: Workspace, ids: Iterable[UUID]) -> frozenset[UUID]:
    if not active_holds(workspace).exists():
        return frozenset()
    protected = Record.objects.filter(held(workspace))
    return frozenset(
        each for chunk in chunks(ids) for each in protected.filter(pk__in=chunk).values_list("id", flat=True)
    )
