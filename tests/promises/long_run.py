"""The long run, which the suite does not collect: `make promises STEPS=100000 SEED=0`."""

import os
import time
from itertools import count

import pytest
from hypothesis import Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.promises.merges import PromisesThroughMerges
from tests.promises.restores import PromisesThroughRestores as Machine
from tests.promises.restores import ledger_in_memory, uncompacted  # noqa: F401

STEPS, FIRST_SEED = int(os.environ.get("STEPS") or 100_000), int(os.environ.get("SEED") or 0)
# Shrinking a history of 100 steps takes twenty minutes.
ROUND = settings(max_examples=12, stateful_step_count=100, derandomize=False, phases=[Phase.generate])


@pytest.mark.timeout(0)
@pytest.mark.usefixtures("transactional_db", "ledger_in_memory")  # one long transaction would keep every dead row
def test_the_promises_hold_for_long():
    for number in count(FIRST_SEED):
        run_state_machine_as_test(seed(number)((Machine, PromisesThroughMerges)[number % 2]), settings=ROUND)
        print(
            f"seed {number}: {Machine.steps:,} steps, {Machine.restores:,} restores, {time.process_time():.0f} s of CPU"
        )
        if Machine.steps >= STEPS:
            return
