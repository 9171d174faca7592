import django.db.models.deletion
import records.models.columns
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('records', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='ErasureRequest',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='erasure_requests', to='records.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Policy',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='policies', to='records.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Restore',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('noticed_at', models.DateTimeField()),
                ('replayed', records.models.columns.JSONText(default=dict)),
                ('confirmed_at', models.DateTimeField(null=True)),
                ('confirmed_by', models.UUIDField(null=True)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='restores', to='records.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='SweepRun',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='sweep_runs', to='records.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='AppliedEntry',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('sequence', models.BigIntegerField()),
                ('kind', models.CharField(max_length=20)),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
            options={
                'indexes': [models.Index(fields=['workspace', 'sequence', 'id'], name='applied_in_order')],
            },
        ),
        migrations.CreateModel(
            name='ConnectorHealth',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('connector', models.CharField(max_length=64)),
                ('checked_at', models.DateTimeField()),
                ('worked_at', models.DateTimeField(null=True)),
                ('failing_since', models.DateTimeField(null=True)),
                ('fault', models.CharField(blank=True, choices=[('unreachable', 'It could not be reached, or refused the connection.'), ('timeout', 'It did not answer in time.'), ('denied', 'It refused the credentials, or they may not do this.'), ('not_found', 'The file, table, column or collection is not there.'), ('rejected', 'It answered with an error.'), ('gone', 'It answered 410 Gone, so nothing more is sent until a test passes.'), ('still_there', 'Data was still there after the deletion.'), ('bad_id', "This store cannot tell the customer's id from another's."), ('misconfigured', 'Its entry in connectors.toml is wrong; `memory-admin check` says how.'), ('removed', 'It is no longer in connectors.toml.')], max_length=20)),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('workspace', 'connector'), name='one_health_per_connector')],
            },
        ),
        migrations.CreateModel(
            name='CopyErasure',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('request_id', models.UUIDField()),
                ('connector', models.CharField(max_length=64)),
                ('kind', models.CharField(max_length=20)),
                ('label', models.CharField(max_length=255)),
                ('instructions', models.TextField(blank=True)),
                ('subject_digest', models.CharField(max_length=32)),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('failing', 'Failing'), ('manual', 'Manual'), ('done', 'Done')], default='pending', max_length=10)),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('retry_at', models.DateTimeField(null=True)),
                ('fault', models.CharField(blank=True, choices=[('unreachable', 'It could not be reached, or refused the connection.'), ('timeout', 'It did not answer in time.'), ('denied', 'It refused the credentials, or they may not do this.'), ('not_found', 'The file, table, column or collection is not there.'), ('rejected', 'It answered with an error.'), ('gone', 'It answered 410 Gone, so nothing more is sent until a test passes.'), ('still_there', 'Data was still there after the deletion.'), ('bad_id', "This store cannot tell the customer's id from another's."), ('misconfigured', 'Its entry in connectors.toml is wrong; `memory-admin check` says how.'), ('removed', 'It is no longer in connectors.toml.')], max_length=20)),
                ('counts', records.models.columns.JSONText(default=dict)),
                ('remaining', models.PositiveIntegerField(null=True)),
                ('verified_by', models.CharField(blank=True, choices=[('recount', 'Recount'), ('acknowledgement', 'Acknowledgement'), ('person', 'Person')], max_length=20)),
                ('finished_at', models.DateTimeField(null=True)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('request_id', 'connector'), name='one_erasure_per_copy')],
            },
        ),
        migrations.CreateModel(
            name='Hold',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('customer_id', models.UUIDField(db_index=True, null=True)),
                ('record_id', models.UUIDField(db_index=True, null=True)),
                ('reason', models.TextField(blank=True)),
                ('placed_by', models.UUIDField(null=True)),
                ('placed_at', models.DateTimeField()),
                ('released_by', models.UUIDField(null=True)),
                ('released_at', models.DateTimeField(null=True)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='holds', to='records.workspace')),
            ],
            options={
                'constraints': [models.CheckConstraint(condition=models.Q(('customer_id__isnull', False), ('record_id__isnull', False), _connector='OR'), name='a_hold_holds_something')],
            },
        ),
    ]
