"""A file's rows, held on disk between reading and writing.

The whole file is read before anything is stored, so that a fault in its last line, or dates whose order only a late
row settles, cannot leave half an import. The spool is a temporary SQLite database, which has no name in any folder
and is gone when it is closed or the process dies.
"""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from records.importing.readers.dates import DateOrder
from records.importing.readers.drafts import date_texts
from records.importing.readers.reading import Row
from records.importing.readers.refusals import Refusal
from records.normal_forms import normalise


class Spool:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(
            "CREATE TABLE rows (number, customer, folded_customer, family, fields);"
            "CREATE TABLE refusals (number, cause, cells)"
        )

    def close(self) -> None:
        self._db.close()

    def fill(self, rows: Iterable[Row], date_order: DateOrder) -> int:
        def entries() -> Iterator[tuple[Any, ...]]:
            for row in rows:
                for text in date_texts(row.fields).values():
                    date_order.observe(row.number, text)
                customer = _name(row.fields.get("customer"))
                yield row.number, customer, customer.casefold(), _family(row), json.dumps(row.fields)

        return self._db.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", entries()).rowcount

    def rows(self, skip: int = 0) -> Iterator[Row]:
        for number, fields in self._db.execute(
            "SELECT number, fields FROM rows WHERE rowid > ? ORDER BY rowid", [skip]
        ):
            yield Row(number, json.loads(fields))

    def families(self, size: int) -> Iterator[Iterator[Row]]:
        """The rows that can repeat or replace each other: a customer's, or past `size` those of one key or text."""
        found = self._db.execute(
            "SELECT customer, CASE WHEN count(*) OVER (PARTITION BY customer) > ? THEN family END, number, fields "
            "FROM rows ORDER BY 1, 2, rowid",
            [size],
        )
        for _, family in groupby(found, key=lambda entry: entry[:2]):
            yield (Row(number, json.loads(fields)) for _, _, number, fields in family)

    def keep_refusals(self, refusals: Iterable[Refusal]) -> None:
        entries = ((each.row, each.cause, json.dumps(each.cells)) for each in refusals)
        self._db.executemany("INSERT INTO refusals VALUES (?, ?, ?)", entries)

    def refusals(self) -> Iterator[Refusal]:
        for number, cause, cells in self._db.execute("SELECT * FROM refusals ORDER BY number, rowid"):
            yield Refusal(number, cause, json.loads(cells))

    def ids_differing_by_case(self, stored: Iterable[str], limit: int) -> list[list[str]]:
        """Groups of ids that are one but for case, each with at least one id from the file."""
        self._db.executescript(
            "CREATE TABLE ids (folded, id, PRIMARY KEY (folded, id)) WITHOUT ROWID;"
            "INSERT OR IGNORE INTO ids SELECT folded_customer, customer FROM rows WHERE customer != ''"
        )
        self._db.executemany(
            "INSERT OR IGNORE INTO ids SELECT :folded, :id WHERE EXISTS (SELECT 1 FROM ids WHERE folded = :folded)",
            ({"folded": each.casefold(), "id": each} for each in stored),
        )
        groups = self._db.execute("SELECT json_group_array(id) FROM ids GROUP BY folded HAVING count(*) > 1")
        return [sorted(json.loads(ids)) for (ids,) in groups.fetchmany(limit)]


def _name(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value).strip()
    return normalise("NFC", text.encode(errors="replace").decode())


def _family(row: Row) -> int:
    """Too wide a family does no harm, so only a text's letters and digits count."""
    return hash(_name(row.fields.get("key")) or re.sub(r"\W", "", _name(row.fields.get("text")).casefold()))
