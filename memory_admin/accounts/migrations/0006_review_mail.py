
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0005_sealed_notes'),
    ]

    operations = [
        migrations.AddField(
            model_name='user',
            name='wants_review_mail',
            field=models.BooleanField(default=False),
        ),
    ]
