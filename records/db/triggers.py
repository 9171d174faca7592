"""SQLite drops a table's triggers whenever a migration rebuilds it, as adding a column often does."""

from importlib import import_module
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.migrations.recorder import MigrationRecorder

MIGRATION = "0025_slots_looked_up"


def restore_triggers(using: str = DEFAULT_DB_ALIAS, **_: Any) -> None:
    """Runs after each `migrate`, so that no migration has to remember them."""
    database = connections[using]
    if database.vendor != "sqlite" or ("records", MIGRATION) not in MigrationRecorder(database).applied_migrations():
        return
    declared = import_module(f"records.migrations.{MIGRATION}")
    with database.cursor() as cursor:
        for name, event in declared.SQLITE_EVENTS.items():
            cursor.execute(declared.SQLITE.format(name=name, event=event))
