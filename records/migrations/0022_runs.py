import django.db.models.deletion
import records.models.columns
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('records', '0021_read_log'),
    ]

    operations = [
        migrations.CreateModel(
            name='RunLink',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('got', 'Got'), ('wrote', 'Wrote'), ('wrong', 'Wrong')], max_length=5)),
                ('record_id', models.UUIDField()),
                ('at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='RunStep',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField()),
                ('way', models.CharField(choices=[('recall', 'Recall'), ('profile', 'Profile'), ('get', 'Get'), ('related', 'Related'), ('extraction', 'Extraction'), ('write', 'Write'), ('correct', 'Correct'), ('outdate', 'Outdate'), ('forget', 'Forget')], max_length=10)),
                ('actor_kind', models.CharField(choices=[('user', 'User'), ('key', 'Key'), ('token', 'Token'), ('customer', 'Customer'), ('system', 'System')], max_length=10)),
                ('actor_id', models.UUIDField(null=True)),
                ('purpose_digest', models.CharField(max_length=32)),
                ('record_ids', models.TextField(blank=True)),
                ('outcomes', models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name='RunTally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('baseline', models.BooleanField()),
                ('chosen', models.BooleanField()),
                ('outcome', models.CharField(blank=True, choices=[('success', 'Success'), ('failure', 'Failure')], max_length=10)),
                ('stripe', models.PositiveSmallIntegerField(default=0)),
                ('count', models.BigIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name='workspace',
            name='baseline_share',
            field=models.FloatField(db_default=0, default=0),
        ),
        migrations.AlterField(
            model_name='spotcheck',
            name='occasion',
            field=models.CharField(choices=[('grid', "Held by the write policy's grid"), ('rule', 'Held by screening or another rule'), ('sample', 'Drawn at random from the accepted writes'), ('report', "Reported as wrong with a run's outcome")], max_length=10),
        ),
        migrations.AlterField(
            model_name='verdicttally',
            name='occasion',
            field=models.CharField(choices=[('grid', "Held by the write policy's grid"), ('rule', 'Held by screening or another rule'), ('sample', 'Drawn at random from the accepted writes'), ('report', "Reported as wrong with a run's outcome")], max_length=10),
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('first_customer', models.CharField(max_length=255, null=True)),
                ('name', models.CharField(max_length=255)),
                ('started_at', models.DateTimeField()),
                ('baseline', models.BooleanField()),
                ('chosen', models.BooleanField()),
                ('outcome', models.CharField(blank=True, choices=[('success', 'Success'), ('failure', 'Failure')], max_length=10)),
                ('reported_at', models.DateTimeField(null=True)),
                ('customer', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='records.customer')),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='records.workspace')),
            ],
        ),
        migrations.AddField(
            model_name='token',
            name='run',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='records.run'),
        ),
        migrations.AddField(
            model_name='transcript',
            name='run',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='records.run'),
        ),
        migrations.AddIndex(
            model_name='token',
            index=models.Index(condition=models.Q(('run__isnull', False)), fields=['run'], name='token_by_run'),
        ),
        migrations.AddIndex(
            model_name='transcript',
            index=models.Index(condition=models.Q(('run__isnull', False)), fields=['run'], name='transcript_by_run'),
        ),
        migrations.AddField(
            model_name='runlink',
            name='run',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='links', to='records.run'),
        ),
        migrations.AddField(
            model_name='runstep',
            name='run',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='steps', to='records.run'),
        ),
        migrations.AddField(
            model_name='runtally',
            name='workspace',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='run_tallies', to='records.workspace'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['workspace', 'started_at'], name='run_newest'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['workspace', 'outcome', 'started_at'], name='run_by_outcome'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(condition=models.Q(('baseline', True)), fields=['workspace', 'started_at'], name='run_in_baseline'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['workspace', 'name'], name='run_by_name'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(fields=('customer', 'name'), name='one_run_per_name'),
        ),
        migrations.AddIndex(
            model_name='runlink',
            index=models.Index(fields=['record_id', 'kind', 'at'], name='link_by_record'),
        ),
        migrations.AddConstraint(
            model_name='runlink',
            constraint=models.UniqueConstraint(fields=('run', 'kind', 'record_id'), name='one_link_per_run'),
        ),
        migrations.AddConstraint(
            model_name='runtally',
            constraint=models.UniqueConstraint(fields=('workspace', 'day', 'baseline', 'chosen', 'outcome', 'stripe'), name='one_tally_per_stripe'),
        ),
    ]
