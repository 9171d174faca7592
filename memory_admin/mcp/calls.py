"""What every MCP call goes through, on either transport."""

from collections.abc import Callable
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from django.db import close_old_connections

from memory_admin.api.admission import admit
from memory_admin.api.problems import as_problem
from records.actor import Actor
from records.errors import Forbidden

T = TypeVar("T")

# Each thread holds a database connection.
_THREADS = CapacityLimiter(8)


def admit_token(secret: str) -> Actor:
    actor = admit(secret)
    if actor.token_id is None:
        raise Forbidden(
            "MCP takes a token bound to one customer, not a key. Trade the key for one at POST /api/v1/tokens.",
            code="token_required",
        )
    return actor


async def in_thread(work: Callable[..., T], *arguments: Any) -> T:
    """Runs database work as Django would run a request. It raises nothing but `Problem`s."""

    def run() -> T:
        close_old_connections()
        try:
            return work(*arguments)
        except Exception as error:
            raise as_problem(error) from None
        finally:
            close_old_connections()

    return await to_thread.run_sync(run, limiter=_THREADS)
