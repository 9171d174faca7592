"""How often writes were wrong, and what that suggests for a cell of the grid."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from records.writing.policy import Cell

Z = NormalDist().inv_cdf(0.975)
ACCEPT_BELOW = 0.05
REVIEW_ABOVE = 0.10
FEWEST_SAMPLES = 10  # Wilson's lower bound is too high for one or two


@dataclass(frozen=True)
class Rate:
    read: int = 0
    wrong: int = 0

    def __add__(self, other: "Rate") -> "Rate":
        return Rate(self.read + other.read, self.wrong + other.wrong)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's score interval, at 95%."""
        if not self.read:
            return 0, 1
        middle = self.wrong + Z**2 / 2
        reach = Z * sqrt(self.wrong * (self.read - self.wrong) / self.read + Z**2 / 4)
        low, high = ((middle + side * reach) / (self.read + Z**2) for side in (-1, 1))
        return low if self.wrong else 0, high if self.wrong < self.read else 1


def overall(rates: Mapping[str, Rate]) -> Rate:
    return sum(rates.values(), Rate())


def suggestion(cell: str, *, held: Rate, sampled: Rate) -> Cell | None:
    """Each way is judged only by the writes that it would affect: those that the grid `held`, or those let through."""
    if cell in (Cell.ACCEPT, Cell.TYPED) and sampled.read >= FEWEST_SAMPLES and sampled.interval[0] > REVIEW_ABOVE:
        return Cell.REVIEW
    if cell in (Cell.REVIEW, Cell.TYPED) and held.interval[1] < ACCEPT_BELOW:
        return Cell.ACCEPT
    return None
