import gc
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from memory_admin.management.base import ProductCommand, workspace_named
from memory_admin.management.files import chosen_columns, create_private, open_input
from memory_admin.management.import_report import Report
from memory_admin.startup import prepare_to_start
from records.actor import Actor
from records.errors import Problem
from records.importing.jobs import import_now
from records.importing.readers.columns import FIELDS
from records.importing.readers.dates import ORDERS
from records.importing.readers.options import Options
from records.importing.readers.reading import Row
from records.importing.rows import Chunk, rehearse_rows, stage_file
from records.models.columns import new_id
from records.vocabulary import Authority, Category
from retention.expiry.forecast import count_due

MORE_THAN_A_CHUNK = 200_000  # objects


class Command(ProductCommand):
    help = (
        "Imports CSV, TSV, XLSX, JSON or JSON Lines, or an export of mem0, LangGraph, Graphiti, Zep or the MCP memory "
        "server, through the write policy. Safe to repeat. Exits 1 if anything is refused."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--workspace", required=True, metavar="SLUG")
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and store nothing")
        parser.add_argument("--json", action="store_true", help="print the counts and the errors as JSON")
        parser.add_argument(
            "--refused", type=Path, metavar="CSV", help="write refused rows, with causes, to a new file"
        )
        reading = parser.add_argument_group("how to read the file")
        reading.add_argument("--encoding", help="such as utf-8 or windows-1252 (default: detected)")
        reading.add_argument("--sheet", metavar="NAME", help="of a workbook with several")
        reading.add_argument("--date-order", choices=ORDERS, help="for dates such as 03/10/2026")
        reading.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="NAME=FIELD",
            help=f"repeatable; FIELD is one of {', '.join(FIELDS)} or ignore. Unmatched columns are left out",
        )
        reading.add_argument(
            "--namespace-label",
            type=int,
            metavar="N",
            help="which label of a LangGraph namespace is the customer, counted from 1 (default: the one that varies)",
        )
        defaults = parser.add_argument_group("for rows that do not say")
        defaults.add_argument("--customer", metavar="ID", help="only for a file that has no place for one")
        defaults.add_argument("--category", choices=Category.values, help="default: observation")
        defaults.add_argument(
            "--authority",
            choices=Authority.values,
            help="default: staff, but kept out of the profile; model for another tool's export",
        )
        defaults.add_argument("--purpose", help="default: general")

    def handle(self, **given: Any) -> None:
        report = Report(is_dry_run=given["dry_run"])
        with ExitStack() as stack:
            try:
                self.run(stack, report, given)
            except (Problem, CommandError) as error:
                report.fault = str(error)
            except KeyboardInterrupt:
                report.fault = "It was interrupted. Run it again: what is stored already is not stored twice."
            self.stdout.ending = ""
            for text in report.as_json() if given["json"] else report.as_text():
                self.stdout.write(text)
            if doubt := report.doubt():
                self.stderr.write(doubt, style_func=str)
        if report.fault and not given["json"]:
            raise CommandError(report.fault)
        if report.fault or report.counts["refused"]:
            raise SystemExit(1)

    def run(self, stack: ExitStack, report: Report, given: dict[str, Any]) -> None:
        options = _options(given)
        prepare_to_start()
        # Searching what is loaded, and each chunk's objects, for garbage would take a sixth of the time.
        gc.freeze()
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(MORE_THAN_A_CHUNK)
        actor, path = Actor.system(workspace_named(given["workspace"])), given["file"]
        file = stack.enter_context(open_input(path))
        console = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
            bar = progress.add_task("Reading", total=None)

            def count(rows: Iterator[Row]) -> Iterator[Row]:
                for row in rows:
                    progress.advance(bar)
                    yield row

            def note(chunk: Chunk) -> None:
                report.add(chunk)
                progress.advance(bar, chunk.counts.total())

            staged = report.staged = stack.enter_context(stage_file(file, path.name, options, actor=actor, watch=count))
            if given["refused"]:
                table = stack.enter_context(create_private(given["refused"], "t", encoding="utf-8", newline=""))
                stack.callback(lambda: table.writelines(report.refused_as_csv()))
            progress.reset(bar, total=staged.rows_total, description="Dry run" if report.is_dry_run else "Importing")
            if report.is_dry_run:
                report.findings = staged.findings()
                rehearse_rows(staged, new_id(), note, count_due)
            else:
                report.import_id = import_now(staged, path.stat().st_size, note).id


def _options(given: dict[str, Any]) -> Options:
    named = {each.name: given[each.name] for each in fields(Options) if given.get(each.name) is not None}
    return Options(**named, columns=chosen_columns(given["column"]))
