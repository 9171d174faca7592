"""The table is renamed, with its rows. The next migration of `records` takes the model over."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("retention", "0001_initial")]
    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.AlterModelTable("AppliedEntry", "records_appliedentry")],
            state_operations=[migrations.DeleteModel("AppliedEntry")],
        )
    ]
