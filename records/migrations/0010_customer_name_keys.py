from django.db import migrations, models


def index_customers(apps, schema_editor):
    from records.customers.index import index_again

    index_again(apps.get_model("records", "Customer").objects.all())


class Migration(migrations.Migration):
    dependencies = [("records", "0009_dated_conversations")]

    operations = [
        migrations.AddField("customer", "name_keys", models.TextField(blank=True, default="", db_default="")),
        migrations.RunPython(index_customers, migrations.RunPython.noop),
    ]
