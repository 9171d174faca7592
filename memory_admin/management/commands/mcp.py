import os
from typing import Any

import anyio
from django.core.management.base import CommandError
from mcp.server.stdio import stdio_server

from memory_admin.management.base import ProductCommand
from memory_admin.mcp.calls import admit_token
from memory_admin.mcp.server import build_server
from memory_admin.startup import prepare_to_serve
from records.errors import Problem


class Command(ProductCommand):
    help = "Serves MCP on standard input and output, for the customer of the token in MEMORY_ADMIN_TOKEN."
    requires_system_checks = []  # they load every page, while the agent waits for the handshake

    def handle(self, **_: Any) -> None:
        token = os.environ.get("MEMORY_ADMIN_TOKEN", "").strip()
        if not token:
            raise CommandError("Set MEMORY_ADMIN_TOKEN to a token from POST /api/v1/tokens.")
        prepare_to_serve()  # after a restore, this process too must not serve what was erased since
        try:
            admit_token(token)
        except Problem as problem:
            raise CommandError(f"MEMORY_ADMIN_TOKEN: {problem.detail}") from None
        anyio.run(_serve, token)


async def _serve(token: str) -> None:
    server = build_server(lambda _: admit_token(token))
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
