"""Whether any input costs more than its job, in this process's CPU time. Exits with 1 if one does.

python -m tests.benchmarks.costs [PART OF A NAME]
"""

import gc
import logging
import sys
import time
from contextlib import contextmanager
from functools import partial
from statistics import median

from django.conf import settings
from django.db import transaction

from tests.benchmarks.costs.texts import DEAR, PLAIN, cut
from tests.benchmarks.scratch import scratch_cast

MOST_FOR_A_TEXT, MOST_FOR_TEN_TIMES = 3, 12
LONGEST_ADDRESS = 65_536
REPEATS = 5


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def milliseconds(work):
    with undone():
        started = time.process_time()
        work()
        return 1000 * (time.process_time() - started)


def in_turns(*measures):
    """The median of each. They take turns, since even CPU time drifts on a shared machine."""
    return [median(times) for times in zip(*([each() for each in measures] for _ in range(REPEATS)), strict=True)]


def limit_of(each):
    """The schema's, or the longest of the product's limits at which plain text is taken."""
    if each.longest:
        return each.longest, "characters"
    # A value's limit counts its JSON, which has some bytes more.
    limits = [(settings.MAX_CONTENT_BYTES - less, "bytes") for less in (0, 20)]
    if each.is_in_address:
        limits = [(LONGEST_ADDRESS, "bytes as sent")]
    for limit in [*limits, *((size, "characters") for size in (2000, 500, 255, 50))]:
        with undone():
            if each.send(cut(PLAIN, *limit)):
                return limit
    return limits[0]


def measure_texts(cast, wanted):
    from tests.benchmarks.costs.inputs import find_inputs

    for each in find_inputs(cast):
        if wanted in each.name:
            limit = limit_of(each)
            sends = {name: partial(each.send, cut(text, *limit)) for name, text in DEAR.items()}
            suspects = sorted(sends, key=lambda name: milliseconds(sends[name]))[-3:]
            works = [partial(each.send, cut(PLAIN, *limit)), *map(sends.get, suspects)]
            plain, *dear = in_turns(*(partial(milliseconds, work) for work in works))
            worst, name = max(zip(dear, suspects, strict=True))
            yield f"{each.name}, {limit[0]:,} {limit[1]}: {name}", plain, worst, MOST_FOR_A_TEXT


def measure_structures(cast, wanted):
    from tests.costs.structures import AT_FULL_SIZE

    def cost(structure, size):
        with undone():
            return milliseconds(structure(cast, size))

    for structure, size in AT_FULL_SIZE.items():
        name = f"structure: {structure.__name__.replace('_', ' ')}, {size // 10:,} and {size:,}"
        if wanted in name:
            small, large = in_turns(partial(cost, structure, size // 10), partial(cost, structure, size))
            yield name, small, large, MOST_FOR_TEN_TIMES


def main(wanted=""):
    with scratch_cast() as cast:
        logging.disable()
        settings.ALLOWED_HOSTS, settings.MAX_REQUESTS_PER_MINUTE = ["testserver"], sys.maxsize
        _ = cast.agent, cast.operator  # made before anything is undone
        gc.set_threshold(10_000)  # as in the server
        gc.freeze()
        over = measured = 0
        for measure in (measure_structures, measure_texts):
            for name, usual, dear, most in measure(cast, wanted):
                measured, over = measured + 1, over + (is_over := dear > most * usual)
                print(f"{'OVER' * is_over:4} {dear / usual:5.1f}x {usual:8.1f} ms {dear:8.1f} ms  {name}", flush=True)
    print(f"{over} of {measured} are over.")
    return over > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
