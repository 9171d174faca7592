import django.db.models.deletion
import records.models.columns
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [("retention", "0006_external_reference"), ("records", "0020_earlier_contacts_and_bulk")]

    operations = [
        migrations.CreateModel(
            name='BulkFix',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('action', models.CharField(choices=[('correct', 'Replace a phrase'), ('forget', 'Forget'), ('quarantine', 'Quarantine')], max_length=10)),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('completed', 'Completed'), ('stopped', 'Stopped')], default='queued', max_length=10)),
                ('digest', models.CharField(max_length=32)),
                ('author_kind', models.CharField(choices=[('user', 'User'), ('key', 'Key'), ('token', 'Token'), ('customer', 'Customer'), ('system', 'System')], max_length=10)),
                ('author_id', models.UUIDField(null=True)),
                ('created_at', models.DateTimeField()),
                ('updated_at', models.DateTimeField()),
                ('finished_at', models.DateTimeField(null=True)),
                ('find', models.TextField(blank=True)),
                ('replace', models.TextField(blank=True)),
                ('reason', models.TextField(blank=True)),
                ('match_case', models.BooleanField(default=False)),
                ('quarantine_id', models.UUIDField(null=True)),
                ('total', models.PositiveIntegerField()),
                ('done', models.PositiveIntegerField(default=0)),
                ('changed', models.PositiveIntegerField(default=0)),
                ('skipped', records.models.columns.JSONText(default=dict)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='bulk_fixes', to='records.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='BulkItem',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('record_id', models.UUIDField()),
                ('seen', models.CharField(max_length=32)),
                ('fix', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='retention.bulkfix')),
            ],
            options={
                'indexes': [models.Index(fields=['fix', 'id'], name='bulk_item_next')],
            },
        ),
    ]
