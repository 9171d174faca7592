"""The reference model's random histories, with merges and their undo among the backups and restores."""

import pytest
from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test

from tests.promises.merges import PromisesThroughMerges
from tests.promises.restores import ledger_in_memory, uncompacted  # noqa: F401


@pytest.mark.usefixtures("db", "ledger_in_memory")
def test_the_eight_promises_hold_through_merges():
    run_state_machine_as_test(PromisesThroughMerges, settings=settings(max_examples=5, stateful_step_count=25))
    assert all(PromisesThroughMerges.done.values()), PromisesThroughMerges.done
