import records.models.columns
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [("records", "0019_merged_customers")]

    operations = [
        migrations.AddField(
            model_name='customer',
            name='former_emails',
            field=records.models.columns.JSONText(default=list),
        ),
        migrations.AddField(
            model_name='customer',
            name='former_phones',
            field=records.models.columns.JSONText(default=list),
        ),
        migrations.AddField(
            model_name='customer',
            name='said_by_agents',
            field=records.models.columns.JSONText(default=dict),
        ),
        migrations.AddField(
            model_name='quarantine',
            name='is_selection',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='record',
            name='first_written_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='record',
            name='was_verified',
            field=models.BooleanField(null=True),
        ),
    ]
