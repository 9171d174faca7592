from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from memory_admin.management.base import ProductCommand, workspace_named
from memory_admin.management.files import open_input
from memory_admin.startup import prepare_to_start
from records.actor import Actor
from records.errors import Problem
from retention.expiry.forecast import HORIZON_DAYS
from retention.rules.apply import Outcome, apply_rules
from retention.rules.file import LISTS, MAX_BYTES, read_rules


class Command(ProductCommand):
    help = "Shows how a rules file differs from a workspace and what that would delete, and applies all of it or none."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="TOML, as export_rules writes it")
        parser.add_argument("--workspace", required=True, metavar="SLUG")
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and change nothing")

    def handle(self, *, file: Path, workspace: str, dry_run: bool, **_: Any) -> None:
        prepare_to_start()
        try:
            with open_input(file) as opened:
                rules = read_rules(opened.read(MAX_BYTES + 1))
            outcome = apply_rules(rules, dry_run=dry_run, actor=Actor.system(workspace_named(workspace)))
        except Problem as problem:
            raise CommandError(f"{file} was refused, and nothing was changed.\n{problem.detail}") from None
        left_out = [f"The file has no {name}, so they stay." for name in LISTS if getattr(rules, name) is None]
        self.stdout.write("\n".join([*outcome.differences, *left_out, *_effects(outcome, dry_run)]))


def _effects(outcome: Outcome, dry_run: bool) -> list[str]:
    if not (sweeps := outcome.sweeps):
        return ["Nothing differs."]
    return [
        f"Records that leave recall: {outcome.leaving_recall:,}. That come back: {outcome.back_in_recall:,}.",
        f"Records that the next sweep deletes: {sweeps.delete_now:,}, of which {sweeps.newly:,} only under these rules."
        f" Spared by them: {sweeps.spared:,}.",
        f"Later, within {HORIZON_DAYS} days: {sweeps.delete_later:,}, against {sweeps.later_without_change:,} before.",
        "This was a dry run, so nothing was changed." if dry_run else "Applied.",
    ]
