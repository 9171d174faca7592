"""Running test cases with memory and without, and what the difference is."""

import logging
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import sqrt
from statistics import NormalDist
from typing import Any

from memory_admin_client._routes.customers import issue_token
from memory_admin_client._routes.runs import report_outcome
from memory_admin_client._steps import Call, Caller, Steps, id_as_text

logger = logging.getLogger("memory_admin_client")
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Attempt:
    """One run of a test case. One that raised is a failure, and keeps its `error`."""

    customer: str
    run: str
    succeeded: bool
    error: Exception | None = None


@dataclass(frozen=True)
class Trial:
    case: Any
    with_memory: Attempt
    without_memory: Attempt


@dataclass(frozen=True)
class Comparison:
    trials: list[Trial]  # in the order of the cases

    @property
    def helped(self) -> list[Trial]:
        """The cases that passed only with memory."""
        return [each for each in self.trials if each.with_memory.succeeded > each.without_memory.succeeded]

    @property
    def hurt(self) -> list[Trial]:
        """The cases that passed only without it."""
        return [each for each in self.trials if each.with_memory.succeeded < each.without_memory.succeeded]

    @property
    def errors(self) -> list[Exception]:
        return [one.error for each in self.trials for one in (each.with_memory, each.without_memory) if one.error]

    @property
    def difference(self) -> float:
        """Of the success rates. Above zero is in favour of memory."""
        return (len(self.helped) - len(self.hurt)) / len(self.trials)

    @property
    def interval(self) -> tuple[float, float]:
        """At 95%, by Bonett and Price's adjusted Wald method for paired proportions (2012)."""
        count = len(self.trials) + 2
        helped, hurt = (len(self.helped) + 1) / count, (len(self.hurt) + 1) / count
        reach = _Z * sqrt((helped + hurt - (helped - hurt) ** 2) / count)
        return max(helped - hurt - reach, -1.0), min(helped - hurt + reach, 1.0)

    def __str__(self) -> str:
        low, high = (100 * each for each in self.interval)
        return (
            f"Memory changed success by {100 * self.difference:+.0f} points (95% interval {low:+.0f} to {high:+.0f}). "
            f"Cases: {len(self.trials)}, helped: {len(self.helped)}, hurt: {len(self.hurt)}, "
            f"runs that raised: {len(self.errors)}."
        )


def compare(
    caller: Caller,
    cases: Iterable[Any],
    attempt: Callable[[Any, Any], Any],
    *,
    prepare: Callable[[Any, Any], Any] | None = None,
    customer: Callable[[Any], str | int | uuid.UUID] | None = None,
    purpose: str | None = None,
) -> Steps[Comparison]:
    """Calls `attempt(memory, case)` with memory and without for each case, and reports the True or False it returns.

    No run may see what another wrote. So either `prepare(memory, case)` fills a new customer's memory for each run, or
    `customer(case)` names a customer who is on file, and the runs can only read.
    """
    if (prepare is None) == (customer is None):
        raise TypeError("Give either prepare, which fills a new customer's memory, or customer, which names one.")
    if caller.customer is not None or caller.has_token:
        raise ValueError("compare needs a client with an agent key, which is not narrowed to one customer.")
    if not (cases := list(cases)):
        raise ValueError("There are no cases to compare.")
    # Before the first run, so that a case without a customer costs none.
    known = [id_as_text(customer(case)) if customer else None for case in cases]
    label, trials = f"test-{uuid.uuid4().hex[:12]}", []
    for number, case in enumerate(cases):
        arms = {}
        # The arms take turns to go first, so that neither always finds the caches warm.
        for baseline in (False, True) if number % 2 else (True, False):
            run = f"{label}-{number + 1}-{'without' if baseline else 'with'}"
            whose = replace(caller, customer=run if prepare else known[number], purpose=purpose)
            if prepare:
                yield Call(prepare, whose, case)
            in_run = replace(whose, run=run, baseline=baseline)
            arms[baseline] = yield from _attempt(in_run, attempt, case, read_only=not prepare)
        trials.append(Trial(case, with_memory=arms[False], without_memory=arms[True]))
    return Comparison(trials)


def _attempt(caller: Caller, attempt: Callable[[Any, Any], Any], case: Any, *, read_only: bool) -> Steps[Attempt]:
    token = yield from issue_token(caller, read_only=read_only)
    try:
        succeeded, error = (yield Call(attempt, replace(caller, secret=token.token), case)), None
    except Exception as raised:
        logger.warning("The run %s raised %s, and counts as a failure.", caller.run, type(raised).__name__)
        succeeded, error = False, raised
    if succeeded not in (True, False):  # a forgotten `return` would otherwise fail every case in both arms
        raise TypeError(f"attempt must return True or False, and returned {type(succeeded).__name__}.")
    yield from report_outcome(caller, "success" if succeeded else "failure")
    return Attempt(token.customer, str(caller.run), bool(succeeded), error)
