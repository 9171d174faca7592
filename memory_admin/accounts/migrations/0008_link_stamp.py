from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0007_members_purposes'),
    ]

    operations = [
        migrations.AddField(
            model_name='user',
            name='link_stamp',
            field=models.CharField(blank=True, db_default='', default='', max_length=32),
        ),
    ]
