"""Loopback servers for connectors to call."""

import base64
import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import standardwebhooks
from psycopg.conninfo import conninfo_to_dict

from tests.installation import free_port, wait_for

SECRET = "whsec_" + base64.b64encode(b"a key that is only for tests....").decode()


@contextmanager
def serving(handler):
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def pgbouncer(url, folder, user):
    """The URL of a transaction pooler in front of that database, which hands out two sessions in turn."""
    port, server = free_port(), conninfo_to_dict(url) | {"user": user}
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\npooled = {' '.join(f'{name}={value}' for name, value in server.items())}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
    )
    program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
    as_user = ["-u", "nobody"] if os.getuid() == 0 else []  # it refuses to run as root

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, "-q", *as_user, folder / "pgbouncer.ini"]) as pooler:
        try:
            wait_for(listens, "PgBouncer", 20)
            yield f"postgresql://{user}@127.0.0.1:{port}/pooled"
        finally:
            pooler.kill()


class Handler(BaseHTTPRequestHandler):
    def body(self):
        return self.rfile.read(int(self.headers.get("content-length", 0)))

    def reply(self, status, document=None):
        self.send_response(status)
        self.send_header("location", f"{self.server.url}/elsewhere")
        self.end_headers()
        if document is not None:
            self.wfile.write(json.dumps(document).encode())

    def log_message(self, *_):
        pass


class Receiver(Handler):
    """An application that verifies each message with the reference library."""

    def do_POST(self):
        try:
            message = standardwebhooks.Webhook(SECRET).verify(self.body(), dict(self.headers))
        except standardwebhooks.WebhookVerificationError:
            return self.reply(401)
        self.server.messages.append({"id": self.headers["webhook-id"], **message})
        if message["type"] == "customer.count":
            return self.reply(200, {"count": self.server.count})
        if message["type"] == "customer.erase" and self.server.status == 204:
            self.server.count = 0
        return self.reply(self.server.status)


class QdrantRoutes(Handler):
    """Qdrant's REST routes in front of its client's local mode, `server.store`. It is not a Qdrant server."""

    def do_GET(self):
        self._answer(lambda store, collection: {"exists": store.collection_exists(collection)})

    def do_POST(self):
        from qdrant_client import models

        asked = json.loads(self.body())
        matching = models.Filter(**asked.get("filter", {}))

        def scroll(store, collection):
            page, after = store.scroll(collection, matching, asked["limit"], offset=asked.get("offset"))
            return {"points": [point.model_dump() for point in page], "next_page_offset": after}

        routes = {
            "count": lambda store, collection: store.count(collection, matching).model_dump(),
            "delete": lambda store, collection: store.delete(collection, matching).model_dump(),
            "scroll": scroll,
        }
        self._answer(routes[self.path.split("?")[0].split("/")[-1]])

    def _answer(self, route):
        if self.headers.get("api-key") != "open":
            return self.reply(403, {"status": {"error": "Invalid API key"}})
        return self.reply(200, {"status": "ok", "result": route(self.server.store, self.path.split("/")[2])})
