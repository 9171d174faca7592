
import django.db.models.deletion
import django.utils.timezone
import records.models.columns
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ("records", "0012_indexes_within_a_slot"),
    ]

    operations = [
        migrations.AlterField(
            model_name='announcement',
            name='kind',
            field=models.CharField(choices=[('record.corrected', 'Corrected'), ('record.forgotten', 'Forgotten'), ('record.stale', 'Stale'), ('review.overdue', 'Overdue')], max_length=30),
        ),
        migrations.CreateModel(
            name='ReviewPlan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sample_percent', models.FloatField(default=1)),
                ('samples_a_day', models.PositiveIntegerField(default=20)),
                ('remind_after_days', models.PositiveIntegerField(default=3)),
                ('sampled_until', models.DateTimeField(default=django.utils.timezone.now)),
                ('sampled_on', models.DateField(null=True)),
                ('sampled', models.PositiveIntegerField(default=0)),
                ('mailed_on', models.DateField(null=True)),
                ('announced_on', models.DateField(null=True)),
                ('workspace', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='SpotCheck',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('occasion', models.CharField(choices=[('grid', "Held by the write policy's grid"), ('rule', 'Held by screening or another rule'), ('sample', 'Drawn at random from the accepted writes')], max_length=10)),
                ('asked_at', models.DateTimeField()),
                ('verdict', models.CharField(blank=True, choices=[('right', 'Right'), ('wrong', 'Wrong')], max_length=5)),
                ('decided_at', models.DateTimeField(null=True)),
                ('decided_by', models.UUIDField(null=True)),
                ('record', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='spot_checks', to='records.record')),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='spot_checks', to='records.workspace')),
            ],
            options={
                'indexes': [models.Index(fields=['workspace', 'verdict', 'asked_at'], name='check_oldest')],
                'constraints': [models.UniqueConstraint(condition=models.Q(('verdict', '')), fields=('record',), name='one_open_check')],
            },
        ),
        migrations.CreateModel(
            name='VerdictTally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('category', models.CharField(choices=[('fact', 'Fact'), ('preference', 'Preference'), ('instruction', 'Instruction'), ('observation', 'Observation'), ('task_state', 'Task state'), ('summary', 'Summary'), ('procedure', 'Procedure')], max_length=12)),
                ('authority', models.CharField(choices=[('system', 'System'), ('staff', 'Staff'), ('customer', 'Customer'), ('tool', 'Tool'), ('model', 'Model')], max_length=10)),
                ('key_id', models.UUIDField(null=True)),
                ('occasion', models.CharField(choices=[('grid', "Held by the write policy's grid"), ('rule', 'Held by screening or another rule'), ('sample', 'Drawn at random from the accepted writes')], max_length=10)),
                ('read', models.PositiveIntegerField()),
                ('wrong', models.PositiveIntegerField()),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='verdict_tallies', to='records.workspace')),
            ],
            options={
                'indexes': [models.Index(fields=['workspace', 'day'], name='verdicts_by_day')],
            },
        ),
    ]
