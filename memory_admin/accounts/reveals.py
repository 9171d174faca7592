"""Which records a member has revealed in this browser. The session keeps their ids, and when each is masked again."""

from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.http import HttpRequest
from django.utils import timezone

from records.actor import Actor
from records.permissions import Permission
from records.sight import Sight

MINUTES = 15
_KEY = "revealed"


def sight_of(request: HttpRequest, actor: Actor) -> Sight:
    may_reveal = actor.can(Permission.REVEAL)
    return Sight(actor.purposes, may_reveal, set(map(UUID, _running(request))) if may_reveal else ())


def keep_revealed(request: HttpRequest, record_ids: Iterable[UUID]) -> None:
    until = (timezone.now() + timedelta(minutes=MINUTES)).timestamp()
    request.session[_KEY] = _running(request) | {each.hex: until for each in record_ids}


def mask_again(request: HttpRequest) -> None:
    request.session.pop(_KEY, None)


def _running(request: HttpRequest) -> dict[str, float]:
    now = timezone.now().timestamp()
    return {each: until for each, until in request.session.get(_KEY, {}).items() if until > now}
