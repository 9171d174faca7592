"""Tables: finding the header among titles and empty rows, and reading CSV and TSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from django.conf import settings

from records.errors import Invalid, TooLarge
from records.importing.readers.columns import REFUSAL_COLUMNS, count_known
from records.importing.readers.source import HEAD_BYTES, Item, Source, lines_of, rewind

SEPARATORS = ",;\t|"
HEAD_ROWS = 50
MAX_COLUMNS = 2000
SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"}

Row = tuple[int, Sequence[Any]]


def read_csv(text: io.TextIOWrapper, chosen: Mapping[str, str]) -> Source:
    csv.field_size_limit(max(csv.field_size_limit(), settings.MAX_REQUEST_BYTES))
    head = rewind(text).read(HEAD_BYTES)
    separator = max(SEPARATORS, key=lambda each: _fit(head, each, chosen))
    return Source("csv", read_table(_rows(lines_of(rewind(text)), separator), chosen), text.encoding)


def read_table(rows: Iterable[Row], chosen: Mapping[str, str]) -> Iterator[Item]:
    rows = filled(rows)
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        return
    at = find_header(head, chosen)
    header = [str(cell).strip() for cell in head[at][1]]
    while not header[-1]:
        header.pop()
    check_width(len(header))
    names = [name or f"column {place}" for place, name in enumerate(header, 1)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise Invalid(f"Two columns are named “{twice[0][:40]}”. Rename one.", code="ambiguous_columns")
    is_our_download = REFUSAL_COLUMNS[1] in names
    for number, cells in chain(head[at + 1 :], rows):
        if [str(cell).strip().lstrip("\ufeff") for cell in cells[: len(header)]] == header:
            continue  # files joined end to end, or a header repeated on each printed page
        if is_our_download:
            cells = [_without_formula_guard(cell) for cell in cells]
        yield _item(number, names, cells)


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise TooLarge(f"The table has more than {MAX_COLUMNS:,} columns. Remove those that are not needed.")


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return ((number, cells) for number, cells in rows if any(str(cell).strip() for cell in cells))


def find_header(head: Sequence[Row], chosen: Mapping[str, str]) -> int:
    """The first row that names two fields and as many as any other; failing that, the first that is no title."""
    known = [count_known(map(str, cells), chosen) for _, cells in head]
    if max(known) >= 2:
        return known.index(max(known))
    widths = [sum(bool(str(cell).strip()) for cell in cells) for _, cells in head]
    usual = Counter(width for width in widths if width > 1).most_common(1)
    return next(at for at, width in enumerate(widths) if not usual or width >= usual[0][0])


def _item(number: int, names: list[str], cells: Sequence[Any]) -> Item:
    named = dict(zip(names, chain(cells, [""] * len(names)), strict=False))
    if beyond := [cell for cell in cells[len(names) :] if str(cell).strip()]:
        fault = f"The row has more cells than the header's {len(names)}. Put quotes around text with a separator in it."
        return Item(number, named | {"cells beyond the header": beyond}, fault)
    return Item(number, named)


def _without_formula_guard(cell: Any) -> Any:
    guarded = isinstance(cell, str) and cell.startswith("'") and cell[1:].lstrip().startswith(("=", "+", "-", "@"))
    return cell[1:] if guarded else cell


def _fit(head: str, separator: str, chosen: Mapping[str, str]) -> tuple[int, int]:
    """How well a separator suits: by the fields that the header then names, and by the rows of one width."""
    rows: list[Row] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
        rows.extend(islice(filled(enumerate(reader)), HEAD_ROWS))
    if not rows:
        return 0, 0
    header = rows[find_header(rows, chosen)][1]
    alike = sum(len(cells) == len(header) for _, cells in rows)
    return count_known(header, chosen), alike * (len(header) - 1)


def _rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    number = 0
    try:
        for number, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1):
            yield number, [cell.replace("\r\n", "\n") for cell in cells]
    except csv.Error:
        raise Invalid(
            f"Row {number + 1} has a quotation mark that is not closed at the end of its cell. "
            'Inside a quoted cell, write one as "".',
            code="unreadable",
        ) from None
