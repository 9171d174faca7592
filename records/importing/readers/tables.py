"""Tables: finding the header among titles and empty rows, and reading CSV and TSV."""

import csv
import io
import re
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
# A spreadsheet words its errors in its own language: #REF! is #BEZUG!, and #N/A is #Н/Д. These have no mark to go by.
_UNMARKED_ERRORS = {"#NV", "#YOK", "#HIÁNYZIK", "#NENÍ_K_DISPOZICI", "#NEDOSTUPNÝ", "#GETTING_DATA"}
_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w ./]{1,24}[!?]|#[^\W\d]/[^\W\d]{1,2}|#{3,}|(?:Err|Fehler):\d{3}")
_LABEL_OR_FIGURE = re.compile(r".*:|[\d\W]+(?:T[\d\W]+Z?)?")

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


def is_spreadsheet_error(cell: Any) -> bool:
    text = cell.strip() if isinstance(cell, str) else ""
    return text in _UNMARKED_ERRORS or bool(_ERROR.fullmatch(text) and (text[0] != "#" or text == text.upper()))


def find_header(head: Sequence[Row], chosen: Mapping[str, str]) -> int:
    """The row that names the most fields, unless it lies inside a table; failing that, the first that is no title."""
    rows = [[str(cell).strip() for cell in cells] for _, cells in head]
    known = [count_known(cells, chosen) for cells in rows]
    best = max(range(len(rows)), key=lambda at: (known[at], _has_only_names(rows[at])))
    if known[best] < 2:
        usual = Counter(width for width in map(_width, rows) if width > 1).most_common(1)
        model = next((cells for cells in rows if usual and _width(cells) == usual[0][0]), [])
        return next(at for at, cells in enumerate(rows) if _is_as_wide(cells, model))
    # Values such as "observation" and "customer" are names of fields too, but an id and a text stand beside them.
    if _width(rows[best]) - known[best] >= 2:
        for at, cells in enumerate(rows[:best]):
            stands_apart = at + 1 == best and head[at][0] + 1 < head[best][0]
            if _is_as_wide(cells, rows[best]) and _has_only_names(cells) and not stands_apart:
                return at
    return best


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _is_as_wide(cells: list[str], other: list[str]) -> bool:
    """A header may leave one column without a name, as a data frame's does."""
    if _width(cells) >= _width(other):
        return True
    return _width(cells) >= max(2, _width(other) - 1) and any(cells[_width(other) - 1 :])


def _has_only_names(cells: list[str]) -> bool:
    """A title that fills several cells has a date or a label such as "Exported by:" among them."""
    return not any(_LABEL_OR_FIGURE.fullmatch(cell[:100]) for cell in cells if cell != "#")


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
