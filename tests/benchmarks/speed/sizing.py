"""Writes a second when the database is 1 ms away: of one workspace and several, on one web process and several."""

import socket
import statistics
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import psycopg

from tests.benchmarks.speed import load, stores
from tests.benchmarks.speed.timing import heading, ms, row, seconds
from tests.installation import scratch_redis

AGENTS, WORKSPACES, PROCESSES = 8, 4, 2
DELAY_SECONDS = 0.001


def sizing(rounds):
    """A row takes a second for every 50 rounds."""
    with ExitStack() as stack:
        near = stack.enter_context(stores.database_copy("ours"))
        far = stack.enter_context(delayed(near))
        installation = stack.enter_context(stores.installation_copy("ours", **load.UNLIMITED, DATABASE_URL=near))
        installation.env["REDIS_URL"] = stack.enter_context(scratch_redis(installation.folder))
        keys = [installation.key("agent"), *(_new_workspace(installation, f"w{n}") for n in range(1, WORKSPACES))]
        ports = {near: [load.serve_another(installation)]}
        ports[far] = [load.serve_another(installation, DATABASE_URL=far) for _ in range(PROCESSES)]

        heading("Round trip", "Workspaces", "Web processes", "Records a request", "Writes a second", "p50", "Failed")
        cases = [(near, 1, 1, "write"), (far, 1, 1, "batch")]
        cases += [(far, workspaces, count, "write") for workspaces in (1, WORKSPACES) for count in (1, PROCESSES)]
        for url, workspaces, count, kind in cases:
            # Each process gets some of each workspace's requests, as it does behind a load balancer.
            agents = [(ports[url][n * count // AGENTS], keys[n % workspaces]) for n in range(AGENTS)]
            seed, size = f"{url == far} {workspaces} {count} {kind}", load.BATCH if kind == "batch" else 1
            load.send(agents, {kind: 1}, rounds / 250, f"{seed} warming up")
            trip = _round_trip(url)
            calls, taken = load.send(agents, {kind: 1}, rounds / 50, seed)
            rate, usual = size * sum(not call.failed for call in calls) / taken, [call.ms for call in calls]
            row(ms(trip), workspaces, count, size, f"{rate:.0f}", ms(statistics.median(usual)), load.failures(calls))


def _new_workspace(installation, slug):
    """Returns an agent's key."""
    installation.run("init", "--workspace", slug)
    return installation.run("create_key", "--workspace", slug, "--role", "agent", "--name", "agent").stdout.strip()


def _round_trip(url):
    with psycopg.connect(url, autocommit=True) as connection:
        return 1000 * statistics.median(seconds(connection.execute, "SELECT 1") for _ in range(100))


@contextmanager
def delayed(url):
    """The URL of a proxy on loopback, which holds back all that is sent to this database."""
    database = urlsplit(url)

    class Relay(BaseRequestHandler):
        def handle(self):
            with socket.create_connection((database.hostname, database.port or 5432)) as server:
                threading.Thread(target=_pass_on, args=(server, self.request, 0), daemon=True).start()
                _pass_on(self.request, server, DELAY_SECONDS)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        user, at, _ = database.netloc.rpartition("@")
        try:
            yield database._replace(netloc=f"{user}{at}127.0.0.1:{proxy.server_address[1]}").geturl()
        finally:
            proxy.shutdown()


def _pass_on(source, target, delay):
    with suppress(OSError):  # a server that is killed resets its connections
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while sent := source.recv(1 << 20):
            if delay:
                time.sleep(delay)
            target.sendall(sent)
        target.shutdown(socket.SHUT_WR)
