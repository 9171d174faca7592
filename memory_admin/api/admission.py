"""Who gets in, and how often: the same for REST and MCP."""

import logging
import time
from typing import Any

from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from redis import RedisError
from redis import TimeoutError as RedisTimeout

from memory_admin.accounts.actors import actor_for_secret
from memory_admin.monitoring.traffic import redis_client
from records.actor import Actor
from records.errors import RateLimited, Unauthenticated

logger = logging.getLogger(__name__)

# A silent Redis would cost every request a timeout, so after one it is left alone for a while.
REST_SECONDS = 5
KEPT_SECONDS = 120
_resting_until = 0.0
_own_counts = LocMemCache("requests", {})


def bearer_secret(authorization: str) -> str:
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthenticated("Send a key or a token in the header `Authorization: Bearer SECRET`.")
    return secret.strip()


def admit(secret: str) -> Actor:
    actor = actor_for_secret(secret)
    _count_request(actor)
    return actor


def _count_request(actor: Actor) -> None:
    """A key shares its allowance with its tokens, for each minute of the clock."""
    minute, second = divmod(int(time.time()), 60)
    if _add_one(f"requests:{actor.id}:{minute}") > settings.MAX_REQUESTS_PER_MINUTE:
        raise RateLimited(
            f"This key is over the limit of {settings.MAX_REQUESTS_PER_MINUTE:,} requests a minute. "
            f"Try again in {60 - second} s.",
            retry_after=60 - second,
        )


def _add_one(counter: str) -> int:
    """While Redis is down, each process counts for itself."""
    global _resting_until
    if settings.REDIS_URL and time.monotonic() >= _resting_until:
        try:
            return _add_one_in_redis(f"memory-admin:{counter}")
        except RedisError as error:
            if isinstance(error, RedisTimeout):
                _resting_until = time.monotonic() + REST_SECONDS
            logger.warning("The cache is down, so each process counts requests for itself.")
    return 1 if _own_counts.add(counter, 1, timeout=KEPT_SECONDS) else _own_counts.incr(counter)


def _add_one_in_redis(counter: str) -> int:
    """Not through Django's cache, which makes two clients and three round trips for it."""
    count: Any = redis_client().incr(counter)
    if count == 1:
        redis_client().expire(counter, KEPT_SECONDS)
    return count
