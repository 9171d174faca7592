"""The threads that answer requests. One that waits for a lock gets a stand-in, so that other requests go on."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from threading import Semaphore, Thread
from typing import Any

from django.conf import settings
from django.db import connections
from django.http import HttpRequest, HttpResponse

from memory_admin.stack import with_room
from records.db.waiting import Busy, this_thread, waiting_at_most

# Each that waits keeps its database connection.
WAITING_PER_THREAD = 2

Handler = Callable[[HttpRequest], HttpResponse]


class Threads(Executor):
    def __init__(self, size: int) -> None:
        self._tasks: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._size, self._started = size, 0
        self._unfinished: set[Future[Any]] = set()
        self._stand_ins = Semaphore(size * WAITING_PER_THREAD)

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        """Call it from the event loop. A thread is started only when all are busy, since each opens a connection."""
        future: Future[Any] = Future()
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        self._tasks.put((future, partial(work, *arguments, **options)))
        if self._started < min(self._size, len(self._unfinished)):
            self._started += 1
            self._start()
        return future

    @contextmanager
    def _stand_in(self) -> Iterator[None]:
        if not self._stand_ins.acquire(blocking=False):
            raise Busy("Too many changes are waiting for a lock.")
        self._start()
        try:
            yield
        finally:
            self._tasks.put(None)  # whichever thread gets this ends

    def _start(self) -> None:
        Thread(target=with_room, args=[self._work], name="request", daemon=True).start()

    def _work(self) -> None:
        this_thread.stepping_aside = self._stand_in
        while task := self._tasks.get():
            _run(*task)
            del task  # it holds the request's body
        connections.close_all()
        self._stand_ins.release()


def _run(future: Future[Any], work: Callable[[], Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)


def limit_waiting(get_response: Handler) -> Handler:
    """Django middleware. A job can wait for minutes, but a request has a caller."""

    def middleware(request: HttpRequest) -> HttpResponse:
        with waiting_at_most(settings.LOCK_TIMEOUT):
            return get_response(request)

    return middleware
