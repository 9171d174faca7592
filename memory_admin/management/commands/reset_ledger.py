from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from memory_admin.management.base import ProductCommand
from memory_admin.startup import check_schema, check_secrets_are_noted
from records.ledger import files
from records.ledger.reset import reset_ledger


class Command(ProductCommand):
    help = "Gives up the ledger's entries that are lost or damaged, so that the product starts again. A last resort."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--confirm", action="store_true", help="go ahead; without it, nothing changes")

    def handle(self, *, confirm: bool, **_: Any) -> None:
        check_schema()
        check_secrets_are_noted()
        if not confirm:
            raise CommandError(
                f"Nothing was changed. This gives up whatever the ledger at {files.location()} lacks. If the database "
                "is a restored backup, what those entries erased is served again, and the holds they placed are gone. "
                "If there is no better copy of the ledger, run it again with --confirm."
            )
        self.stdout.write(
            f"Entries given up: {reset_ledger():,}. Take a new backup now, and destroy the older ones: "
            "the ledger can no longer bring them up to date."
        )
