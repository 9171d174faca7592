"""Drives the product in this process through what its docs offer, so that the same code works on any release."""

import io
import json
from dataclasses import dataclass
from uuid import uuid4

from celery import current_app
from django.core.management import call_command
from django.test import Client


def command(*arguments):
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed, stderr=printed)
    return printed.getvalue().strip()


def new_key(role, workspace="northwind"):
    return Key(command("create_key", "--workspace", workspace, "--role", role, "--name", f"{role} {uuid4().hex[:4]}"))


def run_jobs():
    """Each job that finds its own work, as a worker runs them when it starts."""
    from records.jobs import RESUMERS

    current_app.loader.import_default_modules()
    for name in RESUMERS:
        current_app.tasks[name]()


@dataclass
class Key:
    secret: str

    def __call__(self, route, body=None, status=None, headers=None):
        """The reply to a route such as `POST /recall`. It must succeed, or have that status."""
        method, path = route.split()
        headers = {"Authorization": f"Bearer {self.secret}", "Host": "localhost"} | (headers or {})
        sent = "" if body is None else json.dumps(body)
        reply = Client().generic(method, f"/api/v1{path}", sent, "application/json", headers=headers)
        assert reply.status_code == status if status else reply.status_code < 300, f"{route}: {reply.content}"
        return reply.json() if reply.content else None

    def write(self, customer, text, ref=None, status=None, **parts):
        body = {"customer": customer, "text": text, "category": "observation", "authority": "tool"}
        return self("POST /records", body | {"source": {"system": "chat", "ref": ref or uuid4().hex}} | parts, status)

    def recall(self, customer, **options):
        return self("POST /recall", {"customer": customer} | options)["records"]

    def approve_erasure(self, customer):
        request = self("POST /erasures", {"customer": customer, "regime": "gdpr", "identity_verified": True})["id"]
        self(f"POST /erasures/{request}/approve", {"digest": self(f"GET /erasures/{request}/preview")["digest"]})
        return request
