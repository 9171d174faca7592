"""What the running code and its docs offer to programs, area by area, in the form of a snapshot."""

import asyncio
import base64
import inspect
import json
import re
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module
from pathlib import Path
from threading import Thread

import httpx
from django.conf import settings as django_settings
from django.core.management import BaseCommand, get_commands, load_command_class
from django.test import Client

import memory_admin
from tests.releases.product import command, new_key, run_jobs
from tests.releases.python_names import describe
from tests.releases.schemas import JSON_TYPES, members_of
from tests.releases.snapshot import as_text

CHECKOUT = Path(memory_admin.__file__).parent.parent


@cache
def _text_of(*patterns):
    return "\n".join(path.read_text() for pattern in patterns for path in sorted(CHECKOUT.glob(pattern)))


def _docs():
    return _text_of("docs/**/*.md")


def _is_in_source(word):
    return f'"{word}"' in _text_of("memory_admin/**/*.py", "records/**/*.py", "retention/**/*.py")


def routes():
    document = Client().get("/api/v1/schema", headers={"Host": "localhost"}).json()
    sections = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            route = f"{method.upper()} {path.removeprefix('/api/v1')}"
            sections[f"{route} statuses"] = {status: {} for status in operation["responses"]}
            body = operation.get("requestBody", {}).get("content", {}).get("application/json")
            sections[f"{route} takes"] = members_of(body["schema"], document, takes=True) if body else {}
            sections[f"{route} in its URL or headers takes"] = _parameters(operation.get("parameters", ()), document)
            for status, reply in operation["responses"].items():
                for media_type, content in reply.get("content", {}).items():
                    title = f"{route} {status} gives" if status < "400" else f"An error as {media_type} gives"
                    sections.setdefault(title, members_of(content["schema"], document, takes=False))
    return sections


def _parameters(parameters, document):
    named = {each["name"]: each["schema"] for each in parameters}
    required = [each["name"] for each in parameters if each.get("required")]
    members = members_of({"properties": named, "required": required}, document, takes=True)
    for traits in members.values():  # a URL has no null
        if "type" in traits:
            traits["type"] = ",".join(each for each in traits["type"].split(",") if each != "null")
    return {name: traits for name, traits in members.items() if name != "."}


def errors():
    """The codes in the docs' table of errors."""
    sections = {}
    for statuses, codes in re.findall(r"^\| (\d{3}(?:, \d{3})*) \|.*\| (`.*`) \|$", _docs(), re.MULTILINE):
        members = sections.setdefault(f"Status {statuses} has", {})
        members |= {code: {"in-source": ""} if _is_in_source(code) else {} for code in re.findall(r"`(\w+)`", codes)}
    return sections


def mcp():
    from memory_admin.asgi import application

    token = new_key("agent")("POST /tokens", {"customer": "C-1"})["token"]
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}

    async def listed(kind):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(application), headers=headers) as http:
            reply = await http.post("http://localhost/mcp", json={"jsonrpc": "2.0", "id": 1, "method": f"{kind}/list"})
        return reply.json()["result"][kind]

    tools, resources, prompts = (asyncio.run(listed(kind)) for kind in ("tools", "resources", "prompts"))
    return {f"Tool {tool['name']} takes": members_of(tool["inputSchema"], takes=True) for tool in tools} | {
        "MCP has": {each["uri"]: {"resource": ""} for each in resources} | {e["name"]: {"prompt": ""} for e in prompts}
    }


