"""Takes over the table that a migration of `retention` has renamed."""

from django.db import migrations, models

import records.models.columns

MODEL = migrations.CreateModel(
    name="AppliedEntry",
    fields=[
        ("id", models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
        ("sequence", models.BigIntegerField()),
        ("kind", models.CharField(max_length=20)),
        ("workspace", models.ForeignKey("records.workspace", models.PROTECT, db_index=False, related_name="+")),
    ],
    options={"indexes": [models.Index(fields=["workspace", "sequence", "id"], name="applied_in_order")]},
)


class Migration(migrations.Migration):
    dependencies = [("records", "0004_room_for_recall_dates"), ("retention", "0002_applied_entries_move_to_records")]
    operations = [migrations.SeparateDatabaseAndState(state_operations=[MODEL])]
