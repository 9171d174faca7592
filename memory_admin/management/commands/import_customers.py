import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from memory_admin.management.base import ProductCommand, workspace_named
from memory_admin.management.files import chosen_columns, open_input
from memory_admin.startup import prepare_to_start
from records.actor import Actor
from records.errors import Problem
from records.importing.customers import Report, import_customers
from records.importing.readers.people import PARTS, People, read_people

ERRORS_SHOWN = 20


class Command(ProductCommand):
    help = (
        "Sets customers' names, aliases, e-mail addresses and phone numbers from CSV, TSV, XLSX, JSON or JSON Lines. "
        "Safe to repeat. Exits 1 if anything is refused."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--workspace", required=True, metavar="SLUG")
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and store nothing")
        parser.add_argument("--json", action="store_true", help="print the counts and the errors as JSON")
        parser.add_argument("--encoding", default="", help="such as utf-8 or windows-1252 (default: detected)")
        parser.add_argument("--sheet", default="", metavar="NAME", help="of a workbook with several")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="NAME=FIELD",
            help=f"repeatable; FIELD is one of {', '.join(PARTS)} or ignore. Unmatched columns are left out",
        )

    def handle(self, **given: Any) -> None:
        try:
            people, report = self.run(given)
        except (Problem, CommandError) as error:
            if not given["json"]:
                raise
            self.stdout.write(json.dumps({"errors": [{"row": None, "message": str(error)}]}))
            raise SystemExit(1) from None
        if given["json"]:
            reading = {"columns": people.columns, "sample": report.sample}
            self.stdout.write(
                json.dumps({"dry_run": given["dry_run"], **report.counts, "errors": report.errors, **reading})
            )
        else:
            self.say(people, report, given["dry_run"])
        if people.guessed_encoding:
            self.stderr.write(f"Read as {people.guessed_encoding}. If names look wrong, run it again with --encoding.")
        if report.errors:
            raise SystemExit(1)

    def run(self, given: dict[str, Any]) -> tuple[People, Report]:
        reading = {"encoding": given["encoding"], "sheet": given["sheet"], "columns": chosen_columns(given["column"])}
        prepare_to_start()
        actor = Actor.system(workspace_named(given["workspace"]))
        with open_input(given["file"]) as file:
            people = read_people(file, given["file"].name, **reading)
        return people, import_customers(people, actor=actor, dry_run=given["dry_run"])

    def say(self, people: People, report: Report, is_dry_run: bool) -> None:
        """What comes from the file is quoted, so that it cannot steer the terminal."""
        lines = [f"Column {name!r}: {'left out' if to == 'ignore' else to}" for name, to in people.columns.items()]
        lines += [f"For example: {each!r}" for each in report.sample]
        lines += [f"Row {each['row']}: {repr(each['message'])[1:-1]}" for each in report.errors[:ERRORS_SHOWN]]
        if len(report.errors) > ERRORS_SHOWN:
            lines.append(f"And {len(report.errors) - ERRORS_SHOWN:,} more rows. --json lists them all.")
        counts = ", ".join(f"{count:,} {name}" for name, count in report.counts.items())
        lines.append(f"Dry run, so nothing was stored: {counts}." if is_dry_run else f"Customers: {counts}.")
        self.stdout.write("\n".join(lines))
