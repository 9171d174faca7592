"""Spares a sweep two checks for each record that it deletes."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('records', '0023_indexes_for_lists'),
        ('retention', '0008_what_requesters_are_told'),
    ]

    operations = [
        migrations.AlterField(
            model_name='forgetrequest',
            name='record',
            field=models.OneToOneField(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='forget_request', to='records.record'),
        ),
        migrations.AlterField(
            model_name='withholding',
            name='record',
            field=models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='withholdings', to='records.record'),
        ),
    ]
