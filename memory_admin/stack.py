"""Room for Python's call stack.

CPython keeps a thread's frames in blocks of 16 KB. It asks the system for a block when a call needs one, and gives it
back when that call returns. A loop at a block's edge does so at every turn, and the ORM and templates go deep enough
to cross several edges: hundreds of page faults for one page.
"""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def with_room(work: Callable[P, T], /, *arguments: P.args, **options: P.kwargs) -> T:
    """Calls `work`, whose frames then lie in one block. Call it once for a thread, as far out as possible."""
    return work(*arguments, **options)


# A frame of 256 KB gets a block of twice that. Only the part that calls reach takes up memory.
with_room.__code__ = with_room.__code__.replace(co_stacksize=2**15)
