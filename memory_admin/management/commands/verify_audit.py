from typing import Any

from django.core.management import CommandError

from memory_admin.management.base import ProductCommand
from records.audit.absences import absent_workspaces
from records.audit.verify import verify_audit
from records.ledger import files
from records.ledger.reading import unreadable
from records.models import Workspace


class Command(ProductCommand):
    help = "Verifies each audit chain, also against the ledger. Exits 0 only if no event was changed or removed."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        files.require()
        verified, faults = 0, []
        for workspace in Workspace.objects.order_by("slug"):
            check = verify_audit(workspace)
            verified += check.verified
            if not check.chain.ok:
                faults.append(f"{workspace.slug}: event {check.chain.broken_at} was changed or removed, or is forged.")
            for gap in check.gaps:
                if gap.confirmed_at:
                    self.stdout.write(f"{workspace.slug}: {gap}")
                else:
                    advice = f"If one was, run: memory-admin confirm_restore --workspace {workspace.slug}"
                    faults.append(f"{workspace.slug}: {gap} {advice}")
            faults += [
                f"{workspace.slug}: the ledger's {workspace.id}/{position}.json is missing or damaged."
                for position in sorted(unreadable(workspace))
            ]
        for absent in absent_workspaces():
            lack = f"The ledger knows a workspace {absent}, which this database lacks with its whole audit log."
            if files.is_marked_absent(absent):
                self.stdout.write(f"{lack} An administrator has accounted for it.")
            else:
                advice = (
                    f"If it was lost in a restore or given up, run: memory-admin confirm_restore --workspace {absent}"
                )
                faults.append(f"{lack} {advice}")
        if faults:
            raise CommandError("The audit chain does not verify.\n" + "\n".join(faults))
        self.stdout.write(f"{verified} events verified")
