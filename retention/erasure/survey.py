"""Searching the workspace before taking its lock, and under the lock only what has changed since."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.core.cache import cache
from django.db.models import Q
from django.utils import timezone
from redis import RedisError

from records.audit.since import Bookmark
from records.change import Change
from records.db.dialect import id_list
from records.models import Record
from retention.erasure.mentions import Mention, find_mentions, mentions_among, rows_naming
from retention.erasure.others import Directory, Other, find_others
from retention.erasure.target import Target

# A recall takes no lock and has no audit event. Its entry bears the time at which it began, by its own server's clock.
LONGEST_RECALL = timedelta(minutes=10)
KEPT_SECONDS = 600
MOST_CHANGES = 500  # since a preview: more would be too many to read under the lock


@dataclass(frozen=True)
class Findings:
    mentions: list[Mention]
    others: list[Other]


@dataclass(frozen=True)
class _Pass:
    """What one pass over the workspace's text came to. It holds only internal ids, so a cache may keep it."""

    question: str
    bookmark: Bookmark
    began: datetime
    naming: set[UUID]


def search_everything(target: Target) -> Findings:
    return Findings(target.mentions(), _others(target))


def search_for_preview(target: Target) -> Findings:
    """As `search_everything`. An approval that follows soon is spared a pass of its own."""
    done, naming = _pass(target)
    with suppress(RedisError):
        cache.set(_key(target), done, KEPT_SECONDS)
    return Findings(mentions_among(target.workspace, target.person, target.customers, naming), _others(target))


class Survey:
    """Make it outside the lock. It only says where to look: every finding is read again under the lock."""

    def __init__(self, target: Target, *, after_preview: bool = False) -> None:
        self._pass = (after_preview and _pass_of_preview(target)) or _pass(target)[0]
        self._directory = Directory(target.workspace)

    def findings(self, tx: Change, target: Target) -> Findings:
        """The same as `search_everything` would give now."""
        changed = self._pass.bookmark.changed_since(tx)
        if changed is None or _question(target) != self._pass.question:
            return search_everything(target)
        named = Q(pk__in=id_list(self._pass.naming | changed))
        recent = Q(at__gte=self._pass.began - LONGEST_RECALL)
        # The other places are searched whole.
        within = {"record": [named], "transcript": [named], "token": [named], "access": [named, recent]}
        within["run"] = [named, Q(started_at__gte=self._pass.began - LONGEST_RECALL)]
        mentions = find_mentions(tx.workspace, target.person, target.customers, within=within)
        if changed:
            self._directory.read_again(changed | _owners(changed))
        return Findings(mentions, self._directory.others(target.person, target.request.other_people))


def _pass(target: Target) -> tuple[_Pass, list[Mention]]:
    bookmark, began = Bookmark.at_end(target.workspace), timezone.now()
    naming = rows_naming(target.workspace, target.person, target.customers)
    return _Pass(_question(target), bookmark, began, {each.id for each in naming}), naming


def _pass_of_preview(target: Target) -> _Pass | None:
    done: _Pass | None = None
    with suppress(RedisError):
        done = cache.get(_key(target))
    end = Bookmark.at_end(target.workspace)
    if not done or done.question != _question(target) or end.sequence - done.bookmark.sequence > MOST_CHANGES:
        return None
    changed = done.bookmark.changed_until(end, target.workspace)
    return done if changed is not None and len(changed) <= MOST_CHANGES else None


def _key(target: Target) -> str:
    return f"erasure-preview:{target.request.id}"


def _question(target: Target) -> str:
    customers = sorted(each.hex for each in target.customers)
    return target.workspace.fingerprint("survey", target.person.dump(), customers, target.workspace.phone_region)


def _others(target: Target) -> list[Other]:
    return find_others(target.workspace, target.person, target.request.other_people)


def _owners(ids: set[UUID]) -> set[UUID]:
    return set(Record.objects.filter(pk__in=id_list(ids), customer__isnull=False).values_list("customer", flat=True))
