"""What a read notes down, such as its line in the access log. It must not wait long for SQLite's one writer."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import Context
from threading import Lock

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from records.db.dialect import is_postgresql
from records.db.waiting import MOMENT_SECONDS, Busy, Wait, waiting_at_most

logger = logging.getLogger(__name__)

MAX_PUT_OFF = 10_000

Note = Callable[[], object]


def _on(database: BaseDatabaseWrapper, note: Note) -> None:
    """In a thread with an event loop, a new context would open a second connection, and wait for the first's lock."""
    connections[DEFAULT_DB_ALIAS] = database
    note()


class _SharedCommit:
    """The notes that come while the first of them waits for the lock go into its transaction."""

    def __init__(self) -> None:
        self._gathering: tuple[list[Note], Future[None]] | None = None
        self._joining = Lock()

    def write(self, note: Note) -> None:
        """Returns once it is committed. Raises Busy, and writes nothing, if a long change has the lock."""
        with self._joining:
            is_first = self._gathering is None
            notes, committed = self._gathering = self._gathering or ([], Future())
            notes.append(note)
        if is_first:
            self._commit(notes, committed)
        if (error := committed.exception()) and (len(notes) == 1 or isinstance(error, Busy)):
            raise error
        if error:  # it may have been another's
            with waiting_at_most(0):
                note()

    def _commit(self, notes: list[Note], committed: Future[None]) -> None:
        try:
            with waiting_at_most(0), transaction.atomic():
                self._stop_gathering(notes)
                for note in notes:
                    Context().run(
                        _on, connections[DEFAULT_DB_ALIAS], note
                    )  # without what this thread's request has set
        except BaseException as error:
            self._stop_gathering(notes)
            committed.set_exception(error)
        else:
            committed.set_result(None)

    def _stop_gathering(self, notes: list[Note]) -> None:
        with self._joining:
            if self._gathering and self._gathering[0] is notes:
                self._gathering = None


class _NoteTaker:
    def __init__(self) -> None:
        self._commit = _SharedCommit()
        self._thread = ThreadPoolExecutor(1, "notes")  # Python lets it finish before the process exits
        self._put_off, self._counting = 0, Lock()
        self._is_held_long = False

    def write(self, note: Note, instead: Callable[[], Note] | None = None) -> None:
        """Now, or as soon as the lock is free. If not now, `instead` runs at once, and gives the note for later."""
        if is_postgresql() or connection.in_atomic_block or self._put_off >= MAX_PUT_OFF:
            note()
        elif self._is_held_long or not self._write_now(note):
            later = instead() if instead else note
            self._count(1)
            self._is_held_long = True
            self._thread.submit(self._write_later, later)

    def catch_up(self) -> None:
        """Waits for the notes that this process has put off. They need the lock, so call it outside a change."""
        if self._put_off and not connection.in_atomic_block:
            last = self._thread.submit(lambda: None)
            with Wait() as waiting:
                while not wait([last], MOMENT_SECONDS).done:
                    waiting.go_on()

    def _write_now(self, note: Note) -> bool:
        try:
            self._commit.write(note)
        except Busy:
            return False
        return True

    def _write_later(self, note: Note) -> None:
        try:
            note()
        except Exception as error:
            logger.error("A read could not be noted (%s).", type(error).__name__)
        self._is_held_long = False
        if not self._count(-1):
            connection.close()

    def _count(self, more: int) -> int:
        with self._counting:
            self._put_off += more
            return self._put_off


_notes = _NoteTaker()
write_when_free, catch_up_on_notes = _notes.write, _notes.catch_up
