"""A mixed load through real servers, beside the first release, and the memory that each process then holds."""

import json
import os
import re
import threading
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

from tests.benchmarks.speed import corpus, first_release, load, stores
from tests.benchmarks.speed.timing import heading, ms, row, verdict
from tests.installation import scratch_redis

AGENTS, TURNS = 8, 4
MIX = {"recall": 70, "profile": 10, "write": 20}
LEAST_RATE_RATIO, MOST_P99_RATIO, MOST_MEGABYTES = 2, 0.5, 300


class Embeddings(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        data = [{"index": index, "embedding": corpus.embed(text).tolist()} for index, text in enumerate(texts)]
        body = json.dumps({"data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def handle(self):
        with suppress(ConnectionResetError):  # by a server that is killed
            super().handle()

    def log_message(self, *_):
        pass


@contextmanager
def common_settings():
    with ThreadingHTTPServer(("127.0.0.1", 0), Embeddings) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield load.UNLIMITED | {
                "MEMORY_ADMIN_EMBEDDINGS": f"http://127.0.0.1:{server.server_port}/v1",
                "MEMORY_ADMIN_EMBEDDINGS_MODEL": corpus.MODEL,
            }
        finally:
            server.shutdown()


class Contender:
    def __init__(self, installation, ports):
        self.installation, secret = installation, installation.key("agent")
        self.agents = [(ports[n % len(ports)], secret) for n in range(AGENTS)]
        self.calls, self.seconds, self.cpu_seconds = [], 0, 0

    def take_a_turn(self, seconds, seed):
        used = sum(map(_cpu_seconds, self.installation.processes))
        calls, taken = load.send(self.agents, MIX, seconds, seed)
        self.calls += calls
        self.seconds += taken
        self.cpu_seconds += sum(map(_cpu_seconds, self.installation.processes)) - used

    def load_the_rest(self):
        """A process loads MCP and the pages' templates on first use, and its memory should count them."""
        with self.installation.client(self.agents[0][1]) as client:
            token = client.post("/tokens", json={"customer": corpus.SMALL[0]}).json()["token"]
            headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
            tools = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
            client.post(f"{self.installation.url}/mcp", json=tools, headers=headers).raise_for_status()
            client.get(self.installation.url, follow_redirects=True).raise_for_status()

    @property
    def rate(self):
        return len(self.calls) / self.seconds

    @property
    def megabytes(self):
        return max(map(_peak_megabytes, self.installation.processes))

    def percentile(self, percent, kinds=MIX):
        return np.percentile([call.ms for call in self.calls if call.kind in kinds], percent)


def http(rounds):
    """A turn lasts a second for every 100 rounds."""
    by_kind = [f"p99 of {each}" for each in MIX]
    heading("Installation", "Requests a second", "p50", "p99", "Failed", *by_kind, "CPU a request", "Memory")
    with common_settings() as settings:
        with (
            stores.installation_copy("sqlite", **settings, DATABASE_URL="") as ours,
            first_release.installation_copy("sqlite", **settings) as first,
        ):
            both = [Contender(each, [load.serve_another(each)]) for each in (ours, first)]
            rate, p99, megabytes = _compare("SQLite, one process", both, rounds / 100)
        with ExitStack() as stack:
            url = stack.enter_context(stores.database_copy("ours"))
            ours = stack.enter_context(stores.installation_copy("ours", **settings, DATABASE_URL=url))
            first = stack.enter_context(first_release.installation_copy("ours", **settings))
            both = [Contender(each, _with_workers(each, stack)) for each in (ours, first)]
            shared_rate, _, _ = _compare("PostgreSQL and Redis, two web processes and two workers", both, rounds / 100)
    heading("Work", "Result", "Target")
    for name, ratio in (("SQLite", rate), ("PostgreSQL", shared_rate)):
        result = f"{ratio:.2f}" + " (missed)" * (ratio < LEAST_RATE_RATIO)
        row(f"Requests a second on {name}", result, f"at least {LEAST_RATE_RATIO} x the first release")
    row("p99 on SQLite", verdict(p99, MOST_P99_RATIO), f"{MOST_P99_RATIO} x the first release")
    row(
        "One server process", f"{megabytes:.0f} MB" + " (missed)" * (megabytes > MOST_MEGABYTES), f"{MOST_MEGABYTES} MB"
    )


def _with_workers(installation, stack):
    installation.env["REDIS_URL"] = stack.enter_context(scratch_redis(installation.folder))
    stack.callback(installation.stop)  # before their Redis goes
    for _ in range(2):
        installation.start("worker")
    return [load.serve_another(installation) for _ in range(2)]


def _compare(name, both, seconds):
    """They take turns on the same requests, so that a change in the machine's speed meets both."""
    for each in both:
        load.send(each.agents, MIX, 2 * seconds, "warming up")
    for turn in range(TURNS):
        for each in both[:: -1 if turn % 2 else 1]:
            each.take_a_turn(seconds, turn)
    for each, version in zip(both, ("this version", "the first release"), strict=True):
        each.load_the_rest()
        times = ms(each.percentile(50)), ms(each.percentile(99))
        by_kind = [ms(each.percentile(99, [kind])) for kind in MIX]
        failed, memory = load.failures(each.calls), f"{each.megabytes:.0f} MB"
        cpu = ms(1000 * each.cpu_seconds / len(each.calls))
        row(f"{name}: {version}", f"{each.rate:.0f}", *times, failed, *by_kind, cpu, memory)
    ours, first = both
    return ours.rate / first.rate, ours.percentile(99) / first.percentile(99), ours.megabytes


def _cpu_seconds(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _peak_megabytes(process):
    """The most resident memory that it ever had. Linux only."""
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 / 1e6
