"""Who gets in, and how often: the same for REST and MCP."""

import logging
import time

from django.conf import settings
from django.core.cache import cache
from redis import RedisError
from redis import TimeoutError as RedisTimeout

from memory_admin.accounts.actors import actor_for_secret
from records.actor import Actor
from records.errors import RateLimited, Unauthenticated

logger = logging.getLogger(__name__)

# A silent Redis would cost every request a timeout, so after one it is left alone for a while.
REST_SECONDS = 5
_resting_until = 0.0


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
    global _resting_until
    if time.monotonic() < _resting_until:
        return
    minute, second = divmod(int(time.time()), 60)
    counter = f"requests:{actor.id}:{minute}"
    try:
        count = 1 if cache.add(counter, 1, timeout=120) else cache.incr(counter)
    except (RedisError, ValueError) as error:
        if isinstance(error, RedisTimeout):
            _resting_until = time.monotonic() + REST_SECONDS
        logger.warning("The cache is down, so requests are not being counted.")
        return
    if count > settings.MAX_REQUESTS_PER_MINUTE:
        raise RateLimited(
            f"This key is over the limit of {settings.MAX_REQUESTS_PER_MINUTE:,} requests a minute. "
            f"Try again in {60 - second} s.",
            retry_after=60 - second,
        )
