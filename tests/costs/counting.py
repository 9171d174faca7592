"""Work, counted rather than timed."""

import sys


def calls_of(work, only_while=lambda: True):
    """Of Python's and C's functions, in this thread."""
    calls = 0

    def note(_frame, event, _argument):
        nonlocal calls
        calls += event in ("call", "c_call") and only_while()

    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(None)
    return calls
