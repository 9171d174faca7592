"""An index of ages, and on PostgreSQL the index that `records.queries.trigrams` uses."""

from django.db import migrations, models

# A search reads the pending list whole, and the write that fills it has to merge it, so it is kept short.
POSTGRESQL = """
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    CREATE INDEX index_entry_trigrams ON records_indexentry
    USING gin (translate(folded || ' ' || digits || ' ' || terms, '-_.:/#@+', 'zzzzzzzz') gin_trgm_ops)
    WITH (gin_pending_list_limit = 512);
    -- ANALYZE would copy samples of the expression, which is the records' text, into pg_stats.
    ALTER INDEX index_entry_trigrams ALTER COLUMN 1 SET STATISTICS 0;
"""


def add(apps, editor):
    if editor.connection.vendor == "postgresql":
        editor.execute(POSTGRESQL)


def remove(apps, editor):
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP INDEX index_entry_trigrams")


class Migration(migrations.Migration):
    dependencies = [("records", "0002_slots_never_overlap")]
    operations = [
        migrations.AddIndex("record", models.Index(fields=["workspace", "stored_at"], name="record_by_age")),
        migrations.RunPython(add, remove),
    ]
