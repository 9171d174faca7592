"""What merging a guest of 50 records into a customer of 1,000 costs, beside writing those 50 as a batch.

python -m tests.benchmarks.merging

Ten of the guest's records have a key, and half of those meet a value of the account's. It fails past twice the cost.
"""

import sys
import time
from statistics import median

from tests.benchmarks.scratch import scratch_cast

GUEST, ACCOUNT, KEYED, ROUNDS, LIMIT = 50, 1000, 10, 15, 2


def timed(action, *arguments, **options):
    began = time.perf_counter()
    action(*arguments, **options)
    return 1000 * (time.perf_counter() - began)


def main():
    with scratch_cast() as cast:
        from records.writing.write import write_records
        from retention.merging.merge import merge_customers
        from tests.cast import draft, marker

        def drafts(customer, count, first_key):
            keys = [f"field_{number}" for number in range(first_key, first_key + KEYED)]
            text = "Asked about the delivery of order {} and wants it left with a neighbour"
            return [draft(customer, key=key, text=text.format(marker())) for key in keys + [""] * (count - KEYED)]

        writes, merges = [], []
        for number in range(ROUNDS):
            account, guest = f"account-{number}", f"guest-{number}"
            write_records(drafts(account, ACCOUNT, 0), actor=cast.agent)
            writes.append(timed(write_records, drafts(guest, GUEST, KEYED // 2), actor=cast.agent))
            merges.append(timed(merge_customers, guest, account, actor=cast.agent))
            assert len(cast.recallable(account)) == ACCOUNT + GUEST - KEYED // 2
    write, merge = median(writes), median(merges)
    print(f"the batch: {write:.1f} ms, the merge: {merge:.1f} ms, {merge / write:.2f} times")
    sys.exit(merge > LIMIT * write)


if __name__ == "__main__":
    main()
