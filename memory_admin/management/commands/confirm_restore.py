from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from memory_admin.management.base import ProductCommand, workspace_named
from memory_admin.startup import prepare_to_start
from records.actor import Actor
from records.audit.absences import absent_workspaces
from records.audit.verify import confirm_restore
from records.ledger import files


class Command(ProductCommand):
    help = "States that the audit events which are missing were lost by restoring a backup. They stay listed as lost."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", required=True, metavar="SLUG", help="or the id of one that was lost whole")

    def handle(self, *, workspace: str, **_: Any) -> None:
        prepare_to_start()
        if workspace in map(str, absent_workspaces()):
            files.mark_absent(UUID(workspace))
            self.stdout.write(f"Confirmed as lost: the workspace {workspace}.")
            return
        gaps = confirm_restore(actor=Actor.system(workspace_named(workspace)))
        lines = [f"Confirmed as lost in a restore: events {gap.first} to {gap.last}." for gap in gaps]
        self.stdout.write("\n".join(lines) or "There is nothing to confirm.")
