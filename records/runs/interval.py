"""Whether runs succeed more often with memory than without, and how sure that is."""

from dataclasses import dataclass
from enum import StrEnum
from math import hypot

from records.proportions import wilson

FEWEST_RUNS = 30  # with an outcome, in each arm


class Verdict(StrEnum):
    TOO_FEW = "too_few"
    UNCLEAR = "unclear"
    HELPS = "helps"
    HURTS = "hurts"


@dataclass(frozen=True)
class Arm:
    runs: int = 0  # with an outcome
    successes: int = 0
    unreported: int = 0

    @property
    def rate(self) -> float | None:
        return self.successes / self.runs if self.runs else None

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.successes, self.runs)


@dataclass(frozen=True)
class Effect:
    with_memory: Arm
    without_memory: Arm

    @property
    def difference(self) -> float | None:
        """Of the success rates. Above zero is in favour of memory."""
        first, second = self.with_memory.rate, self.without_memory.rate
        return None if first is None or second is None else first - second

    @property
    def interval(self) -> tuple[float, float] | None:
        """At 95%, by Newcombe's hybrid score method (Statistics in Medicine 17, 1998, method 10)."""
        first, second = self.with_memory.rate, self.without_memory.rate
        if first is None or second is None:
            return None
        (first_low, first_high), (second_low, second_high) = self.with_memory.interval, self.without_memory.interval
        return (
            first - second - hypot(first - first_low, second_high - second),
            first - second + hypot(first_high - first, second - second_low),
        )

    @property
    def verdict(self) -> Verdict:
        if not self.interval or min(self.with_memory.runs, self.without_memory.runs) < FEWEST_RUNS:
            return Verdict.TOO_FEW
        low, high = self.interval
        return Verdict.HELPS if low > 0 else Verdict.HURTS if high < 0 else Verdict.UNCLEAR
