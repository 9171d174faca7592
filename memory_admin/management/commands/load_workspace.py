from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from memory_admin.exports import load_export
from memory_admin.management.base import ProductCommand, workspace_named
from memory_admin.management.files import open_input
from memory_admin.startup import prepare_to_start
from records.actor import Actor


class Command(ProductCommand):
    help = "Loads what export_workspace wrote into an empty workspace, all or nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--workspace", required=True, metavar="SLUG", help="an empty one, made with init")

    def handle(self, *, file: Path, workspace: str, **_: Any) -> None:
        prepare_to_start()
        with open_input(file) as opened:
            loaded = load_export(opened, Actor.system(workspace_named(workspace)))
        self.stdout.write(f"Loaded into {workspace}:")
        for kind, count in loaded.counts.items():
            self.stdout.write(f"{count:>12,}  {kind.replace('_', ' ')}")
        if loaded.replayed:
            self.stdout.write(
                f"Ledger entries from after the export, such as erasures and holds, were applied: {loaded.replayed:,}."
            )
        if loaded.has_new_ids:
            self.stdout.write(
                "This database also has the original, so the copy has new ids, and its API keys are revoked."
            )
        self.stdout.write("Nobody gets access through an export. Invite the team under Settings.")
        if not loaded.audit_verified:
            self.stderr.write("The export's audit chain does not verify. It is loaded as it was, fault and all.")
