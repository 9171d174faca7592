from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from pydantic import model_validator

from retention.connectors import databases
from retention.connectors.base import Connector, Subject, Text
from retention.connectors.databases import AbsolutePath, PostgresUrl, Rows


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
        with databases.connect(self.url, self.path, self.timeout) as cursor:
            rows = Rows(cursor, self.table)
            for column, value in self.where.items():
                rows.where(rows.quote(column), [value])
            owner = rows.json_member(self.column, self.json_key) if self.json_key else rows.quote(self.column)
            yield rows.where(owner, ids)

    def caveat(self) -> str:
        return databases.POSTGRESQL_CAVEAT if self.url else databases.SQLITE_CAVEAT
