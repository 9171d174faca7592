from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.db import InterfaceError, OperationalError

from memory_admin.management.base import ProductCommand, workspace_named
from memory_admin.startup import prepare_to_start
from records.models import Workspace
from retention.expiry.sweep import sweep
from retention.models import SweepRun


class Command(ProductCommand):
    help = "Runs one retention sweep now, in this process. It waits for one that is already running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", metavar="SLUG", help="sweep only this workspace (default: each one)")

    def handle(self, *, workspace: str | None, **_: Any) -> None:
        prepare_to_start()
        faults = []
        for each in Workspace.objects.order_by("slug") if workspace is None else [workspace_named(workspace)]:
            try:
                run = sweep(each)
            except (OperationalError, InterfaceError) as error:
                faults.append(f"{each.slug}: the database failed with {type(error).__name__}. Sweep again to go on.")
                continue
            if run.status == SweepRun.Status.PAUSED:
                faults.append(f"{each.slug}: sweeps are paused since a backup was restored. Resume them in Retention.")
            elif run.status == SweepRun.Status.FAILED:
                faults.append(f"{each.slug}: the sweep failed with {run.error} after deleting {run.deleted:,} records.")
            else:
                self.stdout.write(
                    f"{each.slug}: {run.deleted:,} deleted, {run.held:,} kept by holds, "
                    f"{run.referred:,} newly awaiting a decision"
                )
        if faults:
            raise CommandError("\n".join(faults))
