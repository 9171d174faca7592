from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ("retention", "0005_sensitive_kinds"),
    ]

    operations = [
        migrations.AddField(
            model_name='accessrequest',
            name='external_reference',
            field=models.CharField(blank=True, db_default='', max_length=255),
        ),
        migrations.AddField(
            model_name='erasurerequest',
            name='external_reference',
            field=models.CharField(blank=True, db_default='', max_length=255),
        ),
    ]
