"""Other memory tools' exports, and our own, recognised by their shape and put into a record's own fields."""

from collections.abc import Callable
from typing import Any

from records.errors import Invalid
from records.importing.readers.columns import FIELDS, plain
from records.importing.readers.namespaces import labels_of
from records.importing.readers.options import Options
from records.vocabulary import FILE_SYSTEM, Authority, Status
from records.writing import graph_items

Fields = dict[str, Any]

# What Graphiti, on each of its databases, and its MCP server put where nobody named a group.
DEFAULT_GROUPS = (None, "", "_", "\\_", "default", "main")


class Cells:
    """An object's values by name, however a tool's language spells it: `created_at` or `createdAt`."""

    def __init__(self, cells: dict[str, Any]) -> None:
        self.cells = {plain(name): value for name, value in cells.items()}

    def __getitem__(self, name: str) -> Any:
        return self.cells.get(plain(name))

    def has(self, *names: str) -> bool:
        return all(plain(name) in self.cells for name in names)

    def among(self, *names: str) -> dict[str, Any]:
        return {name: self[name] for name in names if self[name] not in (None, "", [], {})}


def recognise(cells: Cells, *, is_table: bool) -> str:
    """The tool that wrote an object, or nothing."""
    if cells.has("customer"):
        return "Memory Admin" if cells.has("id", "status", "source", "authority") and not is_table else ""
    if cells.has("id", "memory") and (
        cells.has("hash") or (not is_table and any(map(cells.has, ("user_id", "agent_id", "run_id"))))
    ):
        return "mem0"
    if cells.has("uuid", "fact"):
        return "Graphiti"
    if is_table:
        return ""
    if cells.has("namespace", "key", "value"):
        return "LangGraph"
    return "MCP memory" if cells.has("name", "observations") or cells.has("from", "to", "relation_type") else ""


def _origin(system: str, ref: Any) -> Fields:
    return {"source_system": system, "source_ref": ref, "default_authority": Authority.MODEL}


def _mem0(cells: Cells, options: Options) -> list[Fields]:
    return [
        _origin("mem0", cells["id"])
        | {
            "customer": (options.customer or None) if cells["user_id"] is None else cells["user_id"],
            "text": cells["memory"],
            "metadata": cells["metadata"],
            "more_metadata": cells.among(
                "agent_id", "run_id", "app_id", "actor_id", "role", "attributed_to", "categories"
            ),
            "last_day": cells["expiration_date"],
            **cells.among("created_at", "updated_at"),
        }
    ]


def _graphiti(cells: Cells, options: Options) -> list[Fields]:
    return [
        _origin("graphiti", cells["uuid"])
        | {
            **({} if cells["group_id"] in DEFAULT_GROUPS else {"customer": cells["group_id"]}),
            "text": cells["fact"],
            "metadata": cells.among("name", "episodes", "attributes", "expired_at"),
            "valid_from": cells["valid_at"],
            # `expired_at` is when the tool learnt of the end: the best there is when it never learnt the end itself.
            "valid_until": cells["invalid_at"] or cells["expired_at"],
            "created_at": cells["created_at"],
            "may_end_at_once": True,  # an edge can be contradicted as of its own start, or before a planned one
        }
    ]


def _langgraph(cells: Cells, options: Options) -> list[Fields]:
    labels, key, value = labels_of(cells["namespace"]), cells["key"], cells["value"]
    if len(labels) < (options.namespace_label or 1):
        raise Invalid.at("namespace", f"has no label {options.namespace_label or 1} to take as the customer.")
    fields = _origin("langgraph", key) | cells.among("created_at", "updated_at") | {"valid_until": cells["expires_at"]}
    if options.namespace_label:
        fields["customer"] = labels[options.namespace_label - 1] or ""
    return [fields | _graph_item(labels, key, value, cells)]


def _graph_item(namespace: list[Any], key: Any, value: Any, cells: Cells) -> Fields:
    """As the client's store would have put it, so that a graph finds it again."""
    metadata = {"namespace": namespace, **cells.among("created_at", "updated_at", "ttl_minutes")}
    if words := graph_items.sentence_in(value):
        content = {"text": words, "metadata": metadata | {"shape": graph_items.shape_of(value)}}
    else:
        content = {"value": value, "metadata": metadata}
    return {"key": graph_items.record_key(namespace, key), **content}


def _mcp_memory(cells: Cells, options: Options) -> list[Fields]:
    if not cells.has("observations"):
        parts = [cells["from"], cells["relation_type"], cells["to"]]
        if not all(isinstance(part, str) and part.strip() for part in parts):
            raise Invalid("A relation needs `from`, `relationType` and `to`.")
        text = f"{parts[0]} {parts[1].replace('_', ' ')} {parts[2]}"
        metadata = cells.among("relation_type", "to")
        return [_origin("mcp-memory", parts[0]) | {"customer": parts[0], "text": text, "metadata": metadata}]
    if not isinstance(cells["observations"], list):
        raise Invalid.at("observations", "must be a list.")
    entity = _origin("mcp-memory", cells["name"]) | {"customer": cells["name"] or ""}
    return [entity | {"text": text, "metadata": cells.among("entity_type")} for text in cells["observations"]]


def _own_export(cells: Cells, options: Options) -> list[Fields]:
    """A record as the API or `export_records` gives it. What no agent could recall there must not be accepted here."""
    if cells["format"] not in (None, 1):
        raise Invalid.at("format", "the record was exported by a newer release. Upgrade first.")
    kept_out = {
        str(cells["status"]): cells["status"] in (Status.REJECTED, Status.HIDDEN, Status.STALE, Status.CANDIDATE),
        "corrected": cells["superseded_by"] == "correction",
        "quarantined": cells["quarantined"],
        "of a restricted customer": cells["restricted"],
    }
    fields = cells.among(*FIELDS) | {"customer": cells["customer"], "source_system": cells["source"]}
    fields |= {"created_at": cells["stored_at"] or cells["created_at"], "value": cells["value"]}
    if cells["authority"] == Authority.STAFF and _authority_was_assumed(cells):
        del fields["authority"]
    if state := next((name for name, applies in kept_out.items() if applies), None):
        fields["fault"] = f"status: a record that is {state} is not imported. load_workspace keeps every status."
    elif cells["derived_from"]:
        fields["fault"] = "derived_from: a derived record is not imported without its lineage. load_workspace keeps it."
    return [fields]


def _authority_was_assumed(cells: Cells) -> bool:
    """Only `export_records` says. Elsewhere, a file as the source is the one sign of an earlier import's default."""
    if cells.has("authority_assumed"):
        return bool(cells["authority_assumed"])
    return isinstance(cells["source"], dict) and cells["source"].get("system") == FILE_SYSTEM and not cells["verified"]


TOOLS: dict[str, Callable[[Cells, Options], list[Fields]]] = {
    "mem0": _mem0,
    "Graphiti": _graphiti,
    "LangGraph": _langgraph,
    "MCP memory": _mcp_memory,
    "Memory Admin": _own_export,
}
