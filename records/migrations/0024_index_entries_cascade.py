"""On PostgreSQL, an index entry's foreign key deletes it with its record.

Django's kind only checks, which takes two queries for each deleted record where this takes one.
"""

from django.db import migrations

TABLE = "records_indexentry"


def cascade(apps, editor):
    connection = editor.connection
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        constraints = connection.introspection.get_constraints(cursor, TABLE)
    (name,) = (name for name, each in constraints.items() if each["foreign_key"])
    editor.execute(
        f'ALTER TABLE {TABLE} DROP CONSTRAINT "{name}", ADD CONSTRAINT "{name}" FOREIGN KEY (record_id) '
        "REFERENCES records_record (id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED"
    )


class Migration(migrations.Migration):
    dependencies = [("records", "0023_indexes_for_lists")]
    operations = [migrations.RunPython(cascade, migrations.RunPython.noop)]
