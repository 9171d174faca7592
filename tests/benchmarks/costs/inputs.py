"""Every text input of REST and MCP, found in their schemas, with a request that carries a text to it."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote, urlencode
from uuid import UUID

from django.urls import get_resolver

from memory_admin.accounts.actors import actor_for_secret
from memory_admin.api.schema import json_schema_of, openapi_document
from memory_admin.mcp.tools import TOOLS
from records.actor import Actor
from records.errors import Problem
from retention.access.forget_requests import ask_to_forget
from tests.api.caller import Callers, record

AS_AGENT = ("/records", "/records/batch", "/records/{id}/correct", "/recall", "/profile", "/tokens", "/extractions")
QUERIES = {"/reads": {"customer": "C-1"}, "/audit": {"after": 1}}
NOT_WHAT_IS_STORED = ("stale_preview", "log_rewound", "wrong_status")
IN_PLACE_OF = {"contact": "customer", "customers": "customer"}
# Without these, some routes read no input. Nothing is sent to either, since no job runs.
SETTINGS = {"EXTRACTION_URL": "http://model.invalid", "EXTRACTION_MODEL": "any", "EMAIL_URL": "dummymail://"}


@dataclass(frozen=True)
class Input:
    name: str
    longest: int | None  # in characters, where the schema says
    send: Callable[[str], bool]  # says whether the text was taken, and fails if the rest of the request is at fault
    is_in_address: bool = False


def _resolved(schema, components):
    if "$ref" in schema:
        return _resolved(components[schema["$ref"].rpartition("/")[2]], components)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _resolved(choices[0], components)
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
    return schema.get("enum", [{"integer": 1, "boolean": True}.get(schema["type"], "C-1")])[0]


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
    later = api.agent.write(text="Has no side gate any more")["id"]
    erasure = opened("/erasures", customer="C-2", regime="gdpr", identity_verified=True)
    ask_to_forget(UUID(note), "gdpr", actor=Actor.for_customer(api.cast.customer()))
    api.operator.send("PUT", "/purposes/offers", {"basis": "consent", "description": "Offers"})
    ids = {
        "/records/{id}/correct": note,
        "/records/{id}/outdate": note,
        "/records": candidate,
        "/erasures": erasure,
        "/access-requests": opened("/access-requests", customer="C-1", regime="gdpr"),
        "/policies": opened("/policies", name="Old", max_age_days=900),
        "/quarantines": opened("/quarantines", source_system="nowhere"),
    }
    customer, bulk = {"customer": "C-1"}, {"filter": {}, "find": "side gate", "replace": "door"}
    bodies = {
        "/records": record(),
        "/records/batch": {"records": [record()]},
        "/records/{id}/correct": {"text": "Has no gate"},
        "/records/{id}/outdate": {"by": later},
        "/runs/outcome": customer | {"run": "chat-1"},
        "/consents": customer | {"purpose": "offers"},
        "/extractions": {"messages": [{"role": "user", "content": "I have a dog"}]},
        "/erasures/{id}/approve": {"digest": api.operator.get(f"/erasures/{erasure}/preview")["digest"]},
        "/fields/{key}": {"schema": {}, "migration": [{"op": "add", "path": "/note", "value": 1}]},
        **dict.fromkeys(("/records/bulk", "/records/bulk/preview"), bulk),
        **dict.fromkeys(("/erasures", "/access-requests", "/holds", "/recall", "/profile"), customer),
        **{path: {"source_system": "chat"} for path in ("/quarantines", "/quarantines/preview")},
        **{f"/policies{path}": {"idle_days": 5} for path in ("", "/preview", "/{id}", "/{id}/preview")},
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
        url += f"?{urlencode(QUERIES.get(route, {}) | {path[0]: text})}" if place == "query" else ""
        if place == "body":
            body = _with({name: each for name, each in body.items() if name != IN_PLACE_OF.get(path[0])}, path, text)
        caller = api.agent if method == "POST" and route in AS_AGENT else api.operator
        reply = caller.send(method, url, None if body is None else json.dumps(body, ensure_ascii=False).encode())
        if reply.status_code < 300 and b'"about:blank"' not in reply.content:
            return True
        assert _is_about_the_text(reply, path), f"{method} {route} {path}: {reply.text[-300:]}"
        return False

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


def _is_about_the_text(reply, path):
    problem = reply.json() if reply.status_code >= 300 else reply.json()["results"][0]
    named = set(re.findall(r"\w+", problem.get("field", "")))
    return problem["status"] in (404, 413, 422) or problem["code"] in NOT_WHAT_IS_STORED or not named.isdisjoint(path)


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
