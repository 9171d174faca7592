import records.models.columns
from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0006_review_mail'),
    ]

    operations = [
        migrations.AddField(
            model_name='invitation',
            name='purposes',
            field=records.models.columns.JSONText(default=list),
        ),
        migrations.AddField(
            model_name='membership',
            name='purposes',
            field=records.models.columns.JSONText(default=list),
        ),
    ]
