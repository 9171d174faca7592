"""For telling whether a request changed anything."""

from django.apps import apps
from django.db import connection

ABOUT_BROWSERS = {"django_session", "accounts_sealednote", "records_read"}  # a look changes nothing else


def stored_rows():
    """Every row of every table but those about browsers, as text."""
    tables = {model._meta.db_table for model in apps.get_models(include_auto_created=True)} - ABOUT_BROWSERS
    with connection.cursor() as cursor:
        found = set()
        for table in tables:
            cursor.execute(f'SELECT * FROM "{table}"')
            found |= {f"{table} {row}" for row in cursor.fetchall()}
    return found
