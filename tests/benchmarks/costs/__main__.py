"""Whether any input costs more than its job, in this process's CPU time. Exits with 1 if one does.

python -m tests.benchmarks.costs [PART OF A NAME]
"""

import gc
import logging
import sys
import time
from contextlib import contextmanager
from functools import partial
from itertools import product
from math import ceil
from statistics import mean, median
from uuid import uuid4

from django.conf import settings
from django.db import transaction

from tests.benchmarks.costs.texts import DEAR, ORDINARY, PLAIN, cut
from tests.benchmarks.scratch import scratch_cast

MOST_FOR_A_TEXT, MOST_FOR_TEN_TIMES = 3, 12
LONGEST_ADDRESS = 65_536
REPEATS = 5
LEAST_MILLISECONDS = 50  # of a structure's measurement. In a shorter one, cold caches count as much as the work


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def timed(work):
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def milliseconds(work):
    with undone():
        return timed(work)


def in_turns(*measures):
    """The median of each. They take turns, since even CPU time drifts on a shared machine."""
    return [median(times) for times in zip(*([each() for each in measures] for _ in range(REPEATS)), strict=True)]


def limits_of(each):
    """The schema's, or else the product's, longest first."""
    if each.longest:
        return [(each.longest, "characters")]
    # A value's limit counts its JSON, which has some bytes more.
    limits = [(settings.MAX_CONTENT_BYTES - less, "bytes") for less in (0, 20)]
    if each.is_in_address:
        limits = [(LONGEST_ADDRESS, "bytes as sent")]
    return [*limits, *((size, "characters") for size in (2000, 500, 255, 50))]


def plain_for(each):
    """The longest ordinary text that is taken, with its limit. Where none is, refusals are compared."""
    for text, limit in product(ORDINARY, limits_of(each)):
        with undone():
            if each.send(cut(text, *limit)):
                return text, limit, ""
    return PLAIN, limits_of(each)[0], ", refused"


def measure_texts(cast, wanted):
    from tests.benchmarks.costs.inputs import SETTINGS, find_inputs

    vars(settings).update(SETTINGS)
    for each in find_inputs(cast):
        if wanted in each.name:
            ordinary, limit, verdict = plain_for(each)
            sends = {name: partial(each.send, cut(text, *limit)) for name, text in DEAR.items()}
            suspects = sorted(sends, key=lambda name: milliseconds(sends[name]))[-3:]
            works = [partial(each.send, cut(ordinary, *limit)), *map(sends.get, suspects)]
            plain, *dear = in_turns(*(partial(milliseconds, work) for work in works))
            worst, name = max(zip(dear, suspects, strict=True))
            yield f"{each.name}, {limit[0]:,} {limit[1]}{verdict}: {name}", plain, worst, MOST_FOR_A_TEXT


def measure_structures(_cast, wanted):
    from records.models import Workspace
    from tests.cast import Cast
    from tests.costs.structures import AT_FULL_SIZE

    def cost(structure, size, times=1):
        """Committed, each in a new workspace: under a savepoint that could undo it, SQLite's own cost is not linear."""
        casts = (Cast(Workspace.objects.create(slug=uuid4().hex, name="Benchmark")) for _ in range(times))
        return mean(timed(structure(cast, size)) for cast in casts)

    for structure, size in AT_FULL_SIZE.items():
        name = f"structure: {structure.__name__.replace('_', ' ')}, {size // 10:,} and {size:,}"
        if wanted in name:
            # Ten small ones take as long as the large one, and so meet as much of the machine's other work.
            times = ceil(LEAST_MILLISECONDS / cost(structure, size))
            small, large = in_turns(
                partial(cost, structure, size // 10, 10 * times), partial(cost, structure, size, times)
            )
            yield name, small, large, MOST_FOR_TEN_TIMES


def main(wanted=""):
    with scratch_cast() as cast:
        logging.disable()
        settings.ALLOWED_HOSTS, settings.MAX_REQUESTS_PER_MINUTE = ["testserver"], sys.maxsize
        _ = cast.agent, cast.operator  # made before anything is undone
        gc.set_threshold(10_000)  # as in the server
        gc.freeze()
        over = measured = 0
        for measure in (measure_texts, measure_structures):
            for name, usual, dear, most in measure(cast, wanted):
                measured, over = measured + 1, over + (is_over := dear > most * usual)
                print(f"{'OVER' * is_over:4} {dear / usual:5.1f}x {usual:8.1f} ms {dear:8.1f} ms  {name}", flush=True)
    print(f"{over} of {measured} are over.")
    return over > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
