"""The column of an `sql` entry that holds customers' ids, as conditions on its rows.

A row is *spelt* as an id if it reads exactly the same. It *equals* an id if the column's own type or collation says
so, as for "ANN" and "ann" in `citext`, or 00417 and 417 in an integer. It *resembles* an id if it equals it, lists it,
or has the same UUID written another way.
"""

import json
from collections.abc import Sequence
from contextlib import suppress

import psycopg

from retention.connectors.databases import Rows
from retention.connectors.spellings import numbers_among, uuids_among, with_uuid_spellings


class Column:
    def __init__(self, rows: Rows, name: str) -> None:
        self.rows, self.sql = rows, rows.column(name)

    def spelt_as(self, ids: Sequence[str]) -> str:
        return self.rows.is_among(self.sql, ids)

    def equals(self, ids: Sequence[str]) -> str:
        raise NotImplementedError

    def resembles(self, ids: Sequence[str]) -> str:
        return self.equals(with_uuid_spellings(ids))

    def could_hold(self, ids: Sequence[str]) -> str:
        """True of a row whose value is of a sort that one of these ids could be."""
        raise NotImplementedError

    def _is_no_document(self) -> str:
        """JSON that is kept as text has its id inside."""
        return f"""substr(CAST({self.sql} AS TEXT), 1, 2) NOT IN ('{{"', '["', '[{{')"""


def column_of(rows: Rows, name: str, json_key: str | None = None) -> Column:
    # A key with dots is a member of that very name, or else a path.
    paths = [[json_key], json_key.split(".")] if json_key else [[]]
    if rows.is_sqlite:
        return SqliteMember(rows, name, paths) if json_key else SqliteColumn(rows, name)
    type_ = rows.type_of(name)
    if json_key or type_ in ("json", "jsonb"):
        return PostgresMember(rows, name, paths)
    return PostgresColumn(rows, name, type_)


class PostgresColumn(Column):
    def __init__(self, rows: Rows, name: str, type_: str) -> None:
        super().__init__(rows, name)
        self.type = type_

    def spelt_as(self, ids: Sequence[str]) -> str:
        # A UUID is the same however it is written, and this type keeps no spelling.
        return self.equals(ids) if self.type == "uuid" else super().spelt_as(ids)

    def equals(self, ids: Sequence[str]) -> str:
        listed = f"{self.rows.parameter(self._fitting(ids))}::text[]"
        if self.type.endswith("[]"):
            return f"{self.sql} && {listed}::{self.type}"
        if self.type.endswith(".citext"):  # off the search path, where its own = is not found
            return f"lower({self.sql}::text) IN (SELECT lower(unnest({listed})))"
        return f"{self.sql} = ANY({listed}::{self.type}[])"

    def resembles(self, ids: Sequence[str]) -> str:
        packed = [f"\\x{each.hex}" for each in uuids_among(ids) if self.type == "bytea"]
        return super().resembles([*ids, *packed])

    def could_hold(self, ids: Sequence[str]) -> str:
        if not self._fitting(ids):
            return "false"
        return f"{self.sql} IS NOT NULL" if self.type.endswith("[]") else self._is_no_document()

    def _fitting(self, ids: Sequence[str]) -> list[str]:
        cursor, fitting = self.rows.cursor, []
        for id_ in ids:
            with suppress(psycopg.DataError), cursor.connection.transaction():
                cursor.execute(f"SELECT $1::text::{self.type.removesuffix('[]')}", [id_])
                fitting.append(id_)
        return fitting


class PostgresMember(Column):
    def __init__(self, rows: Rows, name: str, paths: list[list[str]]) -> None:
        super().__init__(rows, name)
        self.document, self.paths = f"{self.sql}::jsonb", paths

    def spelt_as(self, ids: Sequence[str]) -> str:
        return self.rows.is_among(self._member("->>") if self.paths[0] else f"({self.document} #>> '{{}}')", ids)

    def equals(self, ids: Sequence[str]) -> str:
        values = [json.dumps(each) for each in (*ids, *numbers_among(ids))]
        return f"{self._member('->')} @> ANY({self.rows.parameter(values)}::text[]::jsonb[])"

    def could_hold(self, ids: Sequence[str]) -> str:
        sorts = ["string", "array", *(["number"] if numbers_among(ids) else [])]
        return self.rows.is_among(f"jsonb_typeof({self._member('->')})", sorts)

    def _member(self, arrow: str) -> str:
        key, path = self.paths[0], self.paths[-1]
        if not key:
            return self.document
        named = f"({self.document} {arrow} {self.rows.parameter(key[0])}::text)"
        if key == path:
            return named
        return f"coalesce({named}, {self.document} #{arrow[1:]} {self.rows.parameter(path)}::text[])"


class SqliteColumn(Column):
    def equals(self, ids: Sequence[str]) -> str:
        return _sqlite_equals(self.rows, self.sql, ids)

    def could_hold(self, ids: Sequence[str]) -> str:
        sort = "true" if numbers_among(ids) else f"typeof({self.sql}) IN ('text', 'blob')"
        return f"{sort} AND {self._is_no_document()}"


class SqliteMember(Column):
    def __init__(self, rows: Rows, name: str, paths: list[list[str]]) -> None:
        super().__init__(rows, name)
        self.paths = ["$" + "".join(f".{json.dumps(key, ensure_ascii=False)}" for key in path) for path in paths]

    def spelt_as(self, ids: Sequence[str]) -> str:
        return self.rows.is_among(self._member("json_extract"), ids)

    def equals(self, ids: Sequence[str]) -> str:
        equal = _sqlite_equals(self.rows, "part.value", ids)
        parts = (f"json_each({self.sql}, {self.rows.parameter(path)})" for path in self.paths)
        return " OR ".join(f"EXISTS (SELECT 1 FROM {each} part WHERE {equal})" for each in parts)

    def could_hold(self, ids: Sequence[str]) -> str:
        sorts = ["text", "array", *(["integer", "real"] if numbers_among(ids) else [])]
        return self.rows.is_among(self._member("json_type"), sorts)

    def _member(self, function: str) -> str:
        return f"coalesce({', '.join(f'{function}({self.sql}, {self.rows.parameter(each)})' for each in self.paths)})"


def _sqlite_equals(rows: Rows, expression: str, ids: Sequence[str]) -> str:
    texts = ", ".join(map(rows.parameter, [*ids, *(each.bytes for each in uuids_among(ids))]))
    numbers = ", ".join(map(rows.parameter, numbers_among(ids)))
    return f"{expression} IN ({texts}) OR (typeof({expression}) != 'text' AND {expression} IN ({numbers}))"
