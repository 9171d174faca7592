import django.db.models.deletion
import django.utils.timezone
import records.models.columns
import records.models.workspace
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='ApiKey',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=255)),
                ('role', models.CharField(choices=[('reader', 'Reader'), ('agent', 'Agent'), ('source', 'Source'), ('operator', 'Operator')], max_length=10)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('hint', models.CharField(max_length=4)),
                ('purposes', records.models.columns.JSONText(default=list)),
                ('systems', records.models.columns.JSONText(default=list)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('expires_at', models.DateTimeField(blank=True, null=True)),
                ('last_used_at', models.DateTimeField(blank=True, null=True)),
                ('revoked_at', models.DateTimeField(blank=True, null=True)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Customer',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('external_id', models.CharField(max_length=255)),
                ('name', models.CharField(blank=True, max_length=255)),
                ('aliases', records.models.columns.JSONText(default=list)),
                ('emails', records.models.columns.JSONText(default=list)),
                ('phones', records.models.columns.JSONText(default=list)),
                ('search_text', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('restricted_at', models.DateTimeField(blank=True, null=True)),
                ('not_before', models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Quarantine',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('source_system', models.CharField(blank=True, max_length=255)),
                ('source_ref', models.CharField(blank=True, max_length=500)),
                ('key_id', models.UUIDField(blank=True, null=True)),
                ('import_id', models.UUIDField(blank=True, null=True)),
                ('written_from', models.DateTimeField(blank=True, null=True)),
                ('written_until', models.DateTimeField(blank=True, null=True)),
                ('note', models.TextField(blank=True)),
                ('record_count', models.PositiveIntegerField(default=0)),
                ('released_count', models.PositiveIntegerField(default=0)),
                ('rejected_count', models.PositiveIntegerField(default=0)),
                ('opened_by', models.UUIDField(null=True)),
                ('opened_at', models.DateTimeField()),
                ('marked_at', models.DateTimeField(blank=True, null=True)),
                ('closed_at', models.DateTimeField(blank=True, null=True)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Workspace',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('slug', models.SlugField(unique=True)),
                ('name', models.CharField(max_length=255)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('fingerprint_key', models.CharField(default=records.models.workspace.new_fingerprint_key, max_length=64)),
                ('audit_sequence', models.BigIntegerField(default=0)),
                ('audit_digest', models.CharField(default='', max_length=64)),
                ('time_zone', models.CharField(default='UTC', max_length=64)),
                ('write_policy', records.models.columns.JSONText(default=dict)),
                ('screened_terms', records.models.columns.JSONText(default=list)),
                ('require_totp', models.BooleanField(default=False)),
                ('require_second_approver', models.BooleanField(default=False)),
                ('phone_region', models.CharField(blank=True, max_length=2)),
                ('backup_lifetime_days', models.PositiveIntegerField(blank=True, null=True)),
                ('rejected_days', models.PositiveIntegerField(default=30)),
                ('unreviewed_days', models.PositiveIntegerField(default=90)),
                ('access_log_days', models.PositiveIntegerField(default=90)),
                ('ended_days', models.PositiveIntegerField(default=365)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Token',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('purpose', models.CharField(max_length=255)),
                ('case', models.CharField(blank=True, max_length=255)),
                ('read_only', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('expires_at', models.DateTimeField()),
                ('revoked_at', models.DateTimeField(blank=True, null=True)),
                ('customer', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tokens', to='records.customer')),
                ('key', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tokens', to='records.apikey')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Record',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('case', models.CharField(blank=True, max_length=255)),
                ('purpose', models.CharField(default='general', max_length=255)),
                ('category', models.CharField(choices=[('fact', 'Fact'), ('preference', 'Preference'), ('instruction', 'Instruction'), ('observation', 'Observation'), ('task_state', 'Task state'), ('summary', 'Summary'), ('procedure', 'Procedure')], max_length=12)),
                ('key', models.CharField(blank=True, max_length=500)),
                ('text', models.TextField()),
                ('value', records.models.columns.JSONText(null=True)),
                ('metadata', records.models.columns.JSONText(default=dict)),
                ('schema_version', models.PositiveIntegerField(null=True)),
                ('typed', models.BooleanField(default=False)),
                ('content_digest', models.CharField(max_length=32)),
                ('slot', models.BigIntegerField(null=True)),
                ('authority', models.CharField(choices=[('system', 'System'), ('staff', 'Staff'), ('customer', 'Customer'), ('tool', 'Tool'), ('model', 'Model')], max_length=10)),
                ('verified', models.BooleanField(default=False)),
                ('confidence', models.FloatField(null=True)),
                ('source_system', models.CharField(max_length=255)),
                ('source_ref', models.CharField(max_length=500)),
                ('source_version', models.CharField(blank=True, max_length=255)),
                ('source_excerpt', models.TextField(blank=True)),
                ('author_kind', models.CharField(choices=[('user', 'User'), ('key', 'Key'), ('token', 'Token'), ('customer', 'Customer'), ('system', 'System')], max_length=10)),
                ('author_id', models.UUIDField(null=True)),
                ('import_id', models.UUIDField(null=True)),
                ('valid_from', models.DateTimeField()),
                ('valid_until', models.DateTimeField(null=True)),
                ('stated_until', models.DateTimeField(null=True)),
                ('ended_by', models.CharField(blank=True, choices=[('change', 'A newer value replaced it'), ('case', 'Its case was closed'), ('reviewer', 'A reviewer let it go')], max_length=10)),
                ('state', models.CharField(choices=[('candidate', 'Candidate'), ('accepted', 'Accepted'), ('corrected', 'Corrected'), ('rejected', 'Rejected')], max_length=10)),
                ('reasons', records.models.columns.JSONText(default=list)),
                ('priority', models.PositiveSmallIntegerField(default=0)),
                ('decided_at', models.DateTimeField(null=True)),
                ('decided_by', models.UUIDField(null=True)),
                ('corrected_at', models.DateTimeField(null=True)),
                ('confirmed_at', models.DateTimeField(null=True)),
                ('note', models.TextField(blank=True)),
                ('replacement', models.CharField(blank=True, choices=[('change', 'Change'), ('correction', 'Correction')], max_length=10)),
                ('stale_at', models.DateTimeField(null=True)),
                ('stale_reason', models.CharField(blank=True, choices=[('source_changed', 'Its source has a new version'), ('unconfirmed', 'Its field has to be confirmed again'), ('input_changed', 'A record that it was made from is no longer current')], max_length=20)),
                ('hidden_at', models.DateTimeField(null=True)),
                ('hidden_reason', models.CharField(blank=True, choices=[('grace', 'An agent forgot it; an operator can still restore it'), ('hold', 'A legal hold keeps it')], max_length=10)),
                ('hidden_with', models.UUIDField(null=True)),
                ('delete_after', models.DateTimeField(null=True)),
                ('created_at', models.DateTimeField()),
                ('stored_at', models.DateTimeField()),
                ('last_recalled_at', models.DateTimeField(null=True)),
                ('keep_until', models.DateTimeField(null=True)),
                ('customer', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='records', to='records.customer')),
                ('replaced_by', models.ForeignKey(blank=True, db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='predecessors', to='records.record')),
                ('replaces', models.ForeignKey(blank=True, db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='proposals', to='records.record')),
                ('quarantine', models.ForeignKey(blank=True, db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='records', to='records.quarantine')),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='records', to='records.workspace')),
            ],
        ),
        migrations.AddField(
            model_name='quarantine',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='quarantines', to='records.workspace'),
        ),
        migrations.CreateModel(
            name='PublishedSource',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('fingerprint', models.CharField(max_length=32)),
                ('version', models.CharField(max_length=255)),
                ('retired_versions', records.models.columns.JSONText(default=list)),
                ('published_at', models.DateTimeField()),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='ImportJob',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='imports', to='records.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='IdempotentReply',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('key_digest', models.CharField(max_length=32, unique=True)),
                ('request_digest', models.CharField(max_length=32)),
                ('status', models.PositiveSmallIntegerField()),
                ('outcome', records.models.columns.JSONText(default=dict)),
                ('customer_ids', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='Field',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('key', models.CharField(max_length=500)),
                ('description', models.TextField(blank=True)),
                ('schema', records.models.columns.JSONText()),
                ('schema_version', models.PositiveIntegerField(default=1)),
                ('consequence', models.CharField(choices=[('low', 'Low'), ('high', 'High'), ('owned', 'Owned')], max_length=10)),
                ('owner', models.CharField(blank=True, max_length=255)),
                ('confirm_after_days', models.PositiveIntegerField(blank=True, null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='fields', to='records.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='ErasedCustomer',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('fingerprint', models.CharField(max_length=32)),
                ('erased_at', models.DateTimeField()),
                ('reinstated_at', models.DateTimeField(blank=True, null=True)),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
        ),
        migrations.AddField(
            model_name='customer',
            name='workspace',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='customers', to='records.workspace'),
        ),
        migrations.CreateModel(
            name='AuditEvent',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('sequence', models.BigIntegerField()),
                ('at', models.DateTimeField()),
                ('action', models.CharField(max_length=50)),
                ('actor_kind', models.CharField(choices=[('user', 'User'), ('key', 'Key'), ('token', 'Token'), ('customer', 'Customer'), ('system', 'System')], max_length=10)),
                ('actor_id', models.UUIDField(null=True)),
                ('record_id', models.UUIDField(null=True)),
                ('customer_id', models.UUIDField(null=True)),
                ('details', records.models.columns.JSONText(default=dict)),
                ('digest', models.CharField(max_length=64)),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='audit_events', to='records.workspace')),
            ],
        ),
        migrations.AddField(
            model_name='apikey',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='keys', to='records.workspace'),
        ),
        migrations.CreateModel(
            name='Announcement',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('kind', models.CharField(choices=[('record.corrected', 'Corrected'), ('record.forgotten', 'Forgotten'), ('record.stale', 'Stale')], max_length=30)),
                ('customer_id', models.UUIDField(null=True)),
                ('details', records.models.columns.JSONText(default=dict)),
                ('created_at', models.DateTimeField()),
                ('due_at', models.DateTimeField(db_index=True)),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('delivered_to', records.models.columns.JSONText(default=list)),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Access',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('at', models.DateTimeField()),
                ('route', models.CharField(max_length=10)),
                ('actor_kind', models.CharField(choices=[('user', 'User'), ('key', 'Key'), ('token', 'Token'), ('customer', 'Customer'), ('system', 'System')], max_length=10)),
                ('actor_id', models.UUIDField(null=True)),
                ('customer_id', models.UUIDField(null=True)),
                ('purpose', models.CharField(max_length=255)),
                ('record_ids', models.TextField()),
                ('workspace', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='records.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='WriteTally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('category', models.CharField(choices=[('fact', 'Fact'), ('preference', 'Preference'), ('instruction', 'Instruction'), ('observation', 'Observation'), ('task_state', 'Task state'), ('summary', 'Summary'), ('procedure', 'Procedure')], max_length=12)),
                ('authority', models.CharField(choices=[('system', 'System'), ('staff', 'Staff'), ('customer', 'Customer'), ('tool', 'Tool'), ('model', 'Model')], max_length=10)),
                ('outcome', models.CharField(choices=[('accepted', 'Accepted'), ('review', 'Review'), ('duplicate', 'Duplicate'), ('refused', 'Refused')], max_length=10)),
                ('count', models.BigIntegerField(default=0)),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='write_tallies', to='records.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='ClosedCase',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=255)),
                ('closed_at', models.DateTimeField()),
                ('customer', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='closed_cases', to='records.customer')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('customer', 'name'), name='a_case_closes_once')],
            },
        ),
        migrations.CreateModel(
            name='IndexEntry',
            fields=[
                ('record', models.OneToOneField(on_delete=django.db.models.deletion.DO_NOTHING, primary_key=True, related_name='index_entry', serialize=False, to='records.record')),
                ('terms_version', models.PositiveSmallIntegerField(default=1)),
                ('terms', models.TextField()),
                ('folded', models.TextField()),
                ('digits', models.TextField()),
                ('vector', models.BinaryField(null=True)),
                ('vector_model', models.CharField(blank=True, max_length=32)),
            ],
            options={
                'indexes': [models.Index(fields=['vector_model'], name='index_entry_by_model')],
            },
        ),
        migrations.CreateModel(
            name='Derivation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('derived', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='input_links', to='records.record')),
                ('input', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='derived_links', to='records.record')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('derived', 'input'), name='one_link_per_input')],
            },
        ),
        migrations.CreateModel(
            name='Transcript',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('key_id', models.UUIDField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('messages', records.models.columns.JSONText(default=list)),
                ('case', models.CharField(blank=True, max_length=255)),
                ('purpose', models.CharField(blank=True, max_length=255)),
                ('source_system', models.CharField(blank=True, max_length=255)),
                ('source_ref', models.CharField(blank=True, max_length=500)),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('completed', 'Completed'), ('failed', 'Failed')], default='waiting', max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('next_attempt_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(null=True)),
                ('error', models.CharField(blank=True, max_length=30)),
                ('counts', records.models.columns.JSONText(default=dict)),
                ('record_ids', records.models.columns.JSONText(default=list)),
                ('customer', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='transcripts', to='records.customer')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('status', 'waiting')), fields=['next_attempt_at'], name='transcript_due')],
            },
        ),
        migrations.CreateModel(
            name='Tombstone',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fingerprint', models.CharField(max_length=32)),
                ('customer_fingerprint', models.CharField(blank=True, max_length=32)),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
            options={
                'indexes': [models.Index(fields=['customer_fingerprint'], name='tombstone_by_customer')],
                'constraints': [models.UniqueConstraint(fields=('workspace', 'fingerprint'), name='one_tombstone')],
            },
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(fields=['customer', 'workspace'], name='record_by_customer'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(fields=['workspace', 'created_at'], name='record_newest'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(fields=['content_digest'], name='record_by_content'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(fields=['source_ref'], name='record_by_source'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('state', 'candidate')), fields=['workspace', '-priority', 'created_at'], name='record_queue'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('slot__isnull', False)), fields=['slot'], name='record_slot'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('replaces__isnull', False)), fields=['replaces'], name='record_replaces'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('replaced_by__isnull', False)), fields=['replaced_by'], name='record_replaced_by'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('quarantine__isnull', False)), fields=['quarantine'], name='record_quarantine'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('import_id__isnull', False)), fields=['import_id'], name='record_import_id'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('stale_at__isnull', False)), fields=['stale_at'], name='record_stale_at'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('hidden_at__isnull', False)), fields=['hidden_at'], name='record_hidden_at'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('valid_until__isnull', False)), fields=['valid_until'], name='record_valid_until'),
        ),
        migrations.AddConstraint(
            model_name='record',
            constraint=models.CheckConstraint(condition=models.Q(('valid_until', None), ('valid_until__gte', models.F('valid_from')), _connector='OR'), name='validity_runs_forward'),
        ),
        migrations.AddConstraint(
            model_name='record',
            constraint=models.CheckConstraint(condition=models.Q(('state__in', ['candidate', 'accepted', 'corrected', 'rejected'])), name='known_state'),
        ),
        migrations.AddConstraint(
            model_name='record',
            constraint=models.CheckConstraint(condition=models.Q(('category__in', ['fact', 'preference', 'instruction', 'observation', 'task_state', 'summary', 'procedure'])), name='known_category'),
        ),
        migrations.AddConstraint(
            model_name='record',
            constraint=models.CheckConstraint(condition=models.Q(('authority__in', ['system', 'staff', 'customer', 'tool', 'model'])), name='known_authority'),
        ),
        migrations.AddConstraint(
            model_name='record',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('key', ''), ('slot', None)), models.Q(models.Q(('key', ''), _negated=True), ('slot__isnull', False)), _connector='OR'), name='a_key_has_a_slot'),
        ),
        migrations.AddConstraint(
            model_name='publishedsource',
            constraint=models.UniqueConstraint(fields=('workspace', 'fingerprint'), name='one_version_per_source'),
        ),
        migrations.AddIndex(
            model_name='idempotentreply',
            index=models.Index(fields=['workspace', 'created_at'], name='reply_oldest'),
        ),
        migrations.AddConstraint(
            model_name='field',
            constraint=models.UniqueConstraint(fields=('workspace', 'key'), name='one_field_per_key'),
        ),
        migrations.AddConstraint(
            model_name='erasedcustomer',
            constraint=models.UniqueConstraint(fields=('workspace', 'fingerprint'), name='one_mark_per_erased_id'),
        ),
        migrations.AddIndex(
            model_name='customer',
            index=models.Index(fields=['workspace', 'created_at'], name='customer_newest'),
        ),
        migrations.AddConstraint(
            model_name='customer',
            constraint=models.UniqueConstraint(fields=('workspace', 'external_id'), name='one_customer_per_id'),
        ),
        migrations.AddConstraint(
            model_name='customer',
            constraint=models.CheckConstraint(condition=models.Q(('external_id', ''), _negated=True), name='customer_has_an_id'),
        ),
        migrations.AddIndex(
            model_name='auditevent',
            index=models.Index(fields=['record_id'], name='audit_by_record'),
        ),
        migrations.AddIndex(
            model_name='auditevent',
            index=models.Index(fields=['customer_id'], name='audit_by_customer'),
        ),
        migrations.AddConstraint(
            model_name='auditevent',
            constraint=models.UniqueConstraint(fields=('workspace', 'sequence'), name='the_chain_never_forks'),
        ),
        migrations.AddIndex(
            model_name='access',
            index=models.Index(fields=['workspace', 'at'], name='access_oldest'),
        ),
        migrations.AddIndex(
            model_name='access',
            index=models.Index(fields=['customer_id', 'at'], name='access_by_customer'),
        ),
        migrations.AddConstraint(
            model_name='writetally',
            constraint=models.UniqueConstraint(fields=('workspace', 'day', 'category', 'authority', 'outcome'), name='one_tally_per_cell'),
        ),
    ]
