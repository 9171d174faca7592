"""Has a second process prepare the next item while this one works on the present one.

It is a new interpreter: a fork would keep the database's locks if this process were killed, and a Celery worker may not
use `multiprocessing`. It ends when its input does.
"""

import gc
import logging
import os
import pickle
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any, TypeVar

import django

Item = TypeVar("Item")
Prepared = TypeVar("Prepared")

logger = logging.getLogger(__name__)


def prepared_meanwhile(
    prepare: Callable[[Item], Prepared], items: Iterator[Item]
) -> Generator[tuple[Item, Prepared | None], None, None]:
    """Each item with what `prepare` made of it, without a database.

    The first comes with None, and so do the rest if the second process fails. The caller then has to do without.
    """
    with closing(_SecondProcess()) as second:
        item, ready = next(items, None), None
        while item is not None:
            if (following := next(items, None)) is not None:
                second.ask(prepare, following)
            yield item, ready
            item, ready = following, None if following is None else second.answer()


class _SecondProcess:
    def __init__(self) -> None:
        self._process: Any = None
        env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        with suppress(OSError):  # its errors are discarded, since they may quote a row
            self._process = Popen([sys.executable, "-Pm", __name__], stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=env)

    def ask(self, prepare: Callable[[Any], Any], item: Any) -> None:
        if self._process:
            with suppress(OSError):  # then there will be no answer
                _send((prepare, item), self._process.stdin)

    def answer(self) -> Any:
        try:
            return self._process and pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            logger.warning("An import's second process has ended. The import goes on, more slowly.")
            self.close()
            return None

    def close(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()
            self._process = None


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.disable()  # searching for garbage in the middle of the work would take a quarter of the time
    django.setup()
    gc.freeze()
    with suppress(EOFError):
        while True:
            prepare, item = pickle.load(sys.stdin.buffer)
            _send(prepare(item), answers)
            gc.collect()


if __name__ == "__main__":
    _serve()
