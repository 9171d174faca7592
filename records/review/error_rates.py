"""How often writes were wrong, and what that suggests for a cell of the grid."""

from collections.abc import Mapping
from dataclasses import dataclass

from records.proportions import wilson
from records.writing.policy import Cell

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
        return wilson(self.wrong, self.read)


def overall(rates: Mapping[str, Rate]) -> Rate:
    return sum(rates.values(), Rate())


def suggestion(cell: str, *, held: Rate, sampled: Rate) -> Cell | None:
    """Each way is judged only by the writes that it would affect: those that the grid `held`, or those let through."""
    if cell in (Cell.ACCEPT, Cell.TYPED) and sampled.read >= FEWEST_SAMPLES and sampled.interval[0] > REVIEW_ABOVE:
        return Cell.REVIEW
    if cell in (Cell.REVIEW, Cell.TYPED) and held.interval[1] < ACCEPT_BELOW:
        return Cell.ACCEPT
    return None
