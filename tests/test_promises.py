"""Random histories of writes, decisions, backups and restores, with the eight promises checked after each step."""

import pytest
from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test

from tests.promises.restores import PromisesThroughRestores, ledger_in_memory, uncompacted  # noqa: F401


@pytest.mark.usefixtures("db", "ledger_in_memory")
def test_the_eight_promises_hold_after_every_step():
    run_state_machine_as_test(PromisesThroughRestores, settings=settings(max_examples=16, stateful_step_count=25))
    assert PromisesThroughRestores.restores
