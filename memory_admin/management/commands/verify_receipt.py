import re
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.template.defaultfilters import pluralize

from memory_admin.receipts import verify_own
from memory_admin.startup import check_schema
from records.errors import Problem
from retention.erasure import signing


class Command(BaseCommand):
    help = "Checks an erasure receipt's signature. With --public-key it needs no installation and no network."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the receipt, as JSON")
        parser.add_argument(
            "--public-key", metavar="HEX", help="the issuer's published key; by default, this installation's"
        )

    def handle(self, *, file: Path, public_key: str | None, **_: Any) -> None:
        if not (public_key or settings.RECEIPT_KEY):
            raise CommandError("There is no installation here. Name the issuer's published key with --public-key.")
        if public_key and not re.fullmatch("[0-9a-fA-F]{64}", public_key.strip()):
            raise CommandError("--public-key: must be 64 hex digits, as /api/v1/receipt-key gives it.")
        try:
            with file.open("rb") as opened:
                raw = opened.read(signing.MAX_BYTES + 1)
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}.") from None
        if len(raw) > signing.MAX_BYTES:
            raise CommandError(f"{file} is over {signing.MAX_BYTES:,} bytes, so it is not a receipt.")
        try:
            receipt = signing.verify(raw, public_key.strip().lower()) if public_key else self.verify_ours(raw)
        except Problem as problem:
            raise CommandError(problem.detail) from None
        records = receipt["counts"]["records"]
        self.stdout.write(
            f"Receipt {receipt['id']} verified: {receipt['status']} at {receipt['issued_at']}, "
            f"{records:,} record{pluralize(records)} erased."
        )

    def verify_ours(self, raw: bytes) -> dict[str, Any]:
        """Only a receipt that names an earlier key needs the database."""
        try:
            return signing.verify(raw, signing.public_key(settings.RECEIPT_KEY))
        except Problem as problem:
            if problem.code != "other_key":
                raise
        check_schema()
        return verify_own(raw)
