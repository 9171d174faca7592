import django.db.models.deletion
import records.models.columns
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('records', '0016_sensitive_kinds'),
    ]

    operations = [
        migrations.CreateModel(
            name='Consent',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('given', models.BooleanField()),
                ('stands', models.BooleanField()),
                ('source', models.TextField()),
                ('answered_at', models.DateTimeField()),
                ('recorded_at', models.DateTimeField()),
                ('recorded_by_kind', models.CharField(choices=[('user', 'User'), ('key', 'Key'), ('token', 'Token'), ('customer', 'Customer'), ('system', 'System')], max_length=10)),
                ('recorded_by', models.UUIDField(null=True)),
                ('merged_from', models.UUIDField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Purpose',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=255)),
                ('basis', models.CharField(choices=[('consent', 'Consent'), ('legitimate_interest', 'Legitimate interest'), ('contract', 'Contract'), ('legal_obligation', 'Legal obligation')], max_length=20)),
                ('description', models.TextField(blank=True)),
                ('withheld', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Restriction',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('reason', models.TextField()),
                ('placed_at', models.DateTimeField()),
                ('placed_by', models.UUIDField(null=True)),
                ('lifted_at', models.DateTimeField(null=True)),
                ('lifted_by', models.UUIDField(null=True)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.AddField(
            model_name='customer',
            name='paused_at',
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='workspace',
            name='has_purposes',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='workspace',
            name='require_declared_purposes',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name='announcement',
            name='kind',
            field=models.CharField(choices=[('record.corrected', 'Corrected'), ('record.forgotten', 'Forgotten'), ('record.stale', 'Stale'), ('review.overdue', 'Overdue'), ('consent.given', 'Consent Given'), ('consent.withdrawn', 'Consent Withdrawn'), ('restriction.placed', 'Restricted'), ('restriction.lifted', 'Lifted')], max_length=30),
        ),
        migrations.AddIndex(
            model_name='customer',
            index=models.Index(condition=models.Q(('paused_at__isnull', False)), fields=['workspace'], name='customer_paused'),
        ),
        migrations.AddField(
            model_name='consent',
            name='customer',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='consents', to='records.customer'),
        ),
        migrations.AddField(
            model_name='purpose',
            name='workspace',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='purposes', to='records.workspace'),
        ),
        migrations.AddField(
            model_name='consent',
            name='purpose',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='consents', to='records.purpose'),
        ),
        migrations.AddField(
            model_name='restriction',
            name='customer',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='restrictions', to='records.customer'),
        ),
        migrations.AddConstraint(
            model_name='purpose',
            constraint=models.UniqueConstraint(fields=('workspace', 'name'), name='one_purpose_per_name'),
        ),
        migrations.AddConstraint(
            model_name='consent',
            constraint=models.UniqueConstraint(condition=models.Q(('stands', True)), fields=('customer', 'purpose'), name='one_answer_stands'),
        ),
    ]
