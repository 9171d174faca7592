from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0003_find_invitation_makers'),
    ]

    operations = [
        migrations.CreateModel(
            name='RetiredSecrets',
            fields=[
                ('public_key', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('secret_digest', models.CharField(max_length=64)),
            ],
        ),
    ]
