"""A mixed load through real servers on loopback, and the memory that each process then holds."""

import json
import random
import re
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

from tests.benchmarks.speed import corpus, stores
from tests.benchmarks.speed.timing import heading, ms, row
from tests.installation import free_port, scratch_redis

AGENTS, WARM_UP_SECONDS, SECONDS = 8, 5, 20
MIX = {"recall": 70, "profile": 10, "write": 20}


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

    def log_message(self, *_):
        pass


@contextmanager
def common_settings():
    with ThreadingHTTPServer(("127.0.0.1", 0), Embeddings) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield {
                "MEMORY_ADMIN_EMBEDDINGS": f"http://127.0.0.1:{server.server_port}/v1",
                "MEMORY_ADMIN_EMBEDDINGS_MODEL": corpus.MODEL,
                "MEMORY_ADMIN_MAX_REQUESTS_PER_MINUTE": "1000000",
            }
        finally:
            server.shutdown()


def http(_):
    heading("Installation", "Requests a second", "p50", "p99", "Failed", *(f"p99 of {each}" for each in MIX), "Memory")
    with common_settings() as settings:
        with stores.installation_copy("sqlite", **settings, DATABASE_URL="") as installation:
            installation.serve()
            _measure("SQLite, one process", installation, [installation.port])
        with ExitStack() as stack:
            settings["DATABASE_URL"] = stack.enter_context(stores.database_copy("ours"))
            installation = stack.enter_context(stores.installation_copy("ours", **settings))
            installation.env["REDIS_URL"] = stack.enter_context(scratch_redis(installation.folder))
            ports = []
            for _ in range(2):
                installation.start("worker")
                installation.port = free_port()
                installation.url = f"http://127.0.0.1:{installation.port}"
                installation.serve()
                ports.append(installation.port)
            _measure("PostgreSQL and Redis, two web processes and two workers", installation, ports)


def _measure(name, installation, ports):
    secret = installation.key("agent")
    begins = time.perf_counter() + WARM_UP_SECONDS
    with ThreadPoolExecutor(AGENTS) as pool:
        agents = [pool.submit(_act, ports[n % len(ports)], secret, n, begins + SECONDS) for n in range(AGENTS)]
    calls = [call for agent in agents for call in agent.result()]
    timed = [(kind, 1000 * (end - start)) for kind, start, end, _ in calls if begins <= end < begins + SECONDS]
    overall = np.percentile([taken for _, taken in timed], [50, 99])
    by_kind = [np.percentile([taken for kind, taken in timed if kind == each], 99) for each in MIX]
    failed = f"{sum(status >= 300 for *_, status in calls)} of {len(calls):,}"
    memory = f"{max(map(_peak_megabytes, installation.processes)):.0f} MB"
    row(name, f"{len(timed) / SECONDS:.0f}", *map(ms, overall), failed, *map(ms, by_kind), memory)


def _act(port, secret, seed, ends):
    """One agent, who sends the next request as soon as the last is answered."""
    chance, calls = random.Random(seed), []
    headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        while (start := time.perf_counter()) < ends:
            (kind,) = chance.choices(list(MIX), list(MIX.values()))
            path, body = _request(kind, chance)
            connection.request("POST", f"/api/v1/{path}", json.dumps(body).encode(), headers)
            reply = connection.getresponse()
            reply.read()
            calls.append((kind, start, time.perf_counter(), reply.status))
    return calls


def _request(kind, chance):
    body = {"customer": chance.choice(list(corpus.SIZES))}
    if kind == "write":
        body |= {"text": corpus.sentence(chance), "source": {"system": "chat", "ref": uuid.uuid4().hex}}
        return "records", body | {"category": "observation", "authority": "tool"}
    return kind, body | ({"query": corpus.question(chance)} if kind == "recall" else {})


def _peak_megabytes(process):
    """The most resident memory that it ever had. Linux only."""
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 / 1e6
