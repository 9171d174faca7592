"""How long a bulk correction takes, and the longest that a write waits meanwhile. DATABASE_URL moves it to PostgreSQL.

python -m tests.benchmarks.bulk [--records 10000] [--customers 2000]
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from unittest.mock import patch

from tests.benchmarks.scratch import scratch_cast


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--customers", type=int, default=2000)
    options = parser.parse_args()
    with scratch_cast() as cast, patch("records.jobs._send"):
        from django.db import connection

        from records.db.batches import chunks
        from records.writing.write import write_records
        from retention.bulk.job import start_fix
        from tests.cast import draft
        from tests.retention.bulk.fixing import finished, previewed

        for numbers in chunks(range(options.records), 500):
            drafts = [draft(f"C-{n % options.customers}", text=f"Order {n} goes to Elder Street") for n in numbers]
            write_records(drafts, actor=cast.agent)
        assert cast.operator
        is_over = Event()

        def keep_writing():
            waits = []
            while not is_over.wait(0.1):
                began = time.perf_counter()
                cast.write(f"W-{len(waits)}")
                waits.append(time.perf_counter() - began)
            connection.close()
            return sorted(waits)

        began = time.perf_counter()
        preview = previewed(cast)
        print(f"{time.perf_counter() - began:.1f} s for the preview of {len(preview.seen):,} records")
        with ThreadPoolExecutor(1) as thread:
            writing, began = thread.submit(keep_writing), time.perf_counter()
            try:
                job = start_fix(preview, preview.digest, actor=cast.operator)
                while not job.finished_at:
                    finished(job)
            finally:
                took = time.perf_counter() - began
                is_over.set()
        waits = writing.result()
        print(f"{took:.1f} s to correct {job.changed:,} on {connection.vendor}")
        print(f"{len(waits):,} writes meanwhile: median {waits[len(waits) // 2]:.2f} s, longest {waits[-1]:.2f} s")
        print(f"The longest is {waits[-1] / took:.1%} of the job's time")


if __name__ == "__main__":
    main()
