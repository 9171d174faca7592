"""Who gets in, and how often: the same for REST and MCP."""

import logging
import time

from django.conf import settings
from django.core.cache import cache
from redis import RedisError

from memory_admin.accounts.actors import actor_for_secret
from records.actor import Actor
from records.errors import RateLimited, Unauthenticated

logger = logging.getLogger(__name__)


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
    counter = f"requests:{actor.id}:{minute}"
    try:
        count = 1 if cache.add(counter, 1, timeout=120) else cache.incr(counter)
    except (RedisError, ValueError):
        logger.warning("The cache is down, so requests are not being counted.")
        return
    if count > settings.MAX_REQUESTS_PER_MINUTE:
        raise RateLimited(
            f"This key is over the limit of {settings.MAX_REQUESTS_PER_MINUTE:,} requests a minute. "
            f"Try again in {60 - second} s.",
            retry_after=60 - second,
        )
