from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from memory_admin.exports import record_lines
from memory_admin.management.base import ProductCommand, workspace_named
from memory_admin.management.files import write_output
from memory_admin.startup import prepare_to_start
from records.actor import Actor


class Command(ProductCommand):
    help = "Writes a workspace's records of every status as JSON Lines. To move a workspace, use export_workspace."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", required=True, metavar="SLUG")
        parser.add_argument("--output", type=Path, metavar="FILE", help="a new file (default: standard output)")

    def handle(self, *, workspace: str, output: Path | None, **_: Any) -> None:
        prepare_to_start()
        with closing(record_lines(Actor.system(workspace_named(workspace)))) as lines:
            write_output(lines, output)
