from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("records", "0013_spot_checks")]

    operations = [migrations.AddField("field", "confirm_each_case", models.BooleanField(default=False))]
