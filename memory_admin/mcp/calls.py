"""What every MCP call goes through, on either transport."""

import asyncio
from collections.abc import Callable
from contextvars import copy_context
from typing import Any, TypeVar

from django.conf import settings
from django.db import close_old_connections

from memory_admin.api.admission import admit
from memory_admin.api.problems import as_problem
from memory_admin.threads import Threads
from records.actor import Actor
from records.db.waiting import waiting_at_most
from records.errors import Forbidden

T = TypeVar("T")

# Each thread holds a database connection.
_THREADS = Threads(8)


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
            with waiting_at_most(settings.LOCK_TIMEOUT):
                return work(*arguments)
        except Exception as error:
            raise as_problem(error) from None
        finally:
            close_old_connections()

    return await asyncio.wrap_future(_THREADS.submit(copy_context().run, run))
