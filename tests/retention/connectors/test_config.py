import pytest
from django.core import checks

from records.models import Workspace
from retention.connectors import Subject, connectors_of

SQL = {"kind": "sql", "path": "/srv/crm.sqlite3", "table": "notes", "column": "owner"}
REDIS = {"kind": "redis", "url": "redis://:hunter2@127.0.0.1"}


def problems(**options):
    return [each.msg for each in checks.run_checks(**options) if (each.id or "").startswith("retention.")]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"kind": "mongo"}, "Connector mongo: kind: must be one of sql, langgraph, mem0"),
        ({"kind": "manual"}, "Connector manual: instructions: is required."),
        (SQL | {"name": "My CRM"}, "Connector 1: name: String should match"),
        (SQL | {"workspace": ""}, "workspace: must be a workspace's slug"),
        (SQL | {"colum": "x"}, "colum: is not a setting of this kind"),
        (SQL | {"timeout": 0}, "timeout: Input should be greater than 0"),
        (SQL | {"path": "crm.sqlite3"}, "path: must be an absolute path"),
        (SQL | {"url": "mysql://root:hunter2@db"}, "url: must start with postgresql://"),
        (SQL | {"url": "postgresql://root:hunter2@db"}, "give either url, for PostgreSQL, or path"),
        (SQL | {"path": "${NO_SUCH_VARIABLE}"}, "path: the environment variable NO_SUCH_VARIABLE is not set"),
        (REDIS | {"keys": ["memory:*"]}, "keys: each must have {customer} once"),
        (REDIS | {"keys": ["memory:{customer}*"]}, "keys: {customer} needs a separator"),
        ({"kind": "langgraph", "url": "postgresql://db", "namespace": []}, "namespace: must have {customer} once"),
        ({"kind": "webhook", "url": "https://app.example", "secret": "hunter2"}, "secret: must be at least 24"),
    ],
)
def test_a_mistake_is_a_system_check_that_names_it_and_no_secret(declare, entry, message):
    declare(**entry)
    (problem,) = problems()
    assert message in problem
    assert "hunter2" not in problem


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[connector]\n", "line 1"),
        ("[[connectors]]\n", "connectors: each connector must start with the line [[connector]]"),
        ("[connector]\n", "must start with the line [[connector]]"),
        ("version = 2\n", "version: must be 1"),
    ],
)
def test_a_file_that_cannot_be_read_holds_erasures_up(declare, settings, erase, text, message):
    settings.CONNECTORS_FILE.write_text(text)
    assert message in problems()[0]
    assert erase("C-1").fault == "misconfigured"


def test_a_name_is_used_once_in_a_workspace(declare):
    declare(**SQL)
    declare(**SQL, workspace="another")
    assert problems() == []
    declare(**SQL)
    assert problems() == ["Connector 3: name: sql is used twice in this workspace."]


def test_a_workspace_that_does_not_exist_is_a_warning(declare):
    declare(**SQL, workspace="shpo")
    assert "there is no workspace shpo" in problems(databases=["default"])[0]


def test_secrets_come_from_the_environment_and_stay_out_of_sight(declare, monkeypatch):
    monkeypatch.setenv("CACHE_PASSWORD", "hunter2")
    connector = declare("redis", url="redis://:${CACHE_PASSWORD}@cache", keys=["{customer}"], label="${CACHE_PASSWORD}")
    assert connector.url == "redis://:hunter2@cache"
    assert "hunter2" not in f"{connector} {connector!r} {connector.label}"


def test_a_connector_belongs_to_one_workspace(declare):
    assert declare(**SQL).label == "sql"
    assert connectors_of(Workspace.objects.create(slug="another")) == []


def test_an_empty_id_is_refused():
    with pytest.raises(ValueError, match="empty id"):
        Subject(("C-1", ""))
