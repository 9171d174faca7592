"""Django's PostgreSQL backend, with an end to waiting for a lock, and for a server that has stopped answering.

A frozen server's host still acknowledges packets, so no timeout of TCP's applies, and `statement_timeout` is the
server's own. A fixed deadline would end a long migration too. So a slow statement goes on for as long as the server
answers on a second connection.
"""

import selectors
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import SimpleNamespace
from typing import Any

import psycopg
from django.db import OperationalError
from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper

from records.db.postgresql.id_arrays import adapt_id_arrays
from records.db.waiting import Busy, Wait

Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)  # Windows has no poll

SILENT_SECONDS = 3.0
# Otherwise the server keeps the locks of a host that has vanished for over two hours.
_PROBE_US = "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
# A session that has been idle for as long as we have waited has not even read the statement.
_IS_DEAF = """
    SELECT count(*) FROM pg_stat_activity
    WHERE pid = %s AND state LIKE 'idle%%' AND state_change < now() - make_interval(secs => %s)
"""


class _Connection(psycopg.Connection[Any]):
    is_server_alive: Callable[[float], bool]
    lock_wait: Wait | None = None
    gave_up: Busy | None = None

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        """Every exchange with the server goes through here."""
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """psycopg sends in which way the socket is ready, or nothing after each tenth of a second of silence."""
        heard = checked = time.monotonic()
        try:
            wanted = next(exchange)
            while True:
                if ready := (yield wanted):
                    heard = checked = time.monotonic()
                elif time.monotonic() - checked < SILENT_SECONDS:
                    self._mind_lock_wait()
                elif self.is_server_alive(time.monotonic() - heard):
                    checked = time.monotonic()
                else:
                    self.pgconn.finish()
                    raise psycopg.OperationalError("The database has stopped answering.")
                wanted = exchange.send(ready)
        except StopIteration as end:
            return end.value

    def _mind_lock_wait(self) -> None:
        if self.lock_wait and not self.gave_up:
            try:
                self.lock_wait.go_on()
            except Busy as busy:
                self.gave_up = busy
                with suppress(psycopg.OperationalError):  # then the server is silent, which is noticed above
                    self.cancel_safe(timeout=SILENT_SECONDS)


def _connect(**parameters: Any) -> _Connection:
    connection = _Connection.connect(**parameters)
    adapt_id_arrays(connection)
    connection.is_server_alive = partial(_is_alive, parameters, connection.info.backend_pid)
    return connection


def _is_alive(parameters: dict[str, Any], session: int, silent_seconds: float) -> bool:
    try:
        second = _Connection.connect(**parameters, autocommit=True)
    except psycopg.OperationalError as error:
        return not isinstance(error, psycopg.errors.ConnectionTimeout)  # "too many connections" is an answer
    second.is_server_alive = lambda _: False
    try:
        with second:
            return second.execute(_IS_DEAF, [session, silent_seconds]).fetchall() == [(0,)]
    except psycopg.OperationalError:
        return False


class DatabaseWrapper(base.DatabaseWrapper):
    Database = SimpleNamespace(**vars(psycopg) | {"connect": _connect})  # type: ignore[assignment]

    def init_connection_state(self) -> None:
        super().init_connection_state()
        self.connection.execute(_PROBE_US)

    def preparing_cursor(self) -> CursorWrapper:
        """Unlike the ORM's, it prepares a statement that recurs: planning ours takes longer than running them."""
        self.close_if_health_check_failed()
        self.ensure_connection()
        opened = psycopg.Cursor(self.connection)
        opened.format = psycopg.pq.Format.BINARY  # as text, a vector is twice the size and has to be decoded
        return self._prepare_cursor(opened)  # type: ignore[attr-defined]

    def is_usable(self) -> bool:
        """Asked before each request. One that has ended has something to read, so a silent one needs no query."""
        return (not self.errors_occurred and self._is_silent()) or super().is_usable()

    def _is_silent(self) -> bool:
        if self.connection is None or self.connection.closed:
            return False
        with Selector() as selector:
            selector.register(self.connection.fileno(), selectors.EVENT_READ)
            return not selector.select(0)

    @contextmanager
    def waiting_for_lock(self) -> Iterator[None]:
        """Around a statement that takes a lock. It costs no statement of its own, as `lock_timeout` would."""
        session = self.connection
        with Wait() as session.lock_wait:
            try:
                yield
            except OperationalError as error:
                raise session.gave_up or error from error.__cause__
            finally:
                session.lock_wait = session.gave_up = None
