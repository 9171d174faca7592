"""Reads connectors.toml. It is read at each use, so an edit needs no restart."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.conf import settings
from pydantic import ValidationError

from records.models import Workspace
from retention.connectors.base import NAME_PATTERN, Connector, ConnectorError, Subject
from retention.connectors.langgraph import LangGraphStore
from retention.connectors.manual import ManualTask
from retention.connectors.mem0 import Mem0
from retention.connectors.qdrant import QdrantCollection
from retention.connectors.redis import RedisKeys
from retention.connectors.sql import SqlTable
from retention.connectors.webhook import Webhook
from retention.models.connector import Fault

KINDS: dict[str, type[Connector]] = {
    each.kind: each for each in (SqlTable, LangGraphStore, Mem0, QdrantCollection, RedisKeys, Webhook, ManualTask)
}
EVERY_WORKSPACE = "*"
_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Unreadable(Connector):
    """Stands in for what could not be read, so that a typing mistake makes erasures wait rather than skip a store."""

    kind = "unreadable"
    title = "Unreadable entry"

    def probe(self) -> None:
        raise ConnectorError(Fault.MISCONFIGURED)

    def count(self, subject: Subject) -> int:
        raise ConnectorError(Fault.MISCONFIGURED)

    def delete(self, subject: Subject) -> None:
        raise ConnectorError(Fault.MISCONFIGURED)


@dataclass
class Config:
    connectors: list[Connector] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def refuse(self, problems: list[str], name: str = "", workspace: str = "") -> None:
        self.problems += problems
        stand_in = Unreadable(
            name=name or "connectors-toml", label=name or "connectors.toml", workspace=workspace or EVERY_WORKSPACE
        )
        if stand_in not in self.connectors:
            self.connectors.append(stand_in)


def connectors_of(workspace: Workspace) -> list[Connector]:
    return [each for each in read_config().connectors if each.workspace in (workspace.slug, EVERY_WORKSPACE)]


def read_config() -> Config:
    config = Config()
    try:
        document = tomllib.loads(Path(settings.CONNECTORS_FILE).read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return config
    except (OSError, ValueError) as error:
        config.refuse([f"It cannot be read: {error}."])
        return config
    entries = document.pop("connector", [])
    if document.pop("version", 1) != 1:
        config.refuse(["version: must be 1."])
    elif document or not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
        config.refuse([f"{next(iter(document), 'connector')}: each connector must start with the line [[connector]]."])
    else:
        for number, entry in enumerate(entries, 1):
            _add(config, number, entry)
    return config


def _add(config: Config, number: int, entry: dict[str, Any]) -> None:
    name, workspace = (_matching(entry.get("name"), NAME_PATTERN), _matching(entry.get("workspace"), r"[\w-]+"))
    if name and any((each.name, each.workspace) == (name, workspace) for each in config.connectors):
        config.refuse([f"Connector {number}: name: {name} is used twice in this workspace."], workspace=workspace)
        return
    try:
        if not workspace:
            raise ValueError("workspace: must be a workspace's slug")
        config.connectors.append(_build(entry))
        return
    except ValidationError as error:
        causes = [_describe(each) for each in error.errors() if each["type"] != "default_factory_not_called"]
    except ValueError as error:
        causes = [str(error)]
    config.refuse([f"Connector {name or number}: {cause}." for cause in causes], name if workspace else "", workspace)


def _matching(value: object, pattern: str) -> str:
    return value if isinstance(value, str) and re.fullmatch(pattern, value) else ""


def _build(entry: dict[str, Any]) -> Connector:
    kind = KINDS.get(str(entry.pop("kind", "")))
    if kind is None:
        raise ValueError(f"kind: must be one of {', '.join(KINDS)}")
    return kind.model_validate({setting: _expand(setting, value) for setting, value in entry.items()})


def _expand(setting: str, value: Any) -> Any:
    # These are shown on pages and receipts, so no secret may find its way into them.
    if not isinstance(value, str) or setting in ("label", "instructions"):
        return value
    for variable in _VARIABLE.findall(value):
        if not os.environ.get(variable):
            raise ValueError(f"{setting}: the environment variable {variable} is not set")
    return _VARIABLE.sub(lambda match: os.environ[match[1]], value)


def _describe(error: Any) -> str:
    plainer = {"missing": "is required", "extra_forbidden": "is not a setting of this kind"}
    cause = plainer.get(error["type"], error["msg"].removeprefix("Value error, "))
    return f"{error['loc'][0]}: {cause}" if error["loc"] else cause
