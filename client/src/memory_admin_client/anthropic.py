"""A backend for Claude's memory tool, whose files are governed records."""

from datetime import timedelta
from typing import Any

from anthropic.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam, BetaMemoryTool20250818Command

from memory_admin_client._client import AsyncClient, Client
from memory_admin_client._files import CommandFailed, Files, execute
from memory_admin_client._steps import Steps

__all__ = ["AsyncMemoryAdminTool", "MemoryAdminTool"]


class MemoryAdminTool(BetaAbstractMemoryTool):
    """Keeps each file as a `model` observation of the customer that `memory` is for.

    With `ttl`, a file ends that long after it was last written.
    """

    def __init__(
        self,
        memory: Client,
        *,
        ttl: timedelta | None = None,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._memory, self._files = memory, _files_of(memory, Client, ttl)

    def call(self, input: object) -> str:
        return self._memory._run(_answer(self._files, input))

    def execute(self, command: BetaMemoryTool20250818Command) -> str:
        return self.call(command.to_dict())

    view = create = str_replace = insert = delete = rename = execute

    def clear_all_memory(self) -> str:
        return self._memory._run(self._files.clear())


class AsyncMemoryAdminTool(BetaAsyncAbstractMemoryTool):
    """`MemoryAdminTool` for `AsyncAnthropic`."""

    def __init__(
        self,
        memory: AsyncClient,
        *,
        ttl: timedelta | None = None,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._memory, self._files = memory, _files_of(memory, AsyncClient, ttl)

    async def call(self, input: object) -> str:
        return await self._memory._run(_answer(self._files, input))

    async def execute(self, command: BetaMemoryTool20250818Command) -> str:
        return await self.call(command.to_dict())

    view = create = str_replace = insert = delete = rename = execute

    async def clear_all_memory(self) -> str:
        return await self._memory._run(self._files.clear())


def _files_of(memory: Client | AsyncClient, kind: type, ttl: timedelta | None) -> Files:
    """A mistake in the setup is raised here, since the tool runner would show it only to the model."""
    if not isinstance(memory, kind):
        raise TypeError("MemoryAdminTool takes a Client, and AsyncMemoryAdminTool an AsyncClient.")
    caller = memory._caller
    if not (caller.customer or caller.has_token):
        raise ValueError("Say whose memory it is: memory.for_customer(...), or a client with a token.")
    if ttl is not None and ttl <= timedelta(0):
        raise ValueError("ttl must be positive.")
    return Files(caller, ttl)


def _answer(files: Files, sent: Any) -> Steps[str]:
    try:
        return (yield from execute(files, sent))
    except CommandFailed as failure:
        raise ToolError(str(failure)) from failure.__cause__
