from collections import Counter

import pytest
from numpy.random import default_rng

from records.runs.interval import FEWEST_RUNS, Arm, Effect, Verdict

TRIALS = 4000
SIZES = [(30, 30), (300, 300), (3000, 3000), (3000, 30)]  # the last is what a small baseline share gives


def trials(sizes, rates):
    """Each effect that came up, with how often."""
    random = default_rng(0)
    successes = [random.binomial(size, rate, TRIALS).tolist() for size, rate in zip(sizes, rates, strict=True)]
    return [(Effect(*map(Arm, sizes, pair)), times) for pair, times in Counter(zip(*successes, strict=True)).items()]


@pytest.mark.parametrize(
    ("first", "second", "published"),
    [
        (Arm(70, 56), Arm(80, 48), (0.0524, 0.3339)),
        (Arm(10, 9), Arm(10, 3), (0.1705, 0.8090)),
        (Arm(56, 5), Arm(29, 0), (-0.0381, 0.1926)),
        (Arm(10, 0), Arm(20, 0), (-0.1611, 0.2775)),
        (Arm(10, 10), Arm(20, 0), (0.6791, 1)),
    ],
)
def test_the_interval_is_that_of_newcombes_examples(first, second, published):
    assert Effect(first, second).interval == pytest.approx(published, abs=5e-5)


@pytest.mark.parametrize("sizes", SIZES)
def test_the_interval_covers_the_true_difference_about_95_times_in_100(sizes):
    for rates in [(0.5, 0.5), (0.6, 0.5), (0.8, 0.7), (0.9, 0.6), (0.3, 0.45), (0.85, 0.85)]:
        bounds = [(*effect.interval, times) for effect, times in trials(sizes, rates)]
        covered = sum(times for low, high, times in bounds if low <= rates[0] - rates[1] <= high)
        assert 0.93 <= covered / TRIALS <= 0.98, rates


@pytest.mark.parametrize("sizes", SIZES)
def test_an_effect_that_is_not_there_is_seldom_claimed(sizes):
    for rate in (0.1, 0.3, 0.5, 0.7, 0.9):
        found = trials(sizes, (rate, rate))
        assert sum(times for each, times in found if each.verdict in (Verdict.HELPS, Verdict.HURTS)) <= 0.07 * TRIALS


def test_a_clear_effect_is_named_once_both_arms_have_enough_runs():
    good, bad, short = Arm(FEWEST_RUNS, FEWEST_RUNS), Arm(FEWEST_RUNS, 0), Arm(FEWEST_RUNS - 1, 0, unreported=500)
    pairs = [(good, bad), (bad, good), (good, good), (good, short), (short, good), (good, Arm())]
    assert [Effect(*pair).verdict for pair in pairs] == ["helps", "hurts", "unclear", "too_few", "too_few", "too_few"]
    assert Effect(good, Arm()).difference is Effect(good, Arm()).interval is None
