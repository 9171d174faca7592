"""A throwaway installation for a benchmark that runs in one process. DATABASE_URL moves it to PostgreSQL."""

import os
from contextlib import contextmanager

import django


@contextmanager
def scratch_cast():
    """The cast of an empty workspace. Import the product's modules inside, once Django is set up."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.test.utils import setup_databases, teardown_databases

    from records.ledger import files as ledger_files
    from records.models import Workspace
    from tests.cast import Cast

    databases = setup_databases(verbosity=0, interactive=False, serialized_aliases=())
    ledger_files.write_label()
    try:
        yield Cast(Workspace.objects.create(slug="benchmark", name="Benchmark"))
    finally:
        teardown_databases(databases, verbosity=0)
