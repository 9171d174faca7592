import re
import runpy

import pytest

from memory_admin import environment
from memory_admin.monitoring.metrics import OF_EACH_WORKSPACE
from tests.installation import ROOT, Installation

SOURCE = [path for package in ("memory_admin", "records", "retention") for path in (ROOT / package).rglob("*.py")]
READ = r'(?:env\.\w+|environ\.get|getenv|\burl)\(\s*"([A-Z_]+)"|\b(MEMORY_ADMIN_[A-Z_]*[A-Z])\b'


def test_the_docs_list_every_variable_and_no_other_of_ours():
    in_code = {"".join(found) for path in SOURCE for found in re.findall(READ, path.read_text())}
    in_code |= {
        f"MEMORY_ADMIN_{new}{name}_KEY" for new in ("", "NEW_") for name in ("SECRET", "RECEIPT")
    }  # put together
    in_docs = set(re.findall(r"`([A-Z_]+)`", (ROOT / "docs/settings.md").read_text()))
    assert "DATABASE_URL" in in_code
    assert in_code - in_docs == set()
    assert {name for name in in_docs if name.startswith("MEMORY_ADMIN_")} - in_code == set()


def test_the_docs_list_every_command_and_metric():
    commands = [path.stem for path in SOURCE if path.parent.name == "commands" and path.stem != "__init__"]
    assert [name for name in commands if f"| `{name}" not in (ROOT / "docs/settings.md").read_text()] == []
    assert [name for name in OF_EACH_WORKSPACE if f"`{name}`" not in (ROOT / "docs/deploying.md").read_text()] == []


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (lambda name: environment.whole_number(name, 8), "eight"),
        (lambda name: environment.whole_number(name, 8), "0"),
        (lambda name: environment.seconds(name, 8), "nan"),
        (lambda name: environment.log_level(name, "INFO"), "loud"),
        (lambda name: environment.url(name, "postgres"), "postgres://me:hunter2/x@db/name"),
        (environment.json_object, "[]"),
        (environment.origin, "memory.test"),
        (environment.origin, "https://memory.test/admin"),
    ],
)
def test_a_wrong_setting_is_named_and_not_quoted(monkeypatch, read, text):
    monkeypatch.setenv("SETTING", text)
    with pytest.raises(SystemExit, match="SETTING must be") as stop:
        read("SETTING")
    assert text not in str(stop.value)


def test_the_databases_host_may_be_the_folder_of_a_socket(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://me@%2Fvar%2Frun%2Fpostgresql/memory")
    assert runpy.run_path(ROOT / "memory_admin/settings.py")["DATABASES"]["default"]["HOST"] == "/var/run/postgresql"


@pytest.mark.process
def test_the_deployment_check_is_clean(tmp_path):
    installation = Installation(
        tmp_path, MEMORY_ADMIN_URL="https://memory.test", MEMORY_ADMIN_SECRET_KEY="01234567" * 8
    )
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout


@pytest.mark.process
def test_a_changed_or_malformed_receipt_key_stops_the_start(install):
    installation = install()
    for key, reason in (("ab" * 32, "not the receipt_key that the database"), ("secret", "64 hexadecimal digits")):
        assert reason in installation.run("serve", "--port", 0, check=False, MEMORY_ADMIN_RECEIPT_KEY=key).stderr
