"""The `memory-admin` command. It offers only what keeps the product's rules, which most of Django's commands do not."""

import gc
import os
import sys
from argparse import ArgumentParser
from importlib.metadata import version
from io import TextIOWrapper
from pathlib import Path

from django.core.management import execute_from_command_line, find_commands

from memory_admin.home import home_folder, missing_secrets, use_demo_home
from memory_admin.stack import with_room

RUN_WITHOUT_A_HOME = {"init", "demo", "verify_receipt", "help", "version", "check", "makemigrations"}
# At Python's default, a third of the start goes on looking for garbage among modules that are being loaded.
GARBAGE_THRESHOLD = 10_000
FROM_DJANGO = ("check", "migrate")
# A command is listed under the first heading that has the start of its name.
HEADINGS = {
    "Set up": ("demo", "init", "create_key", "migrate", "check"),
    "Run": ("serve", "worker", "beat", "mcp"),
    "Bring in": ("import", "load", "apply"),
    "Take out": ("export",),
    "Verify": ("verify",),
    "Recover": ("reset", "rotate"),
    "Maintain": ("",),
}


def main() -> None:
    name, *options = sys.argv[1:] or ["help"]
    if name == "help" and options and not options[0].startswith("-"):
        name, options = options[0], ["--help"]
    if name in ("help", "--help", "-h"):
        print(overview())
    elif name in ("version", "--version"):
        print(version("memory-admin"))
    elif name not in commands():
        sys.exit(f"There is no command {name!r}.\n\n{overview()}")
    else:
        if name == "migrate":
            _allow_only_forwards(options)
        run([name, *options])


def commands() -> list[str]:
    return sorted([*find_commands(str(Path(__file__).with_name("management"))), *FROM_DJANGO])


def overview() -> str:
    left, lines = commands(), []
    for heading, starts in HEADINGS.items():
        names = [name for start in starts for name in left if name.startswith(start)]
        left = [name for name in left if name not in names]
        lines.append(f"  {heading:<10}{', '.join(names)}")
    advice = "memory-admin help COMMAND says what a command does. To look around, run: memory-admin demo"
    return "\n".join(["Usage: memory-admin COMMAND [OPTIONS]", "", *lines, "", advice.replace(". ", ".\n")])


def _allow_only_forwards(options: list[str]) -> None:
    """Given a target, Django's command goes backwards and drops tables. With --fake, it skips changes."""
    parser = ArgumentParser(
        prog="memory-admin migrate", description="Brings the database up to this release.", allow_abbrev=False
    )
    parser.add_argument("--plan", action="store_true", help="list what would be done, and change nothing")
    parser.add_argument("--check", action="store_true", help="exit 1 if anything is to be done, and change nothing")
    parser.add_argument("--noinput", "--no-input", action="store_true", help="for scripts; it never asks anyway")
    parser.add_argument("--skip-checks", action="store_true", help="do not check the settings first")
    parser.add_argument("-v", "--verbosity", choices="0123")
    parser.parse_args(options)


def run(arguments: list[str]) -> None:
    gc.set_threshold(GARBAGE_THRESHOLD)
    os.umask(0o077)  # whatever a command or a library creates may hold customers' data
    if isinstance(sys.stdout, TextIOWrapper):  # a report may quote text that the terminal's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    command = arguments[0] if arguments else "help"
    # The home decides the settings, so the demo has to choose its own before Django reads them.
    if command == "demo":
        use_demo_home()
    needs_home = command not in RUN_WITHOUT_A_HOME and not {"--help", "-h", "--version"} & set(arguments)
    if needs_home and (missing := missing_secrets(home_folder())):
        sys.exit(
            f"{home_folder()} has no {' and no '.join(missing)}.\n"
            "For a new installation, run: memory-admin init --workspace NAME --admin EMAIL\n"
            "For an existing one, set MEMORY_ADMIN_HOME to its home, or put its secrets back from a backup."
        )
    with_room(execute_from_command_line, ["memory-admin", *arguments])
