from datetime import UTC, datetime

import pytest
import time_machine


@pytest.fixture
def clock():
    """Stands still until a test calls `clock.shift` or `clock.move_to`."""
    with time_machine.travel(datetime(2031, 1, 15, 12, tzinfo=UTC), tick=False) as traveller:
        yield traveller
