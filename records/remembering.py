"""Doing costly work before a lock is taken: call it once beforehand, and the call under the lock finds the result.

Nothing is kept past the block, since the arguments are customers' text.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")

Results = dict[Hashable, Any]

_results: ContextVar[Results | None] = ContextVar("results", default=None)


@contextmanager
def remembering(results: Results | None = None) -> Iterator[bool]:
    """Yields False inside another such block, whose results it shares. Given `results`, it uses and adds to those."""
    if _results.get() is not None:
        yield False
        return
    reset = _results.set({} if results is None else results)
    try:
        yield True
    finally:
        _results.reset(reset)


def notebook(name: str) -> dict[Any, Any]:
    """For results that are too many and too small to be `remembered` call by call, such as one for each word."""
    results = _results.get()
    return {} if results is None else results.setdefault(name, {})


def remembered(work: Callable[[*Arguments], T]) -> Callable[[*Arguments], T]:
    """For a function whose result depends on its arguments alone."""

    @wraps(work)
    def recall_or_work(*arguments: *Arguments) -> T:
        results, call = _results.get(), (recall_or_work, arguments)  # unlike `work`, it can be pickled
        if results is None:
            return work(*arguments)
        if call not in results:
            results[call] = work(*arguments)
        return results[call]

    return recall_or_work
