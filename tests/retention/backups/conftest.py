"""A restore in one process: the database is rolled back to a savepoint, and the ledger is not."""

from contextlib import contextmanager
from io import StringIO

import pytest
from django.core.files.storage import storages
from django.core.management import call_command
from django.db import connections, transaction

from records.errors import Problem
from records.ledger import files
from tests.erasing import uncompacted  # noqa: F401


@pytest.fixture(autouse=True)
def one_connection(monkeypatch):
    """A start closes the connections, and with them the test's transaction."""
    monkeypatch.setattr(connections, "close_all", lambda: None)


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


def command(*arguments):
    call_command(*arguments, stdout=(printed := StringIO()))
    return printed.getvalue()


def refusal(act):
    with pytest.raises(Problem) as raised:
        act()
    return raised.value.status
