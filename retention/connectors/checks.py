"""Django system checks of connectors.toml."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.core import checks
from django.db import connection

from records.models import Workspace
from retention.connectors.config import EVERY_WORKSPACE, read_config


def check_file(**_: Any) -> list[checks.CheckMessage]:
    return [
        checks.Error(problem, hint="See docs/connectors.md.", obj=str(settings.CONNECTORS_FILE), id="retention.E001")
        for problem in read_config().problems
    ]


def check_workspaces(databases: Sequence[str] | None = None, **_: Any) -> list[checks.CheckMessage]:
    """Only a warning, since the file may be written before `init` makes the workspace."""
    connectors = read_config().connectors if databases else []
    if not connectors or Workspace._meta.db_table not in connection.introspection.table_names():
        return []
    slugs = {EVERY_WORKSPACE, *Workspace.objects.values_list("slug", flat=True)}
    return [
        checks.Warning(
            f"Connector {each.name}: there is no workspace {each.workspace}, so no erasure reaches this store.",
            obj=str(settings.CONNECTORS_FILE),
            id="retention.W001",
        )
        for each in connectors
        if each.workspace not in slugs
    ]
