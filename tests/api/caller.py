"""Calling the REST API as one credential, in this process or on a real server.

agent = Caller.of(cast, cast.agent)  # or the `api` fixture: api.agent, api.operator, api.key("agent", purposes=[...])
agent = Caller(installation.key("agent"), installation.url)
note = agent.write("C-1", text="Has a side gate")
assert agent.post(f"/records/{note['id']}/approve", status=403)["code"] == "forbidden"
"""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from threading import Barrier

from django.db import connection
from django.test import Client

from tests.cast import Cast, marker
from tests.installation import HTTP


def record(customer="C-1", **parts):
    """A request body: a tool's observation from a source of its own, unless the parts say otherwise."""
    body = {"category": "observation", "authority": "tool", "source": {"system": "chat", "ref": marker()}}
    if "value" not in parts:
        body["text"] = f"Noted {marker()}"
    return {"customer": customer} | body | parts


def ids(records):
    return {each["id"] for each in records}


def at_once(*calls):
    """Starts the calls together, each on a thread and a connection of its own, and returns their results."""
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


@dataclass
class Caller:
    secret: str
    url: str = ""  # of a real server; without one, Django answers in this process

    @classmethod
    def of(cls, cast, actor):
        return cls(cast.secrets[actor.id])

    def send(self, method, path, body=None, headers=None):
        """The response. A body of bytes goes as it is; times and UUIDs in any other become text."""
        raw = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body, default=str).encode()
        headers = {"Authorization": f"Bearer {self.secret}", "Content-Type": "application/json"} | (headers or {})
        path = f"/api/v1{path}"
        if self.url:
            return HTTP.request(method, self.url + path, content=raw, headers=headers)
        client = Client(raise_request_exception=False)
        client.handler = self._handler
        return client.generic(method, path, raw, headers.pop("Content-Type"), headers=headers)

    @cached_property
    def _handler(self):
        """Shared by its calls, since each new one sets up the middleware."""
        return Client().handler

    def expect(self, status, method, path, body=None, headers=None):
        response = self.send(method, path, body, headers)
        assert response.status_code == status, f"{method} {path}: {response.status_code} {response.content[:600]}"
        return json.loads(response.content) if response.content else None

    def get(self, path, status=200):
        return self.expect(status, "GET", path)

    def post(self, path, body=None, status=200, *, idempotency_key=None):
        return self.expect(status, "POST", path, body, idempotency_key and {"Idempotency-Key": idempotency_key})

    def put(self, path, body=None, status=200):
        return self.expect(status, "PUT", path, body)

    def delete(self, path, status=204):
        return self.expect(status, "DELETE", path)

    def write(self, customer="C-1", status=201, **parts):
        return self.post("/records", record(customer, **parts), status)

    def recall(self, customer="C-1", **options):
        return self.post("/recall", {"customer": customer, "limit": 200} | options)["records"]

    def token(self, customer="C-1", **limits):
        """A caller with a new token from this key."""
        return Caller(self.post("/tokens", {"customer": customer} | limits, 201)["token"], self.url)


@dataclass
class Callers:
    """A caller for each member of a cast."""

    cast: Cast

    def key(self, role, **limits):
        return Caller.of(self.cast, self.cast.key(role, **limits))

    @cached_property
    def agent(self):
        return Caller.of(self.cast, self.cast.agent)

    @cached_property
    def reader(self):
        return Caller.of(self.cast, self.cast.reader)

    @cached_property
    def source(self):
        return Caller.of(self.cast, self.cast.source)

    @cached_property
    def operator(self):
        return Caller.of(self.cast, self.cast.operator)

    @cached_property
    def reviewer(self):
        return Caller.of(self.cast, self.cast.reviewer)
