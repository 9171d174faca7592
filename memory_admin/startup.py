"""What must be true before a process serves or works."""

import hashlib
import re

from django.conf import settings
from django.core.management import CommandError
from django.db import OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from memory_admin.home import SECRET_NAMES
from records.db.privacy import keep_files_private
from records.ledger.entry import LedgerError
from records.models import SecretCheck
from retention.backups import replay_ledger

MIN_SECRET_LENGTH = 50


def prepare_to_start() -> None:
    check_installation()
    try:
        replay_ledger()
    except LedgerError as error:
        raise CommandError(str(error)) from None
    connections.close_all()


def check_installation() -> None:
    check_database_answers()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError(
            "The database lacks this release's tables. If it is the right database, back it up and run: "
            "memory-admin migrate"
        )
    check_secrets()


def check_database_answers() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise CommandError(f"The database cannot be opened. Check DATABASE_URL. It says: {error}") from None
    keep_files_private()


def check_secrets() -> None:
    """The first start with a database notes its secrets; every later one must have the same."""
    # Before they are noted. Otherwise a bad receipt key would show only when the first erasure failed to complete.
    if not re.fullmatch("[0-9a-fA-F]{64}", settings.RECEIPT_KEY):
        raise CommandError("The receipt_key must be 64 hexadecimal digits, as from `openssl rand -hex 32`.")
    if len(settings.SECRET_KEY) < MIN_SECRET_LENGTH:
        raise CommandError(f"The secret_key needs {MIN_SECRET_LENGTH} characters, as from `openssl rand -hex 32`.")
    for name in SECRET_NAMES:
        digest = hashlib.sha256(f"memory-admin:{getattr(settings, name.upper())}".encode()).hexdigest()
        if SecretCheck.objects.get_or_create(name=name, defaults={"digest": digest})[0].digest != digest:
            raise CommandError(
                f"This is not the {name} that the database was set up with. Put the original back in "
                f"{settings.HOME / name}, or in MEMORY_ADMIN_{name.upper()}."
            )
