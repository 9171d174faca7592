"""Each page's snippets run as a reader would run them."""

import ast
import re
import sys
import tomllib

import pytest

from tests.client.scripted import ANSWER
from tests.installation import ROOT
from tests.snippets import run_snippets, snippets

NOTES, GATE = "/memories/delivery.md", "Parcels go to the side gate"
SCRIPTS = {
    "docs/langgraph.md": [("manage_memory", {"content": GATE}), ANSWER, ("search_memory", {"query": "parcels"})],
    "docs/claude-memory-tool.md": [
        ("memory", {"command": "create", "path": NOTES, "file_text": GATE}),
        ANSWER,
        ("memory", {"command": "view", "path": NOTES}),
    ],
}


def printed_by(doc, server, **variables):
    keys = {"MEMORY_ADMIN_KEY": server.agent.secret, "OPERATOR_KEY": server.operator.secret}
    return run_snippets(
        doc, "python", server.installation, MEMORY_ADMIN_URL=server.installation.url, **keys, **variables
    )


@pytest.mark.process
@pytest.mark.parametrize("doc", ["client/README.md", "docs/client.md", "docs/task-state.md"])
def test_the_snippets_print_what_their_comments_say(server, doc):
    promised = re.findall(r"^# (.*)$", "".join(snippets(doc, "python")), re.M)
    assert promised
    assert printed_by(doc, server).splitlines() == promised


@pytest.mark.process
@pytest.mark.peers
@pytest.mark.parametrize("doc", SCRIPTS)
def test_the_adapters_snippets_remember_across_runs(server, model, doc):
    model.will(*SCRIPTS[doc])
    assert GATE in printed_by(doc, server, **model.variables)


def test_the_client_imports_only_what_it_declares():
    project = tomllib.loads((ROOT / "client" / "pyproject.toml").read_text())["project"]
    for path in (ROOT / "client" / "src").rglob("*.py"):
        declared = project["dependencies"] + project["optional-dependencies"].get(path.stem, [])
        nodes = list(ast.walk(ast.parse(path.read_text())))
        imported = [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
        imported += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        outside = {name.split(".")[0] for name in imported} - sys.stdlib_module_names - {"memory_admin_client"}
        assert outside <= {each.split(">")[0].replace("-", "_") for each in declared}, path.name
