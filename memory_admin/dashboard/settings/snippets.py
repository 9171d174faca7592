"""First calls that work as they stand, for a key's role and limits."""

import json
import shlex
from dataclasses import dataclass
from typing import Any

from records.models import ApiKey
from records.permissions import KeyRole

PLACEHOLDER = "PASTE_THE_KEY_HERE"
AUTHORITIES: dict[str, str] = {KeyRole.AGENT: "customer", KeyRole.SOURCE: "system", KeyRole.OPERATOR: "staff"}

Call = tuple[str, dict[str, Any] | None]  # without a body it is a GET
NARROW_CALLS: dict[str, list[Call]] = {
    KeyRole.AUDITOR: [("audit?after=0&limit=3", None), ("audit/verify", None)],
    KeyRole.PRIVACY: [("erasures/find", {"term": "someone@example.com"})],
}


@dataclass(frozen=True)
class Snippet:
    name: str
    code: str
    note: str = ""


def snippets_for(key: ApiKey, address: str, secret: str = "") -> list[Snippet]:
    secret, api = secret or PLACEHOLDER, f"{address}/api/v1"
    # A customer for each key: the same words about one customer would be a duplicate, or refused once forgotten.
    scope = {"customer": f"example-{key.id.hex[-6:]}"} | ({"purpose": key.purposes[0]} if key.purposes else {})
    calls = NARROW_CALLS.get(key.role) or _first_calls(key, scope)
    snippets = [Snippet("curl", _shell(api, secret, calls)), Snippet("Python", _python(api, secret, calls))]
    if key.role == KeyRole.AGENT:
        note = (
            "Your application trades the key for a token bound to one customer. "
            f"Point the MCP client at {address}/mcp, with that token as its bearer token."
        )
        snippets.append(Snippet("MCP", _shell(api, secret, [("tokens", scope)]), note))
    return snippets


def _first_calls(key: ApiKey, scope: dict[str, str]) -> list[Call]:
    calls: list[Call] = []
    if authority := AUTHORITIES.get(key.role):
        source = {"system": key.systems[0] if key.systems else "chat", "ref": "message-1"}
        claim = {"category": "observation", "authority": authority, "text": "Asked about delivery on Saturdays"}
        calls.append(("records", scope | claim | {"source": source}))
    if key.role != KeyRole.SOURCE:
        calls.append(("recall", scope | {"query": "delivery"}))
    return calls


def _shell(api: str, secret: str, calls: list[Call]) -> str:
    commands = [
        f"curl {shlex.quote(f'{api}/{route}')} \\\n"
        '  -H "Authorization: Bearer $KEY"'
        + (f' -H "Content-Type: application/json" \\\n  -d {shlex.quote(_laid_out(body, "  "))}' if body else "")
        for route, body in calls
    ]
    return "\n\n".join([f"KEY={secret}", *commands])


def _python(api: str, secret: str, calls: list[Call]) -> str:
    client = f'memory = httpx.Client(\n    base_url="{api}",\n    headers={{"Authorization": "Bearer {secret}"}},\n)'
    sent = (f'post("/{route}", json={_laid_out(body, "")})' if body else f'get("/{route}")' for route, body in calls)
    return "\n\n".join(["import httpx", client, *(f"reply = memory.{each}\nprint(reply.json())" for each in sent)])


def _laid_out(body: dict[str, Any], margin: str) -> str:
    """One name a line. With only strings in it, this is both JSON and Python."""
    lines = [f'{margin}    "{name}": {json.dumps(value, ensure_ascii=False)}' for name, value in body.items()]
    return "{\n" + ",\n".join(lines) + f"\n{margin}}}"
