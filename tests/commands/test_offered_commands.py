import re
import sys

import pytest
from django.core.management import get_commands

from memory_admin import cli
from tests.installation import ROOT

DOCUMENTED = set(re.findall(r"^\| `([a-z_]+)[ `]", (ROOT / "docs/settings.md").read_text(), re.MULTILINE))


@pytest.fixture
def reaches_django(monkeypatch):
    """Whether the installed command would run these arguments. Nothing is run."""

    def reaches_django(*arguments):
        ran = []
        monkeypatch.setattr(cli, "execute_from_command_line", ran.append)
        monkeypatch.setattr(cli.os, "umask", lambda _: None)
        monkeypatch.setattr(cli, "use_demo_home", lambda: None)
        monkeypatch.setattr(sys, "argv", ["memory-admin", *arguments])
        try:
            cli.main()
        except SystemExit as stop:
            assert stop.code  # noqa: PT017
        return bool(ran)

    return reaches_django


def test_only_the_documented_commands_are_offered(reaches_django):
    assert {name for name in get_commands() if reaches_django(name)} == DOCUMENTED
    assert not reaches_django("help", "flush")


@pytest.mark.parametrize(
    "options", ["records zero", "records 0001", "--fake", "--fake-i", "--prune", "-- records zero"]
)
def test_migrate_goes_only_forwards(reaches_django, options):
    assert reaches_django("migrate", "--no-input")
    assert not reaches_django("migrate", *options.split())


@pytest.mark.parametrize("arguments", [[], ["help"], ["--help"], ["help", "--commands"]])
def test_the_help_names_every_command_on_one_screen(reaches_django, capsys, arguments):
    assert not reaches_django(*arguments)
    shown = capsys.readouterr().out
    assert set(re.findall(r"\w+", shown)) >= DOCUMENTED
    assert len(shown.splitlines()) <= 24
    assert max(map(len, shown.splitlines())) <= 80
