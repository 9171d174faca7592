"""For telling whether a request changed anything."""

from functools import cache

from django.apps import apps
from django.db import connection

ABOUT_BROWSERS = {"django_session", "accounts_sealednote", "records_read"}  # a look changes nothing else


def stored_rows():
    """Every row of every table but those about browsers, as text that starts with the table's name."""
    with connection.cursor() as cursor:
        cursor.execute(_every_row())
        return {row for (row,) in cursor.fetchall()}


@cache
def _every_row():
    tables = {model._meta.db_table for model in apps.get_models(include_auto_created=True)} - ABOUT_BROWSERS
    return " UNION ALL ".join(f"SELECT '{table} ' || {_as_text(table)} FROM {table} whole" for table in sorted(tables))


def _as_text(table):
    if connection.vendor == "postgresql":
        return "whole::text"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {table} LIMIT 0")
        return " || ', ' || ".join(f'quote("{column}")' for column, *_ in cursor.description)
