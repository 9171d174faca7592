"""The real client, answered by Django in this thread, so that a test can move the clock and read the database."""

import httpx
from django import test

from memory_admin_client import Client


def client_of(caller):
    return Client(
        "http://testserver", caller.secret, retries=0, http=httpx.Client(transport=httpx.MockTransport(_answer))
    )


def _answer(request):
    headers = {name: part for name, part in request.headers.items() if not name.startswith("content-")}
    path = request.url.raw_path.decode()
    response = test.Client().generic(request.method, path, request.content, "application/json", headers=headers)
    return httpx.Response(response.status_code, headers=dict(response.headers), content=response.content)
