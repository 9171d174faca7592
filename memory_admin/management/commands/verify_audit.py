from typing import Any

from django.core.management import CommandError

from memory_admin.management.base import ProductCommand
from records.audit import verify_audit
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
            if not check.ok:
                faults.append(f"{workspace.slug}: event {check.broken_at} was changed or removed.")
            faults += [
                f"{workspace.slug}: the ledger's {workspace.id}/{position}.json is missing or damaged."
                for position in sorted(unreadable(workspace))
            ]
        if faults:
            raise CommandError("The audit chain does not verify.\n" + "\n".join(faults))
        self.stdout.write(f"{verified} events verified")
