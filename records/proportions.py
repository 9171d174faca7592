"""How far a share that was counted may lie from the true one."""

from math import sqrt
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


def wilson(hits: int, count: int) -> tuple[float, float]:
    """Wilson's score interval, at 95%."""
    if not count:
        return 0, 1
    middle = hits + Z**2 / 2
    reach = Z * sqrt(hits * (count - hits) / count + Z**2 / 4)
    low, high = ((middle + side * reach) / (count + Z**2) for side in (-1, 1))
    return low if hits else 0, high if hits < count else 1
