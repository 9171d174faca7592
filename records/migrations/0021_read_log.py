import django.db.models.deletion
import records.models.columns
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('records', '0020_earlier_contacts_and_bulk'),
    ]

    operations = [
        migrations.AddField(
            model_name='workspace',
            name='read_log_days',
            field=models.PositiveIntegerField(default=400),
        ),
        migrations.CreateModel(
            name='Read',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('at', models.DateTimeField()),
                ('way', models.CharField(choices=[('customer', 'Opened the customer'), ('record', 'Opened a record'), ('list', 'Saw records in a list'), ('reveal', 'Revealed'), ('export', 'Exported'), ('report', 'Made their access report'), ('api', 'Read through the API')], max_length=10)),
                ('actor_kind', models.CharField(choices=[('user', 'User'), ('key', 'Key'), ('token', 'Token'), ('customer', 'Customer'), ('system', 'System')], max_length=10)),
                ('actor_id', models.UUIDField(null=True)),
                ('customer_id', models.UUIDField(null=True)),
                ('record_ids', models.TextField(blank=True)),
                ('workspace', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='records.workspace')),
            ],
            options={
                'indexes': [models.Index(fields=['workspace', 'at'], name='read_oldest'), models.Index(fields=['customer_id', 'at'], name='read_by_customer')],
            },
        ),
    ]
