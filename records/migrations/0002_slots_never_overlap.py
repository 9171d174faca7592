"""At most one accepted record holds a slot at any instant, whatever the application does.

SQLite drops a table's triggers when a migration rebuilds it, so such a migration has to run `add` again.
"""

from django.db import migrations

POSTGRESQL = """
    ALTER TABLE records_record ADD CONSTRAINT slots_never_overlap
    EXCLUDE USING gist (int8range(slot, slot, '[]') WITH &&, tstzrange(valid_from, valid_until) WITH &&)
    WHERE (slot IS NOT NULL AND state = 'accepted')
"""
SQLITE = """
    CREATE TRIGGER IF NOT EXISTS slots_never_overlap_{name} BEFORE {event} ON records_record
    WHEN new.slot IS NOT NULL AND new.state = 'accepted' AND new.valid_until IS NOT new.valid_from AND EXISTS (
        SELECT 1 FROM records_record other
        WHERE other.slot = new.slot AND other.id != new.id AND other.state = 'accepted'
          AND other.valid_until IS NOT other.valid_from
          AND (other.valid_until IS NULL OR other.valid_until > new.valid_from)
          AND (new.valid_until IS NULL OR new.valid_until > other.valid_from)
    )
    BEGIN SELECT RAISE(ABORT, 'slots_never_overlap'); END
"""
SQLITE_EVENTS = {"insert": "INSERT", "update": "UPDATE OF slot, state, valid_from, valid_until"}


def add(apps, editor):
    if editor.connection.vendor == "postgresql":
        editor.execute(POSTGRESQL)
    else:
        for name, event in SQLITE_EVENTS.items():
            editor.execute(SQLITE.format(name=name, event=event))


def remove(apps, editor):
    if editor.connection.vendor == "postgresql":
        editor.execute("ALTER TABLE records_record DROP CONSTRAINT slots_never_overlap")
    else:
        for name in SQLITE_EVENTS:
            editor.execute(f"DROP TRIGGER slots_never_overlap_{name}")


class Migration(migrations.Migration):
    dependencies = [("records", "0001_initial")]
    operations = [migrations.RunPython(add, remove)]
