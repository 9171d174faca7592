import datetime
import django.db.models.deletion
import django.utils.timezone
import records.models.columns
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('records', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='SweepSchedule',
            fields=[
                ('workspace', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, related_name='+', serialize=False, to='records.workspace')),
                ('frequency', models.CharField(choices=[('interval', 'At an interval'), ('daily', 'Every day'), ('weekly', 'Every week'), ('off', 'Never')], default='interval', max_length=10)),
                ('every_minutes', models.PositiveIntegerField(default=60)),
                ('at', models.TimeField(default=datetime.time(3, 0))),
                ('weekday', models.PositiveSmallIntegerField(default=6)),
                ('changed_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='ErasureRequest',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('regime', models.CharField(choices=[('gdpr', 'GDPR'), ('ccpa', 'CCPA'), ('pdpl', 'Saudi PDPL'), ('custom', 'A number of days')], max_length=10)),
                ('days', models.PositiveIntegerField(null=True)),
                ('received_at', models.DateTimeField()),
                ('due_on', models.DateField()),
                ('extended_at', models.DateTimeField(null=True)),
                ('reminded_for', models.DateField(null=True)),
                ('opened_by_kind', models.CharField(choices=[('user', 'User'), ('key', 'Key'), ('token', 'Token'), ('customer', 'Customer'), ('system', 'System')], max_length=10)),
                ('opened_by', models.UUIDField(null=True)),
                ('verified_at', models.DateTimeField(null=True)),
                ('verified_by', models.UUIDField(null=True)),
                ('closed_at', models.DateTimeField(null=True)),
                ('closed_by', models.UUIDField(null=True)),
                ('rejection_reason', models.TextField(blank=True)),
                ('status', models.CharField(choices=[('received', 'Received'), ('verified', 'Verified'), ('running', 'Running'), ('waiting', 'Waiting'), ('held', 'Held'), ('completed', 'Completed'), ('rejected', 'Rejected')], default='received', max_length=10)),
                ('identifiers', records.models.columns.JSONText(default=dict)),
                ('approvals', records.models.columns.JSONText(default=list)),
                ('approved_digest', models.CharField(blank=True, max_length=32)),
                ('approved_at', models.DateTimeField(null=True)),
                ('ticked', records.models.columns.JSONText(default=list)),
                ('step', models.CharField(blank=True, choices=[('mentions', 'Redact mentions'), ('stores', 'Delete from every store'), ('copies', 'Delete outside copies'), ('check', 'Check every store again'), ('purge', "Clear the database's files"), ('receipt', 'Sign the receipt')], max_length=10)),
                ('to_redact', records.models.columns.JSONText(default=list)),
                ('counts', records.models.columns.JSONText(default=dict)),
                ('held', records.models.columns.JSONText(default=dict)),
                ('blocking_holds', records.models.columns.JSONText(default=list)),
                ('last_check', records.models.columns.JSONText(default=dict)),
                ('error', models.CharField(blank=True, max_length=100)),
                ('receipt', records.models.columns.JSONText(null=True)),
                ('answered_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='retention.erasurerequest')),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='erasure_requests', to='records.workspace')),
            ],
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
        ),
        migrations.CreateModel(
            name='Policy',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=255)),
                ('category', models.CharField(blank=True, choices=[('fact', 'Fact'), ('preference', 'Preference'), ('instruction', 'Instruction'), ('observation', 'Observation'), ('task_state', 'Task state'), ('summary', 'Summary'), ('procedure', 'Procedure')], max_length=12)),
                ('purpose', models.CharField(blank=True, max_length=255)),
                ('authority', models.CharField(blank=True, choices=[('system', 'System'), ('staff', 'Staff'), ('customer', 'Customer'), ('tool', 'Tool'), ('model', 'Model')], max_length=10)),
                ('key', models.CharField(blank=True, max_length=500)),
                ('verified', models.BooleanField(blank=True, null=True)),
                ('max_age_days', models.PositiveIntegerField(blank=True, null=True)),
                ('idle_days', models.PositiveIntegerField(blank=True, null=True)),
                ('keep_after_end_days', models.PositiveIntegerField(blank=True, null=True)),
                ('action', models.CharField(choices=[('delete', 'Delete'), ('review', 'Ask an operator')], default='delete', max_length=10)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='policies', to='records.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='PortalLink',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('regime', models.CharField(choices=[('gdpr', 'GDPR'), ('ccpa', 'CCPA'), ('pdpl', 'Saudi PDPL'), ('custom', 'A number of days')], default='gdpr', max_length=10)),
                ('created_by', models.UUIDField(null=True)),
                ('created_at', models.DateTimeField()),
                ('expires_at', models.DateTimeField()),
                ('customer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='portal_links', to='records.customer')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='RequestSubject',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('id', 'Id'), ('email', 'Email'), ('phone', 'Phone')], max_length=10)),
                ('fingerprint', models.CharField(db_index=True, max_length=32)),
                ('matched', models.BooleanField(default=True)),
                ('customer', models.ForeignKey(db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='records.customer')),
                ('request', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='subjects', to='retention.erasurerequest')),
            ],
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
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('completed', 'Completed'), ('failed', 'Failed'), ('interrupted', 'Interrupted'), ('paused', 'Paused')], default='queued', max_length=12)),
                ('trigger', models.CharField(choices=[('schedule', 'Schedule'), ('request', 'Run now'), ('command', 'Command line'), ('resume', 'After an interruption')], max_length=10)),
                ('step', models.CharField(blank=True, choices=[('forgotten', 'Ending grace periods'), ('records', 'Deleting records'), ('dispositions', 'Finding records that need a decision'), ('housekeeping', 'Clearing logs, tokens and files')], max_length=12)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('started_at', models.DateTimeField(null=True)),
                ('progress_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('due', models.PositiveIntegerField(default=0)),
                ('checked', models.PositiveIntegerField(default=0)),
                ('deleted', models.PositiveIntegerField(default=0)),
                ('held', models.PositiveIntegerField(default=0)),
                ('referred', models.PositiveIntegerField(default=0)),
                ('cleared', records.models.columns.JSONText(default=dict)),
                ('error', models.CharField(blank=True, max_length=100)),
                ('forecast', records.models.columns.JSONText(default=dict)),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='sweep_runs', to='records.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='AccessRequest',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('regime', models.CharField(choices=[('gdpr', 'GDPR'), ('ccpa', 'CCPA'), ('pdpl', 'Saudi PDPL'), ('custom', 'A number of days')], max_length=10)),
                ('days', models.PositiveIntegerField(null=True)),
                ('received_at', models.DateTimeField()),
                ('due_on', models.DateField()),
                ('extended_at', models.DateTimeField(null=True)),
                ('reminded_for', models.DateField(null=True)),
                ('opened_by_kind', models.CharField(choices=[('user', 'User'), ('key', 'Key'), ('token', 'Token'), ('customer', 'Customer'), ('system', 'System')], max_length=10)),
                ('opened_by', models.UUIDField(null=True)),
                ('verified_at', models.DateTimeField(null=True)),
                ('verified_by', models.UUIDField(null=True)),
                ('closed_at', models.DateTimeField(null=True)),
                ('closed_by', models.UUIDField(null=True)),
                ('rejection_reason', models.TextField(blank=True)),
                ('status', models.CharField(choices=[('received', 'Received'), ('verified', 'Verified'), ('completed', 'Completed'), ('rejected', 'Rejected')], default='received', max_length=10)),
                ('customer', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='records.customer')),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='access_requests', to='records.workspace')),
            ],
            options={
                'indexes': [models.Index(fields=['workspace', 'due_on'], name='access_request_by_due_date')],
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
                ('fault', models.CharField(blank=True, choices=[('unreachable', 'It could not be reached, or refused the connection.'), ('timeout', 'It did not answer in time.'), ('denied', 'It refused the credentials, or they may not do this.'), ('not_found', 'The file, table, column or collection is not there.'), ('rejected', 'It answered with an error.'), ('gone', 'It answered 410 Gone, so nothing more is sent until a test passes.'), ('still_there', 'Data was still there after the deletion.'), ('bad_id', "This store cannot tell the customer's id from another's."), ('misconfigured', 'Its entry in connectors.toml is wrong; “memory-admin check” says how.'), ('removed', 'It is no longer in connectors.toml.')], max_length=20)),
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
                ('fault', models.CharField(blank=True, choices=[('unreachable', 'It could not be reached, or refused the connection.'), ('timeout', 'It did not answer in time.'), ('denied', 'It refused the credentials, or they may not do this.'), ('not_found', 'The file, table, column or collection is not there.'), ('rejected', 'It answered with an error.'), ('gone', 'It answered 410 Gone, so nothing more is sent until a test passes.'), ('still_there', 'Data was still there after the deletion.'), ('bad_id', "This store cannot tell the customer's id from another's."), ('misconfigured', 'Its entry in connectors.toml is wrong; “memory-admin check” says how.'), ('removed', 'It is no longer in connectors.toml.')], max_length=20)),
                ('counts', records.models.columns.JSONText(default=dict)),
                ('remaining', models.PositiveIntegerField(null=True)),
                ('caveat', models.TextField(blank=True)),
                ('verified_by', models.CharField(blank=True, choices=[('recount', 'Recount'), ('acknowledgement', 'Acknowledgement'), ('person', 'Person')], max_length=20)),
                ('finished_at', models.DateTimeField(null=True)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('request_id', 'connector'), name='one_erasure_per_copy')],
            },
        ),
        migrations.CreateModel(
            name='Disposition',
            fields=[
                ('record', models.OneToOneField(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, primary_key=True, related_name='disposition', serialize=False, to='records.record')),
                ('due_at', models.DateTimeField()),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
            options={
                'indexes': [models.Index(fields=['workspace', 'due_at'], name='disposition_oldest')],
            },
        ),
        migrations.AddIndex(
            model_name='erasurerequest',
            index=models.Index(fields=['workspace', 'due_on'], name='erasure_by_due_date'),
        ),
        migrations.AddIndex(
            model_name='erasurerequest',
            index=models.Index(condition=models.Q(('closed_at', None)), fields=['status'], name='erasure_open'),
        ),
        migrations.AddConstraint(
            model_name='hold',
            constraint=models.CheckConstraint(condition=models.Q(('customer_id__isnull', False), ('record_id__isnull', False), _connector='OR'), name='a_hold_holds_something'),
        ),
        migrations.AddConstraint(
            model_name='policy',
            constraint=models.CheckConstraint(condition=models.Q(('idle_days', None), ('keep_after_end_days', None), ('max_age_days', None), _negated=True), name='a_policy_sets_a_limit'),
        ),
        migrations.AddConstraint(
            model_name='requestsubject',
            constraint=models.UniqueConstraint(fields=('request', 'fingerprint'), name='one_row_per_identifier'),
        ),
        migrations.AddIndex(
            model_name='sweeprun',
            index=models.Index(fields=['workspace', 'created_at'], name='sweep_newest'),
        ),
        migrations.AddIndex(
            model_name='sweeprun',
            index=models.Index(fields=['status', 'workspace', 'created_at'], name='sweep_by_status'),
        ),
    ]
