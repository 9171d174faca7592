"""Searching the workspace before taking its lock, and under the lock only what has changed since."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from records.audit.since import Bookmark
from records.change import Change
from records.db.dialect import id_list
from records.models import Record
from retention.erasure.mentions import Mention, find_mentions, rows_naming
from retention.erasure.others import Directory, Other, find_others
from retention.erasure.target import Target

# A recall takes no lock and has no audit event. Its entry bears the time at which it began, by its own server's clock.
LONGEST_RECALL = timedelta(minutes=10)


@dataclass(frozen=True)
class Findings:
    mentions: list[Mention]
    others: list[Other]


def search_everything(target: Target) -> Findings:
    return Findings(target.mentions(), find_others(target.workspace, target.person, target.request.other_people))


class Survey:
    """Make it outside the lock. It only says where to look: every finding is read again under the lock."""

    def __init__(self, target: Target) -> None:
        self._bookmark, self._began = Bookmark.at_end(target.workspace), timezone.now()
        self._question = _question(target)
        self._naming = rows_naming(target.workspace, target.person, target.customers)
        self._directory = Directory(target.workspace)

    def findings(self, tx: Change, target: Target) -> Findings:
        """The same as `search_everything` would give now."""
        changed = self._bookmark.changed_since(tx)
        if changed is None or _question(target) != self._question:
            return search_everything(target)
        named = Q(pk__in=id_list(self._naming | changed))
        recent = Q(at__gte=self._began - LONGEST_RECALL)
        # The other places are searched whole.
        within = {"record": [named], "transcript": [named], "token": [named], "access": [named, recent]}
        within["run"] = [named, Q(started_at__gte=self._began - LONGEST_RECALL)]
        mentions = find_mentions(tx.workspace, target.person, target.customers, within=within)
        self._directory.read_again(changed | _owners(changed))
        return Findings(mentions, self._directory.others(target.person, target.request.other_people))


def _question(target: Target) -> tuple[object, ...]:
    return target.person.dump(), set(target.customers), target.workspace.phone_region


def _owners(ids: set[UUID]) -> set[UUID]:
    return set(Record.objects.filter(pk__in=id_list(ids), customer__isnull=False).values_list("customer", flat=True))
