from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

from pydantic import model_validator

from retention.connectors import databases
from retention.connectors.base import Connector, Subject, Text
from retention.connectors.columns import Column, column_of
from retention.connectors.databases import AbsolutePath, PostgresUrl, Rows
from retention.connectors.spellings import look_alikes


class RowStore(Connector):
    """A connector whose items are the rows of one table."""

    @contextmanager
    def rows_of(self, ids: Sequence[str]) -> Iterator[Rows]:
        raise NotImplementedError

    def probe(self) -> None:
        with self.rows_of([]) as nobody:
            nobody.count()
            nobody.delete()  # matches no row, and shows whether we may

    def count(self, subject: Subject) -> int:
        with self.rows_of(subject.ids) as rows:
            return rows.count()

    def delete(self, subject: Subject) -> None:
        with self.rows_of(subject.ids) as rows:
            rows.delete()


class SqlTable(RowStore):
    kind = "sql"
    title = "SQL table"

    url: PostgresUrl | None = None
    path: AbsolutePath | None = None
    table: Text
    column: Text
    json_key: Text | None = None
    where: dict[str, str] = {}

    @model_validator(mode="after")
    def _has_one_database(self) -> Self:
        if bool(self.url) == bool(self.path):
            raise ValueError("give either url, for PostgreSQL, or path, for SQLite")
        return self

    @contextmanager
    def rows_of(self, ids: Sequence[str]) -> Iterator[Rows]:
        with self._connect() as cursor:
            owner = self._owner(cursor)
            yield owner.rows.meeting(owner.spelt_as(ids))

    def confusable(self, ids: Sequence[str], others: Sequence[str]) -> set[str]:
        found = set()
        for id_, alike in look_alikes(ids, others).items():
            with self._connect() as cursor:
                owner = self._owner(cursor)
                if owner.rows.meeting(owner.spelt_as([id_])).meeting(owner.equals(alike)).any():
                    found.add(id_)
        return found

    def has_doubtful(self, subject: Subject) -> bool:
        with self._connect() as cursor:
            owner = self._owner(cursor)
            return owner.rows.meeting(owner.resembles(subject.ids)).any()

    def misses(self, subject: Subject) -> bool:
        with self._connect() as cursor:
            if self._owner(cursor).rows.any():
                owner = self._owner(cursor)
                return not owner.rows.meeting(owner.could_hold(subject.ids)).any()
            # `where` leaves no row at all. That is a mistake, or as likely as one, if it leaves out the subject's.
            owner = column_of(Rows(cursor, self.table), self.column, self.json_key)
            return owner.rows.meeting(owner.resembles(subject.ids)).any()

    def _connect(self) -> Any:
        return databases.connect(self.url, self.path, self.timeout)

    def _owner(self, cursor: Any) -> Column:
        """The column with the id, over the rows that `where` leaves."""
        rows = Rows(cursor, self.table)
        for name, value in self.where.items():
            column = column_of(rows, name)
            rows.meeting(f"({column.spelt_as([value])}) OR ({column.equals([value])})")
        return column_of(rows, self.column, self.json_key)

    def caveat(self) -> str:
        return databases.POSTGRESQL_CAVEAT if self.url else databases.SQLITE_CAVEAT
