"""A real installation in a scratch folder, with real processes."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg

from tests.forked import Forked

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, str(ROOT / "manage.py")]
ADMIN_EMAIL, ADMIN_PASSWORD = "admin@northwind.example", "a long enough passphrase"
# Shared, since making a client costs more than asking.
HTTP = httpx.Client(trust_env=False, timeout=60, limits=httpx.Limits(max_keepalive_connections=0))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, what="the condition", seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.05)
    return result


@contextmanager
def scratch_database(copy_of=None):
    """The URL of a new database on the tests' PostgreSQL: empty, or a copy of the one at that URL."""
    server, name = os.environ["TEST_DATABASE_URL"], f"scratch_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        template = urlsplit(copy_of).path[1:] if copy_of else "template1"
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@contextmanager
def scratch_redis(folder):
    """The URL of a Redis server of the test's own, which it may flush."""
    port = free_port()
    options = ["--port", str(port), "--bind", "127.0.0.1", "--save", "", "--dir", str(folder)]
    with subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: _accepts(port), "Redis")
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.kill()


def _accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Installation:
    """The workspace `northwind`. Every process appends to `log`."""

    command = COMMAND
    forks = False  # the suite turns this on; a benchmark measures processes as users start them

    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.home, self.log = self.folder / "home", self.folder / "processes.log"
        own = ("MEMORY_ADMIN_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.env = inherited | {"MEMORY_ADMIN_HOME": str(self.home), "MEMORY_ADMIN_ADMIN_PASSWORD": ADMIN_PASSWORD}
        self.env |= settings
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.processes = []

    def init(self):
        self.run("init", "--workspace", "northwind", "--admin", ADMIN_EMAIL)
        return self

    def run(self, *arguments, check=True, **settings):
        with tempfile.NamedTemporaryFile("r") as stdout, tempfile.NamedTemporaryFile("r") as stderr:
            process = self._launch(arguments, settings, Path(stdout.name), Path(stderr.name))
            try:
                done = subprocess.CompletedProcess(process.args, process.wait(240), stdout.read(), stderr.read())
            finally:
                self.kill(process)
        assert not check or done.returncode == 0, done.stderr
        return done

    def python(self, code):
        """Runs code with the installation's settings, and returns what it prints."""
        return self.run("shell", "--no-imports", "--command", code).stdout.strip()

    def key(self, role, *options):
        return self.run(
            "create_key", "--workspace", "northwind", "--role", role, "--name", role, *options
        ).stdout.strip()

    def client(self, secret):
        headers = {"Authorization": f"Bearer {secret}"}
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=60, trust_env=False)

    def start(self, *arguments, **settings):
        self.log.touch()
        process = self._launch(arguments, settings, self.log, self.log)
        self.processes.append(process)
        return process

    def _launch(self, arguments, settings, stdout, stderr):
        arguments, env = list(map(str, arguments)), self.env | settings
        if self.forks:
            return Forked(COMMAND[1], arguments, env, self.folder, stdout, stderr)
        with stdout.open("ab") as out, stderr.open("ab") as err:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
            return subprocess.Popen(
                [*self.command, *arguments], env=env, cwd=self.folder, start_new_session=True, **streams
            )

    def serve(self, **settings):
        process = self.start("serve", "--port", self.port, **settings)
        wait_for(lambda: process.poll() is not None or self.is_up(), "the server")
        assert process.poll() is None, self.log.read_text()
        return process

    def is_up(self):
        try:
            return HTTP.get(f"{self.url}/healthz").is_success
        except httpx.TransportError:
            return False

    def kill(self, process):
        """Ends one of its processes without warning."""
        if process.poll() is None:
            with suppress(ProcessLookupError):  # a fork that has only just begun leads no group yet
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
        process.wait()

    def stop(self):
        while self.processes:
            self.kill(self.processes.pop())

    def logged(self):
        """Fails on a line that is not JSON, but for the farewell that Celery prints on standard output."""
        lines = self.log.read_text().replace("\nworker: Warm shutdown (MainProcess)\n", "").split("\n")
        return [json.loads(line) for line in lines[:-1]]

    def errors_logged(self):
        return [line for line in self.logged() if line["level"] in ("error", "critical")]

    def files_holding(self, text):
        """The names of the files, its log and ledger included, whose raw bytes hold the text."""
        return [path.name for path in self.folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
