"""Indexes for the filters of Records and Audit."""

import records.models.audit
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('records', '0022_runs'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='auditevent',
            index=models.Index(condition=models.Q(('action', 'record.written'), _negated=True), fields=['workspace', 'action', 'sequence'], name='audit_by_action'),
        ),
        migrations.AddIndex(
            model_name='auditevent',
            index=models.Index(condition=models.Q(('sequence__gte', 1)), fields=['workspace', 'at', 'sequence'], name='audit_by_time'),
        ),
        migrations.AddIndex(
            model_name='auditevent',
            index=models.Index(condition=models.Q(('sequence__gte', 1), ('actor_id__isnull', False)), fields=['workspace', 'actor_id', 'sequence'], name='audit_by_actor'),
        ),
        migrations.AddIndex(
            model_name='auditevent',
            index=models.Index(condition=models.Q(('sequence__gte', 1), models.Q(('actor_kind', 'system'), ('actor_kind', 'customer'), _connector='OR')), fields=['workspace', 'actor_kind', 'sequence'], name='audit_by_actor_kind'),
        ),
        migrations.AddIndex(
            model_name='auditevent',
            index=models.Index(records.models.audit.ShownId('record_id'), name='audit_by_shown_record'),
        ),
        migrations.AddIndex(
            model_name='auditevent',
            index=models.Index(records.models.audit.ShownId('customer_id'), name='audit_by_shown_customer'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('priority__gte', 0)), fields=['workspace', 'category', 'created_at'], name='list_category'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('priority__gte', 0)), fields=['workspace', 'authority', 'created_at'], name='list_authority'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('priority__gte', 0)), fields=['workspace', 'source_system', 'created_at'], name='list_source_system'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('priority__gte', 0), ('author_id__isnull', False)), fields=['workspace', 'author_id', 'created_at'], name='list_author_id'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('priority__gte', 0), models.Q(('key', ''), _negated=True)), fields=['workspace', 'key', 'created_at'], name='list_key'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('priority__gte', 0), models.Q(('case', ''), _negated=True)), fields=['workspace', 'case', 'created_at'], name='list_case'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('priority__gte', 0), models.Q(('purpose', 'general'), _negated=True)), fields=['workspace', 'purpose', 'created_at'], name='list_purpose'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('priority__gte', 0), ('verified', True)), fields=['workspace', 'created_at'], name='list_verified'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('priority__gte', 0), models.Q(('sensitive', []), _negated=True)), fields=['workspace', 'created_at'], name='list_sensitive'),
        ),
    ]
