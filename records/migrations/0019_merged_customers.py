import django.db.models.deletion
import records.models.columns
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('records', "0018_narrow_keys_and_refusals"),
    ]

    operations = [
        migrations.AddField(
            model_name='closedcase',
            name='first_customer',
            field=models.CharField(max_length=255, null=True),
        ),
        migrations.AddField(
            model_name='customer',
            name='has_former_ids',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='customer',
            name='merged_into',
            field=models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='former_rows', to='records.customer'),
        ),
        migrations.AddField(
            model_name='record',
            name='displaced_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='record',
            name='first_customer',
            field=models.CharField(max_length=255, null=True),
        ),
        migrations.AddField(
            model_name='transcript',
            name='first_customer',
            field=models.CharField(max_length=255, null=True),
        ),
        migrations.CreateModel(
            name='Merge',
            fields=[
                ('id', models.UUIDField(default=records.models.columns.new_id, editable=False, primary_key=True, serialize=False)),
                ('merged_at', models.DateTimeField()),
                ('merged_by', models.UUIDField(null=True)),
                ('settled', records.models.columns.JSONText(default=list)),
                ('undone_at', models.DateTimeField(null=True)),
                ('customer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='records.customer')),
                ('into', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='records.customer')),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='records.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
    ]
