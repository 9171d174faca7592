"""Sweeps 50,000 records: alone, for its speed, or while agents write and recall through a real server.

python -m tests.benchmarks.sweep [--postgres] [--agents N] [--records N]

--postgres makes a scratch database on TEST_DATABASE_URL. Exits 1 if a request fails, or the wrong records go.
"""

import argparse
import os
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import django

from tests.installation import Installation, scratch_database

CUSTOMERS = 1000
DIMENSIONS = 384


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--agents", type=int, default=0)
    parser.add_argument("--records", type=int, default=50_000)
    options = parser.parse_args()
    with ExitStack() as stack:
        settings = {"DATABASE_URL": stack.enter_context(scratch_database())} if options.postgres else {}
        installation = Installation(stack.enter_context(tempfile.TemporaryDirectory()), **settings).init()
        stack.callback(installation.stop)
        os.environ.clear()
        os.environ |= installation.env | {"DJANGO_SETTINGS_MODULE": "memory_admin.settings"}
        django.setup()
        measure(installation, options)


def measure(installation, options):
    from records.models import Record
    from retention.expiry.sweep import sweep

    kept = options.records // 5
    cast = prepare(options.records, kept)
    over = threading.Event()
    if options.agents:
        installation.serve()
    with ThreadPoolExecutor(options.agents or 1) as pool:
        secret = cast.secrets[cast.agent.id]
        agents = [pool.submit(act, installation.url, secret, number, over) for number in range(options.agents)]
        try:
            time.sleep(3 if agents else 0)
            started, processor = time.perf_counter(), time.thread_time()
            run = sweep(cast.workspace)
            ended, processor = time.perf_counter(), time.thread_time() - processor
        finally:
            over.set()
    print(f"Swept {run.deleted:,} records in {ended - started:.2f} s ({processor:.2f} s of this process's own time)")

    calls = [call for agent in agents for call in agent.result()]
    for route in ("write", "recall") if agents else ():
        times = [1000 * (end - start) for name, start, end in calls if name == route and end > started]
        print(f"{route}: {len(times)} meanwhile, median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")
    assert (run.status, run.deleted) == ("completed", options.records)
    assert Record.objects.count() == kept + sum(name == "write" for name, *_ in calls)


def prepare(due, kept):
    from django.db import connection

    from records.models import IndexEntry, Workspace
    from retention.expiry.schedule import set_schedule
    from tests.cast import Cast
    from tests.retention.expiry.shortcuts import add_policy, fill

    cast = Cast(Workspace.objects.get())
    set_schedule("off", actor=cast.system)
    fill(cast.workspace, due, "model", CUSTOMERS)
    fill(cast.workspace, kept, "tool", CUSTOMERS)
    IndexEntry.objects.update(vector=os.urandom(DIMENSIONS))
    add_policy(cast, authority="model", max_age_days=0)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")
    return cast


def act(url, secret, number, over):
    """Writes and recalls in turn, for customers whose records are being swept. Any other reply than success raises."""
    import httpx

    from tests.api.caller import record

    calls = []
    headers = {"Authorization": f"Bearer {secret}"}
    with httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=60, trust_env=False) as client:

        def timed(name, path, body):
            start = time.perf_counter()
            reply = client.post(path, json=body).raise_for_status().json()
            calls.append((name, start, time.perf_counter()))
            return reply

        while not over.wait(0.05):
            customer = f"C-{(number + len(calls) * 7) % CUSTOMERS}"
            written = timed("write", "/records", record(customer))
            found = timed("recall", "/recall", {"customer": customer, "query": written["text"]})
            assert found["records"][0]["id"] == written["id"]
    return calls


if __name__ == "__main__":
    main()
