from typing import Any

from django.core.management import CommandError

from memory_admin.management.base import ProductCommand
from records.models import Workspace
from records.queries.audit import verify_chain


class Command(ProductCommand):
    help = "Verifies every workspace's audit chain. Exits 0 only if no event was changed or removed."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        verified, faults = 0, []
        for workspace in Workspace.objects.order_by("slug"):
            check = verify_chain(workspace)
            verified += check.verified
            if not check.ok:
                faults.append(f"{workspace.slug}: event {check.broken_at} was changed or removed.")
        if faults:
            raise CommandError("The audit chain is broken.\n" + "\n".join(faults))
        self.stdout.write(f"{verified} events verified")
