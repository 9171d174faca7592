"""SQLite's guard against overlaps read a slot's whole history. Each of these two tests is one look in the index."""

from django.db import migrations

_OVERLAPS = """EXISTS (
        SELECT 1 FROM records_record other
        WHERE other.slot = new.slot AND other.state = 'accepted' AND other.valid_until {end} AND other.id != new.id
          AND other.valid_until IS NOT other.valid_from
          AND (new.valid_until IS NULL OR new.valid_until > other.valid_from)
    )"""
SQLITE = f"""
    CREATE TRIGGER IF NOT EXISTS slots_never_overlap_{{name}} BEFORE {{event}} ON records_record
    WHEN new.slot IS NOT NULL AND new.state = 'accepted' AND new.valid_until IS NOT new.valid_from
    AND ({_OVERLAPS.format(end="IS NULL")} OR {_OVERLAPS.format(end="> new.valid_from")})
    BEGIN SELECT RAISE(ABORT, 'slots_never_overlap'); END
"""
SQLITE_EVENTS = {"insert": "INSERT", "update": "UPDATE OF slot, state, valid_from, valid_until"}


def replace_triggers(apps, editor):
    if editor.connection.vendor == "sqlite":
        for name, event in SQLITE_EVENTS.items():
            editor.execute(f"DROP TRIGGER IF EXISTS slots_never_overlap_{name}")
            editor.execute(SQLITE.format(name=name, event=event))


class Migration(migrations.Migration):
    dependencies = [("records", "0024_index_entries_cascade")]
    operations = [migrations.RunPython(replace_triggers, migrations.RunPython.noop)]
