"""Runs a doc's fenced snippets against a real server, as a reader would: in order, in one shell or one program.

printed = run_snippets("docs/api.md", "sh", installation, under="First calls", KEY=secret)
"""

import os
import re
import shlex
import subprocess
import sys

from tests.installation import COMMAND, ROOT

DOCUMENTED_URL = "http://127.0.0.1:8000"
_RUNNERS = {"sh": ["bash", "-euo", "pipefail"], "python": [sys.executable]}
_HEADING_OR_FENCE = re.compile(
    r"^(?P<level>#+) (?P<title>[^\n]+)$|^```(?P<language>\w*)\n(?P<code>.*?)^```$", re.M | re.S
)


def snippets(doc, language, under=None):
    """The doc's blocks in a language: all of them, or those in the section with the heading `under`."""
    found, headings = [], {}
    for match in _HEADING_OR_FENCE.finditer((ROOT / doc).read_text()):
        if match["level"]:
            depth = len(match["level"])
            headings = {level: title for level, title in headings.items() if level < depth} | {depth: match["title"]}
        elif match["language"] == language and under in (None, *headings.values()):
            found.append(match["code"])
    assert found, f"{doc} has no {language} snippet under {under!r}"
    return found


def run_snippets(doc, language, installation, under=None, **variables):
    """Runs `sh` or `python` blocks with these environment variables, and returns what they print."""
    return run_code("\n".join(snippets(doc, language, under)), language, installation, **variables)


def run_code(code, language, installation, **variables):
    script = installation.folder / f"snippet.{language}"
    script.write_text(code.replace(DOCUMENTED_URL, installation.url))
    done = subprocess.run(
        [*_RUNNERS[language], script],
        env=environment(installation) | variables,
        cwd=installation.folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, f"{done.stdout}\n{done.stderr}"
    return done.stdout


def environment(installation):
    """The installation's, with this checkout's `memory-admin` on PATH and its client importable."""
    command = installation.folder / "bin" / "memory-admin"
    command.parent.mkdir(exist_ok=True)
    command.write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    command.chmod(0o755)
    path = os.pathsep.join([str(command.parent), installation.env["PATH"]])
    return installation.env | {"PATH": path, "PYTHONPATH": str(ROOT / "client" / "src"), "no_proxy": "127.0.0.1"}
