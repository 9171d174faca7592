"""How often a name in one script finds its customer in the other, among customers with similar names.

python -m tests.benchmarks.names [PAIRS.tsv] [--customers 5000]

Each line has a name in its own script, a tab, and its Latin spelling. `pairs.tsv` is model-labelled, and the rules were
tuned on it.
"""

import argparse
import statistics
import time
from itertools import pairwise
from pathlib import Path

from tests.benchmarks.names.crowd import OWN_PAIRS, places, read_pairs, store_crowd
from tests.benchmarks.scratch import scratch_cast


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="?", default=OWN_PAIRS)
    parser.add_argument("--customers", type=int, default=5000)
    options = parser.parse_args()
    pairs = read_pairs(options.pairs)
    with scratch_cast() as cast:
        store_crowd(cast.workspace, pairs, options.customers - len(pairs))
        for title, both in (("Latin finds native", pairs), ("Native finds Latin", [each[::-1] for each in pairs])):
            found, times = [], [time.perf_counter()]
            for stored, typed, place, first in places(cast.workspace, both):
                found.append(place)
                times.append(time.perf_counter())
                if place != 1:
                    print(f"  {typed} has {stored} at {place or 'no place'}, after {first}")
            seconds = [end - start for start, end in pairwise(times[1:])] or [0]
            print(
                f"{title}: {sum(1 <= each <= 3 for each in found)} of {len(found)} in the first three, "
                f"{found.count(1)} first. Median {statistics.median(seconds):.3f} s, slowest {max(seconds):.3f} s"
            )


if __name__ == "__main__":
    main()
