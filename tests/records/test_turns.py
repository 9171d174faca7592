"""The queue for SQLite's write lock."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from records.db.sqlite import turns
from records.db.waiting import Busy, Wait, waiting_at_most
from tests.installation import wait_for


def test_threads_go_in_the_order_in_which_they_came_and_one_that_gives_up_holds_up_nobody():
    order = []

    def write(name):
        with turns.turn_at("file", Wait()):
            order.append(name)

    with ThreadPoolExecutor(4) as threads:
        with turns.turn_at("file", Wait()):
            with waiting_at_most(0), pytest.raises(Busy):
                write("impatient")
            for number in range(4):
                threads.submit(write, number)
                wait_for(lambda number=number: len(turns._queues["file"]) == number + 2)
            assert order == []
        write("the holder again")
    assert order == [0, 1, 2, 3, "the holder again"]
