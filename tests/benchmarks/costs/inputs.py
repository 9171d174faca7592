"""Every text input of REST and MCP, found in their schemas, with a request that carries a text to it."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote, urlencode

from django.urls import get_resolver

from memory_admin.accounts.actors import actor_for_secret
from memory_admin.api.schema import json_schema_of, openapi_document
from memory_admin.mcp.tools import TOOLS
from records.errors import Problem
from tests.api.caller import Callers, record

AS_AGENT = ("/records", "/records/batch", "/records/{id}/correct", "/recall", "/profile", "/tokens", "/extractions")


@dataclass(frozen=True)
class Input:
    name: str
    longest: int | None  # in characters, where the schema says
    send: Callable[[str], bool]  # says whether the request succeeded
    is_in_address: bool = False


def _resolved(schema, components):
    if "$ref" in schema:
        return _resolved(components[schema["$ref"].rpartition("/")[2]], components)
    if "anyOf" in schema:
        return _resolved(schema["anyOf"][0], components)
    kind = schema.get("type", "string")  # any JSON at all may be a text
    return schema | {"type": kind[0] if isinstance(kind, list) else kind}


def _places(schema, components, path=()):
    """The path to each free text, with its schema."""
    schema = _resolved(schema, components)
    if schema["type"] == "object":
        for name, part in schema.get("properties", {"description": {}}).items():
            yield from _places(part, components, (*path, name))
    elif schema["type"] == "array":
        yield from _places(schema.get("items", {}), components, (*path, 0))
    elif schema["type"] == "string" and not {"enum", "const", "format"} & schema.keys():
        yield path, schema


def _least(schema, components):
    schema = _resolved(schema, components)
    if schema["type"] == "object":
        return {name: _least(schema["properties"][name], components) for name in schema.get("required", ())}
    if schema["type"] == "array":
        return [_least(schema["items"], components)]
    return schema.get("enum", [1 if schema["type"] == "integer" else "C-1"])[0]


def _with(value, path, text):
    if not path:
        return text
    if path[0] == 0:
        return [_with(value[0] if value else None, path[1:], text)]
    return (value or {}) | {path[0]: _with((value or {}).get(path[0]), path[1:], text)}


def find_inputs(cast):
    api = Callers(cast)
    note = api.agent.write(text="Has a side gate")["id"]
    return [*_of_rest(api, note), *_of_mcp(api, note)]


def _of_rest(api, note):
    def opened(path, **body):
        return api.operator.send("POST", path, body).json()["id"]

    candidate, _ = api.agent.write(category="fact")["id"], api.agent.write("C-2")
    ids = {
        "/records/{id}/correct": note,
        "/records": candidate,
        "/erasures": opened("/erasures", customer="C-2", regime="gdpr"),
        "/access-requests": opened("/access-requests", customer="C-1", regime="gdpr"),
        "/policies": opened("/policies", name="Old", max_age_days=900),
        "/quarantines": opened("/quarantines", source_system="nowhere"),
    }
    bodies = {
        "/records": record(),
        "/records/batch": {"records": [record()]},
        "/records/{id}/correct": {"text": "Has no gate"},
        "/erasures": {"customer": "C-1"},
        "/holds": {"customer": "C-1"},
        "/recall": {"customer": "C-1"},
        "/profile": {"customer": "C-1"},
        "/quarantines": {"source_system": "chat"},
        "/quarantines/preview": {"source_system": "chat"},
        **{path: {"idle_days": 5} for path in ("/policies", "/policies/preview", "/policies/{id}")},
    }

    def send(method, route, body, place, path, text):
        parts = {
            "id": next((each for start, each in ids.items() if route.startswith(start)), ""),
            "key": "k",
            "name": "n",
            "kind": "health",
            "record": note,
        }
        url = route.format_map(parts | ({path[0]: quote(text, safe="")} if place == "path" else {}))
        url += f"?{urlencode({path[0]: text})}" if place == "query" else ""
        body = _with(body, path, text) if place == "body" else body
        caller = api.agent if method == "POST" and route in AS_AGENT else api.operator
        reply = caller.send(method, url, None if body is None else json.dumps(body, ensure_ascii=False).encode())
        assert reply.status_code != 500, f"{method} {route} {path}"
        return reply.status_code < 300 and b'"about:blank"' not in reply.content

    document = openapi_document(get_resolver("memory_admin.api.urls").url_patterns)
    components = document["components"]["schemas"]
    for full_route, operations in document["paths"].items():
        route = full_route.removeprefix("/api/v1")
        for method, operation in operations.items():
            parameters = [each for each in operation.get("parameters", ()) if each["in"] != "header"]
            found = [(p["in"], *each) for p in parameters for each in _places(p["schema"], components, (p["name"],))]
            body = None
            if "requestBody" in operation:
                schema = operation["requestBody"]["content"]["application/json"]["schema"]
                body = _least(schema, components) | bodies.get(route, {})
                found += [("body", *each) for each in _places(schema, components)]
            for place, path, schema in found:
                name = f"{method.upper()} {route} {'.'.join(map(str, path))}"
                sender = partial(send, method.upper(), route, body, place, path)
                yield Input(name, schema.get("maxLength"), sender, place != "body")


def _of_mcp(api, note):
    actor = actor_for_secret(api.agent.token().secret)
    arguments = {"save_memory": {"text": "Has a dog"}, "correct_memory": {"id": note, "text": "Has no gate"}}

    def send(tool, path, text):
        with suppress(Problem):
            return bool(tool.call(actor, _with(arguments.get(tool.name), path, text)))
        return False

    for tool in TOOLS.values():
        schema = json_schema_of(tool.arguments)
        for path, part in _places({"properties": {}} | schema, schema.get("$defs", {})):
            yield Input(f"MCP {tool.name} {'.'.join(map(str, path))}", part.get("maxLength"), partial(send, tool, path))
