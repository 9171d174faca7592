import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ("records", "0017_purposes_and_consent"),
    ]

    operations = [
        migrations.AlterField(
            model_name='announcement',
            name='kind',
            field=models.CharField(choices=[('record.corrected', 'Corrected'), ('record.forgotten', 'Forgotten'), ('record.stale', 'Stale'), ('review.overdue', 'Overdue'), ('consent.given', 'Consent Given'), ('consent.withdrawn', 'Consent Withdrawn'), ('restriction.placed', 'Restricted'), ('restriction.lifted', 'Lifted'), ('request.completed', 'Request Completed'), ('request.held', 'Request Held'), ('request.rejected', 'Request Rejected')], max_length=30),
        ),
        migrations.AlterField(
            model_name='apikey',
            name='role',
            field=models.CharField(choices=[('reader', 'Reader'), ('agent', 'Agent'), ('source', 'Source'), ('operator', 'Operator'), ('auditor', 'Auditor'), ('privacy', 'Privacy')], max_length=10),
        ),
        migrations.CreateModel(
            name='RefusalTally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('minute', models.DateTimeField()),
                ('actor_kind', models.CharField(choices=[('user', 'User'), ('key', 'Key'), ('token', 'Token'), ('customer', 'Customer'), ('system', 'System')], max_length=10)),
                ('actor_id', models.UUIDField()),
                ('code', models.CharField(max_length=64)),
                ('count', models.BigIntegerField(default=1)),
                ('reported', models.BigIntegerField(default=0)),
                ('workspace', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='records.workspace')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('workspace', 'minute', 'actor_kind', 'actor_id', 'code'), name='one_tally_per_refusal')],
            },
        ),
    ]
