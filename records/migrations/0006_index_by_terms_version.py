from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('records', '0005_applied_entries'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='indexentry',
            index=models.Index(fields=['terms_version'], name='index_entry_by_version'),
        ),
    ]
