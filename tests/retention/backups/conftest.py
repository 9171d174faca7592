"""A restore in one process: the database is rolled back to a savepoint, and the ledger is not."""

from contextlib import contextmanager

import pytest
from django.core.files.storage import storages
from django.db import transaction

from records.ledger import files
from tests.erasing import uncompacted  # noqa: F401


@pytest.fixture
def backend():
    return "django.core.files.storage.FileSystemStorage"


@pytest.fixture
def ledger(settings, tmp_path, backend, db, uncompacted):  # noqa: F811
    """The storage of a ledger of the test's own."""
    own = {"BACKEND": backend, "OPTIONS": {"location": str(tmp_path / "ledger")}}
    settings.STORAGES = settings.STORAGES | {"ledger": own}
    files.create()
    return storages["ledger"]


@pytest.fixture
def after_the_backup(ledger, run_jobs, cast):
    """What happens inside is committed as far as the ledger knows, and then lost with the database."""

    @contextmanager
    def after_the_backup():
        assert cast.operator and cast.agent  # the keys are older than the backup  # noqa: PT018
        run_jobs()
        with transaction.atomic():
            yield
            run_jobs()
            transaction.set_rollback(True)

    return after_the_backup


def entry_names(workspace):
    return [f"{workspace.id}/{position}.json" for position in sorted(files.listing(workspace.id).written)]
