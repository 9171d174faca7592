"""Refused rows as a CSV file that a spreadsheet opens safely, and that can be put right and imported."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

from memory_admin.dashboard.export import BYTE_ORDER_MARK, as_cell
from records.importing.readers.columns import FIELDS, REFUSAL_COLUMNS
from records.importing.readers.refusals import Refusal


def refused_as_csv(refusals: Iterable[Refusal]) -> Iterator[str]:
    yield BYTE_ORDER_MARK + _line([*REFUSAL_COLUMNS, *FIELDS])
    for refusal in refusals:
        yield _line([refusal.row, refusal.cause, *(refusal.cells.get(name, "") for name in FIELDS)])


def _line(cells: list[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerow(map(as_cell, cells))
    return text.getvalue()
