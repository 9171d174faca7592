"""How long an erasure's approval and its final check hold the workspace's lock, beside a search of everything.

python -m tests.benchmarks.erasure [--records 100000] [--customers 20000]
"""

import argparse
import time
from contextlib import contextmanager
from copy import copy
from unittest.mock import patch
from uuid import uuid4

from tests.benchmarks.scratch import scratch_cast


def fill(cast, records, customers):
    """Copies of one record, without index entries or audit events."""
    from django.db import connection

    from records.db.batches import chunks
    from records.db.sql import insert
    from records.models import Customer

    owners = [
        Customer(workspace=cast.workspace, external_id=f"K{n}", emails=[f"k{n}@mail.example"], phones=[f"+9929{n:08}"])
        for n in range(customers)
    ]
    Customer.objects.bulk_create(owners, batch_size=500)
    model = cast.write("C-2")
    for numbers in chunks(range(records), 500):
        copies = [copy(model) for _ in numbers]
        for number, each in zip(numbers, copies, strict=True):
            each.id, each.customer_id = uuid4(), owners[number % customers].id
            each.text = f"Asked about the delivery of order {number} on Saturdays"
        insert(copies)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--customers", type=int, default=20_000)
    options = parser.parse_args()
    with scratch_cast() as cast:
        from records.change import change
        from records.ledger import files
        from retention.erasure import approval, job
        from retention.erasure.preview import preview_erasure
        from tests.erasing import EMAIL, describe, run, verified

        @contextmanager
        def timed_change(actor):
            with change(actor) as tx:
                started = time.perf_counter()
                yield tx
            actions = ", ".join(dict.fromkeys(each.action for each in tx.events))
            print(f"{time.perf_counter() - started:.3f} s under the lock: {actions or 'no event'}")

        files.create()
        fill(cast, options.records, options.customers)
        describe(cast)
        cast.write("C-2", text=f"Ask {EMAIL}")
        request = verified(cast)
        for _ in range(2):  # the first warms up
            started = time.perf_counter()
            digest = preview_erasure(request.id, actor=cast.operator).digest
        print(f"{time.perf_counter() - started:.3f} s for the preview, which searches everything and takes no lock")
        with patch.object(approval, "change", timed_change), patch.object(job, "change", timed_change):
            run(approval.approve_erasure(request.id, digest, actor=cast.operator))


if __name__ == "__main__":
    main()
