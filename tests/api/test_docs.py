"""docs/api.md and docs/mcp.md say what the server does."""

import asyncio
import json
import re
import shutil

import pytest
from mcp import Client, StdioServerParameters

from tests.api.routes import operations
from tests.installation import ROOT
from tests.snippets import environment, run_code, run_snippets, snippets

needs_shell_tools = pytest.mark.skipif(not all(map(shutil.which, ("bash", "curl", "jq"))), reason="needs curl and jq")


@pytest.mark.process
@needs_shell_tools
@pytest.mark.parametrize(("doc", "under"), [("docs/api.md", None), ("docs/runs.md", "Name a run")])
def test_the_api_snippets_print_what_their_comments_say(server, doc, under):
    promised = re.findall(r"^# (.*)$", "".join(snippets(doc, "sh", under)), re.M)
    assert promised
    assert run_snippets(doc, "sh", server.installation, under).splitlines() == promised


@pytest.mark.process
@needs_shell_tools
def test_the_mcp_snippets_connect_on_both_transports(server):
    installation = server.installation
    (get_token,) = snippets("docs/mcp.md", "sh")
    token = run_code(f"{get_token}printenv MEMORY_ADMIN_TOKEN", "sh", installation).strip()
    assert "side gate" in run_snippets("docs/mcp.md", "python", installation, MEMORY_ADMIN_TOKEN=token)

    (configuration,) = snippets("docs/mcp.md", "json", under="Over stdio")
    filled = configuration.replace("mat_...", token).replace("/srv/memory-admin", str(installation.home))
    process = StdioServerParameters(**json.loads(filled)["mcpServers"]["memory"])
    process.env["PATH"] = environment(installation)["PATH"]

    async def search():
        async with Client(process) as memory:
            return (await memory.call_tool("search_memory", {})).content[0].text

    assert "side gate" in asyncio.run(search())


def test_the_routes_and_the_error_that_the_page_shows_are_real(api):
    named = set(re.findall(r"`((?:GET|POST|PUT|DELETE) /[^`?]+)", (ROOT / "docs/api.md").read_text()))
    assert len(named) > 30
    assert named <= operations().keys()
    (shown,) = snippets("docs/api.md", "json", under="Errors")
    assert api.agent.write(source={"system": "chat"}, status=400) == json.loads(shown)
