from argparse import ArgumentParser
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from typing import Any

from memory_admin.management.base import ProductCommand, workspace_named
from memory_admin.management.files import write_output
from memory_admin.startup import prepare_to_start
from records.actor import Actor


class ExportCommand(ProductCommand):
    """Writes the `lines` of a workspace to a file or to standard output."""

    lines: Callable[[Actor], Generator[bytes, None, None]]
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", required=True, metavar="SLUG")
        parser.add_argument("--output", type=Path, metavar="FILE", help="a new file (default: standard output)")

    def handle(self, *, workspace: str, output: Path | None, **_: Any) -> None:
        prepare_to_start()
        with closing(self.lines(Actor.system(workspace_named(workspace)))) as lines:
            write_output(lines, output)