@contextmanager
def _receiver(messages):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append((self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"count": 0}')

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def webhooks():
    """The messages that a receiver gets."""
    from retention.connectors.config import read_config

    agent, operator, messages = new_key("agent"), new_key("operator"), []
    with _receiver(messages) as url:
        entry = {"name": "hook", "workspace": "northwind", "kind": "webhook", "url": url, "counts": True}
        entry |= {"send_contacts": True, "secret": base64.b64encode(bytes(32)).decode()}
        lines = ["[[connector]]", *(f"{name} = {json.dumps(value)}" for name, value in entry.items())]
        django_settings.CONNECTORS_FILE.write_text("\n".join(lines))
        read_config().connectors[0].probe()
        operator("PUT /customers", {"customer": "C-2", "emails": ["ines@post.example"], "phones": ["+442079460958"]})
        note = agent.write("C-2", "Has a side gate")["id"]
        agent.write("C-2", "Is easy to deliver to", category="summary", authority="model", derived_from=[note])
        operator(f"POST /records/{note}/correct", {"text": "Has a back gate"})
        run_jobs()
        operator(f"POST /records/{agent.write('C-2', 'Has a dog')['id']}/forget")
        run_jobs()
        operator.approve_erasure("C-2")
        run_jobs()
        django_settings.CONNECTORS_FILE.unlink()
    sections = {}
    for kind in {message["type"] for _, message in messages}:
        schema = {"anyOf": [_schema_of(message) for _, message in messages if message["type"] == kind]}
        sections[f"Webhook {kind} gives"] = members_of(schema, takes=False)
    signed = set.intersection(*({name.lower() for name in headers} for headers, _ in messages))
    return sections | {"Each webhook has": {name: {"header": ""} for name in signed if name.startswith("webhook-")}}


def _schema_of(value):
    schema = {"type": JSON_TYPES.get(type(value), "null")}
    if isinstance(value, dict):
        schema |= {"properties": {name: _schema_of(part) for name, part in value.items()}, "required": list(value)}
    if isinstance(value, list) and value:
        schema["items"] = _schema_of(value[0])
    return schema


def commands():
    """Those in the docs' tables. Of the flags that Django brings, only those that the docs name."""
    common = {flag for action in _actions(BaseCommand(), "") for flag in action.option_strings}
    sections = {}
    for name in set(re.findall(r"^\| `(\w+)[ `]", _docs(), re.MULTILINE)) & get_commands().keys():
        app, members = get_commands()[name], {}
        actions = _actions(load_command_class(app, name), name)
        positional = [action for action in actions if not action.option_strings]
        for action in actions:
            traits = {"values": str(1 if action.nargs in (None, "?") else action.nargs)}
            traits |= {"required": ""} if action.required and action.nargs != "*" else {}
            if app != "memory_admin":
                named = re.findall(rf"\b{name} \[?(--[\w-]+)", _docs())
                members |= {flag: traits for flag in action.option_strings if flag in named}
                continue
            traits |= {"enum": ",".join(sorted(map(str, action.choices)))} if action.choices else {}
            traits |= {"default": str(action.default)} if action.default else {}
            flags = action.option_strings or [f"argument-{positional.index(action) + 1}"]
            members |= {flag: traits for flag in flags if flag not in common}
        sections[f"Command {name} takes"] = members
    return sections


def _actions(command, name):
    return command.create_parser("memory-admin", name)._actions  # argparse has no public list


def settings():
    page = _text_of("docs/settings.md")
    defaults = dict(re.findall(r"^\| `(\w+)` \| (\d+|`[^`]*`) \|", page, re.MULTILINE))
    members = {}
    for name in re.findall(r"`([A-Z]+(?:_[A-Z]+)+)`", page):
        members[name] = {"in-source": ""} if _is_in_source(name) else {}
        if name in defaults and "| Command |" not in page[: page.index(f"| `{name}` |")].rpartition("| Variable")[2]:
            members[name]["default"] = defaults[name].strip("`")
    return {"The environment has": members}


def connectors():
    from retention.connectors import base, config

    kinds = {f"Kind {kind} takes": members_of(c.model_json_schema(), takes=True) for kind, c in config.KINDS.items()}
    return kinds | describe({name: getattr(base, name) for name in ("Connector", "ConnectorError", "Subject", "Fault")})


def client():
    package = import_module("memory_admin_client")
    return describe({name: getattr(package, name) for name in package.__all__})


def adapters():
    modules = [import_module(f"memory_admin_client.{name}") for name in ("anthropic", "langgraph")]
    return describe(
        {
            f"{module.__name__.partition('.')[2]}.{name}": value
            for module in modules
            for name, value in inspect.getmembers(module, callable)
            if value.__module__ == module.__name__ and not name.startswith("_") and name in _docs()
        }
    )


AREAS = {
    area.__name__: area for area in (routes, errors, mcp, webhooks, commands, settings, connectors, client, adapters)
}


def write_snapshot(folder):
    command("init", "--workspace", "northwind")
    folder.mkdir()
    for name, area in AREAS.items():
        (folder / f"{name}.txt").write_text(as_text(area()))
