"""What the pages about runs cost at 100,000 runs and at 1,000,000, on PostgreSQL.

DATABASE_URL=postgres://... python -m tests.benchmarks.runs

The runs are spread over 90 days and 20,000 customers. Each made one recall, which got one shared record. Each page is
timed in turn with the account's page, which reads no runs, so that a machine whose speed drifts does not decide the
result. It fails if a page's time beside that one more than doubles.
"""

import sys
import time
from statistics import median

from tests.benchmarks.scratch import scratch_cast

SIZES, CUSTOMERS, ROUNDS, LIMIT = (100_000, 1_000_000), 20_000, 15, 2
YARDSTICK = "/settings/account/"

FILL = """
WITH customers AS (SELECT id, row_number() OVER () - 1 AS number FROM records_customer),
runs AS (
    INSERT INTO records_run (id, workspace_id, customer_id, name, started_at, baseline, chosen, outcome)
    SELECT gen_random_uuid(), %(workspace)s, customers.id, 'chat-' || n, now() - random() * interval '90 days',
        random() < 0.1, random() < 0.02,
        CASE WHEN random() < 0.1 THEN '' WHEN random() < 0.2 THEN 'failure' ELSE 'success' END
    FROM generate_series(%(first)s, %(last)s) n JOIN customers ON number = n %% %(customers)s
    RETURNING id, started_at
),
steps AS (
    INSERT INTO records_runstep (run_id, at, way, actor_kind, actor_id, purpose_digest, record_ids, outcomes)
    SELECT runs.id, started_at, way, actor_kind, actor_id, purpose_digest, %(hex)s, outcomes
    FROM runs, (SELECT * FROM records_runstep ORDER BY id LIMIT 1) model
)
INSERT INTO records_runlink (run_id, record_id, kind, at) SELECT id, %(record)s, %(got)s, started_at FROM runs
"""


def timed(client, url):
    began = time.perf_counter()
    assert client.get(url).status_code == 200, url
    return 1000 * (time.perf_counter() - began)


def measured(client, url):
    """The median in milliseconds, and the median multiple of the yardstick."""
    timed(client, url)
    pairs = [(timed(client, url), timed(client, YARDSTICK)) for _ in range(ROUNDS)]
    return median(page for page, _ in pairs), median(page / yardstick for page, yardstick in pairs)


def main():
    with scratch_cast() as cast:
        from django.db import connection
        from django.test.utils import setup_test_environment

        from records.models import Customer, RunLink
        from records.runs.tallies import recount
        from tests.dashboard.runs import converse, many_runs
        from tests.scene import Scene

        if connection.vendor != "postgresql":
            sys.exit(__doc__)
        setup_test_environment()
        scene = Scene(cast.workspace)
        shared = scene.write(None, category="fact", authority="system")
        own = [scene.write("C-0") for _ in range(9)]
        for _ in range(5):
            run = converse(scene, "C-0", "the-run", "failure", wrong=own[-1:], writes="Asked about a lamp")
        Customer.objects.bulk_create(
            Customer(workspace=scene.workspace, external_id=f"C-{number}") for number in range(1, CUSTOMERS)
        )
        many_runs(scene, success=60)  # a full page at both sizes
        pages = {
            "The list": "/runs/",
            "Its failed baseline runs": "/runs/?outcome=failure&arm=baseline",
            "One customer's runs": "/runs/?customer=C-many",
            "The runs that got a record": f"/runs/?record={shared.id}",
            "A run's page": f"/runs/{run.id}/",
            "That record's page": f"/records/{shared.id}/",
            "Effect": "/runs/effect/",
        }
        given = {"workspace": scene.workspace.id, "customers": CUSTOMERS, "got": RunLink.Kind.GOT.value}
        given |= {"record": shared.id, "hex": shared.id.hex}
        client, results = scene.client(), []
        for filled, size in zip((0, *SIZES), SIZES, strict=False):
            with connection.cursor() as cursor:
                cursor.execute(FILL, given | {"first": filled + 1, "last": size})
                recount(scene.workspace)
                cursor.execute("VACUUM ANALYZE")
            results.append({name: measured(client, url) for name, url in pages.items()})
    small, large = results
    ratios = {name: large[name][1] / small[name][1] for name in pages}
    for name, ratio in ratios.items():
        print(f"{name}: {small[name][0]:.0f} ms, then {large[name][0]:.0f} ms; {ratio:.2f} times")
    sys.exit(max(ratios.values()) > LIMIT)


if __name__ == "__main__":
    main()
