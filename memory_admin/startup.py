"""What must be true before a process serves or works."""

import re

from django.conf import settings
from django.core.management import CommandError
from django.db import OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from memory_admin.home import waiting_secret
from memory_admin.rollbacks import watch_for_rollbacks
from memory_admin.rotation import Secrets, succeed_the_noted
from records.db.privacy import keep_files_private
from records.ledger.entry import LedgerError
from records.models import SecretCheck
from retention.backups import replay_ledger
from retention.transfer.left_behind import delete_old_database, refuse_if_moved_away

MIN_SECRET_LENGTH = 50


def prepare_to_start() -> None:
    check_installation()
    try:
        replay_ledger()
    except LedgerError as error:
        raise CommandError(str(error)) from None
    check_secrets()  # again: the ledger may have told of a rotation
    connections.close_all()


def prepare_to_serve() -> None:
    """For a process that keeps running."""
    prepare_to_start()
    refuse_if_moved_away()
    delete_old_database(settings.HOME / "memory.sqlite3")
    connections.close_all()
    watch_for_rollbacks()


def check_installation() -> None:
    check_schema()
    check_secrets()


def check_schema() -> None:
    check_database_answers()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError(
            "The database lacks this release's tables. If it is the right database, back it up and run: "
            "memory-admin migrate\nIf the installation has moved to PostgreSQL, set DATABASE_URL."
        )


def check_database_answers() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise CommandError(f"The database cannot be opened. Check DATABASE_URL. It says: {error}") from None
    keep_files_private()


def check_secrets() -> None:
    check_secrets_are_noted()
    if Secrets.in_use().any_is_retired():
        raise CommandError(
            "These secrets were replaced since this backup was taken, and may have leaked. "
            "Make new ones with: memory-admin rotate_secrets"
        )


def check_secrets_are_noted() -> None:
    """The first start with a database notes its secrets; every later one must have the same, or their successors."""
    secrets = Secrets.in_use()
    # Before they are noted. Otherwise a bad receipt key would show only when the first erasure failed to complete.
    check_strength(secrets)
    for name, digest in secrets.digests.items():
        if SecretCheck.objects.get_or_create(name=name, defaults={"digest": digest})[0].digest == digest:
            continue
        if succeed_the_noted(secrets):
            return
        if waiting_secret(settings.HOME, name).exists():
            raise CommandError("A rotation of the secrets was interrupted. Finish it with: memory-admin rotate_secrets")
        raise CommandError(
            f"This is not the {name} that the database was set up with, or last rotated to. Put that one in "
            f"{settings.HOME / name}, or in MEMORY_ADMIN_{name.upper()}."
        )


def check_strength(secrets: Secrets) -> None:
    if not re.fullmatch("[0-9a-fA-F]{64}", secrets.receipt_key):
        raise CommandError("The receipt_key must be 64 hexadecimal digits, as from `openssl rand -hex 32`.")
    if len(secrets.secret_key) < MIN_SECRET_LENGTH:
        raise CommandError(f"The secret_key needs {MIN_SECRET_LENGTH} characters, as from `openssl rand -hex 32`.")
