import sqlite3
from contextlib import closing

import pytest

from tests.erasing import uncompacted  # noqa: F401


@pytest.fixture(autouse=True)
def in_one_transaction(request):
    if not request.node.get_closest_marker("process"):
        request.getfixturevalue("uncompacted")


class Archive:
    """Another system's SQLite table of notes, which connectors.toml declares."""

    def __init__(self, folder):
        self.path, self.connectors = folder / "archive.sqlite3", folder / "connectors.toml"
        self.connectors.write_text(
            f'[[connector]]\nname = "archive"\nworkspace = "northwind"\nkind = "sql"\n'
            f'path = "{self.path}"\ntable = "notes"\ncolumn = "owner"\n'
        )
        self.run("CREATE TABLE notes (owner TEXT)")
        self.run("INSERT INTO notes VALUES ('C-1'), ('C-1'), ('C-2')")

    def run(self, statement):
        with closing(sqlite3.connect(self.path, isolation_level=None)) as database:
            return database.execute(statement).fetchall()

    def owners(self):
        return [owner for (owner,) in self.run("SELECT owner FROM notes")]

    def add_manual_task(self):
        task = 'name = "crm"\nworkspace = "northwind"\nkind = "manual"\nlabel = "CRM"\ninstructions = "Ask sales."\n'
        self.connectors.write_text(f"{self.connectors.read_text()}[[connector]]\n{task}")


@pytest.fixture
def archive(tmp_path, settings):
    archive = Archive(tmp_path)
    settings.CONNECTORS_FILE = archive.connectors
    return archive
