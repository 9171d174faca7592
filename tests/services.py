"""A PostgreSQL and a Redis in a scratch folder, which can be killed and started again on the same port."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import redis

from tests.installation import free_port, wait_for

# PostgreSQL refuses to run as root.
AS_OWNER = {"user": "nobody"} if os.getuid() == 0 else {}


class Service:
    def __init__(self, folder):
        self.folder, self.port, self.process = folder, free_port(), None

    def run(self, command, **options):
        with (self.folder / f"{command[0]}.log").open("ab") as log:
            self.process = subprocess.Popen(
                list(map(str, command)), cwd=self.folder, stdout=log, stderr=log, start_new_session=True, **options
            )
        wait_for(lambda: self.process.poll() is not None or self.answers(), command[0])
        assert self.process.poll() is None, Path(log.name).read_text()


class Postgres(Service):
    def __init__(self, folder):
        super().__init__(folder)
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self.data = folder / "postgres"
        self.data.mkdir()
        if AS_OWNER:
            shutil.chown(self.data, **AS_OWNER)
        options = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(["initdb", "-D", self.data, *options], cwd=folder, check=True, capture_output=True, **AS_OWNER)

    def start(self):
        self.run(["postgres", "-D", self.data, "-h", "127.0.0.1", "-p", self.port, "-k", ""], **AS_OWNER)

    def kill(self):
        """SIGQUIT, which unlike SIGKILL reaches its children too. All exit at once, and the next start recovers."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url, connect_timeout=5):
            return True
        return False


class Redis(Service):
    """It saves nothing, so a kill loses every queued job."""

    def __init__(self, folder):
        super().__init__(folder)
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        self.run(["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""])

    def kill(self):
        self.process.kill()
        self.process.wait()

    def answers(self):
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return client.ping()
        return False


@contextmanager
def own_services():
    """Not in pytest's folders, which PostgreSQL's user may not enter."""
    with tempfile.TemporaryDirectory(prefix="memory-admin-services-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        services = Postgres(folder), Redis(folder)
        try:
            for service in services:
                service.start()
            yield services
        finally:
            for service in services:
                if service.process:
                    service.kill()
