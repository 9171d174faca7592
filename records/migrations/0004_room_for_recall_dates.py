"""Leaves room on each of PostgreSQL's pages of records.

Recall sets `last_recalled_at`. If the row's new version fits on its page, no index has to be written.
"""

from django.db import migrations


def add(apps, editor):
    if editor.connection.vendor == "postgresql":
        editor.execute("ALTER TABLE records_record SET (fillfactor = 90)")


def remove(apps, editor):
    if editor.connection.vendor == "postgresql":
        editor.execute("ALTER TABLE records_record RESET (fillfactor)")


class Migration(migrations.Migration):
    dependencies = [("records", "0003_indexes_for_large_workspaces")]
    operations = [migrations.RunPython(add, remove)]
