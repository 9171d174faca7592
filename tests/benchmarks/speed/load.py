"""Agents that call real servers on loopback, each sending its next request as soon as the last is answered."""

import json
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple

from tests.benchmarks.speed import corpus
from tests.installation import free_port

UNLIMITED = {"MEMORY_ADMIN_MAX_REQUESTS_PER_MINUTE": "1000000"}
BATCH = 100
_CUSTOMERS = list(corpus.SIZES)


class Call(NamedTuple):
    kind: str
    ms: float
    failed: bool


def serve_another(installation, **settings):
    """Returns the new web process's port."""
    installation.port = free_port()
    installation.url = f"http://127.0.0.1:{installation.port}"
    installation.serve(**settings)
    return installation.port


def send(agents, mix, seconds, seed):
    """Each agent is a port and a key. Returns the calls, and how long it took until the last was answered."""
    started = time.perf_counter()
    with ThreadPoolExecutor(len(agents)) as pool:
        acting = [pool.submit(_act, *each, mix, f"{seed} {n}", started + seconds) for n, each in enumerate(agents)]
    return [call for agent in acting for call in agent.result()], time.perf_counter() - started


def failures(calls):
    return f"{sum(call.failed for call in calls)} of {len(calls):,}"


def _act(port, secret, mix, seed, ends):
    chance, calls = random.Random(seed), []
    headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        while (start := time.perf_counter()) < ends:
            (kind,) = chance.choices(list(mix), list(mix.values()))
            path, body = _request(kind, chance)
            headers["Idempotency-Key"] = uuid.uuid4().hex  # the client sends one with every POST
            connection.request("POST", f"/api/v1/{path}", json.dumps(body).encode(), headers)
            reply = connection.getresponse()
            reply.read()
            calls.append(Call(kind, 1000 * (time.perf_counter() - start), reply.status >= 300))
    return calls


def _request(kind, chance):
    if kind == "batch":
        return "records/batch", {"records": [_request("write", chance)[1] for _ in range(BATCH)]}
    body = {"customer": chance.choice(_CUSTOMERS)}
    if kind == "write":
        body |= {"text": corpus.sentence(chance), "source": {"system": "chat", "ref": uuid.uuid4().hex}}
        return "records", body | {"category": "observation", "authority": "tool"}
    return kind, body | ({"query": corpus.question(chance)} if kind == "recall" else {})
