from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("retention", "0004_copy_deletions"),
    ]

    operations = [
        migrations.AddField(
            model_name="policy",
            name="sensitive",
            field=models.CharField(
                blank=True,
                choices=[
                    ("health", "Health"),
                    ("religion", "Religion"),
                    ("ethnicity", "Ethnicity"),
                    ("politics", "Politics"),
                    ("sexuality", "Sexuality"),
                    ("union", "Trade union"),
                    ("national_id", "National id"),
                    ("bank_account", "Bank account"),
                ],
                max_length=12,
            ),
        ),
    ]
