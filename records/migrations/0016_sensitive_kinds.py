import records.models.columns
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0015_pairs_and_the_judge"),
    ]

    operations = [
        migrations.AddField(
            model_name="field",
            name="sensitive",
            field=records.models.columns.JSONText(default=list),
        ),
        migrations.AddField(
            model_name="record",
            name="labelled",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="record",
            name="sensitive",
            field=records.models.columns.JSONText(default=list),
        ),
        migrations.AddField(
            model_name="workspace",
            name="sensitive_actions",
            field=records.models.columns.JSONText(default=dict),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("labelled", False)), fields=["workspace", "id"], name="record_to_label"
            ),
        ),
    ]
