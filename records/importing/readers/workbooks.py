"""XLSX workbooks."""

import html
import re
import warnings
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import date, time
from itertools import islice
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from records.errors import Invalid, TooLarge
from records.importing.readers.columns import count_known
from records.importing.readers.number_formats import changes_ids, show_integer, show_text
from records.importing.readers.source import Source, check_size
from records.importing.readers.tables import HEAD_ROWS, Row, check_width, filled, is_spreadsheet_error, read_table

LAST_ROW = 1_048_576
NEAR_COLUMNS = 100
MAX_PARTS_BYTES = 20_000_000

# openpyxl warns of styles and extensions that it drops, none of which are read here.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def is_workbook(file: IO[bytes]) -> bool:
    file.seek(0)
    magic = file.read(4)
    file.seek(0)
    if magic == b"\xd0\xcf\x11\xe0":
        raise Invalid("The workbook is an old XLS, or has a password. Save it as XLSX or CSV.", code="unreadable")
    return magic == b"PK\x03\x04"


def workbook_parts(file: IO[bytes]) -> Iterator[str]:
    """The XML of a small workbook. One whose formats add to what its cells store has ids that are not in its XML."""
    with _damage_explained():
        archive = ZipFile(file)
        if sum(entry.file_size for entry in archive.infolist()) > MAX_PARTS_BYTES:
            raise TooLarge("The workbook is too large to be searched.")
        for name in archive.namelist():
            part = archive.read(name).decode(errors="replace")
            if any(changes_ids(html.unescape(each)) for each in re.findall('formatCode="([^"]*)"', part)):
                raise Invalid("The workbook shows numbers that it does not store.")
            yield part


@contextmanager
def open_workbook(file: IO[bytes], sheet: str, chosen: Mapping[str, str]) -> Iterator[Source]:
    import openpyxl  # not at the top: every process would load it to start

    with _damage_explained():
        # zipfile never unpacks more than the size that an entry declares.
        check_size(sum(entry.file_size for entry in ZipFile(file).infolist()), "The workbook unpacks to")
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with closing(workbook):
        sheets = {each.title: each for each in workbook.worksheets}
        yield Source("xlsx", _items(sheets, sheet, chosen), sheets=list(sheets))


def _items(sheets: dict[str, Any], name: str, chosen: Mapping[str, str]) -> Iterator[Any]:
    if name and name not in sheets:
        raise Invalid(f"The workbook has no sheet “{name}”. It has: {', '.join(sheets)}.", code="ambiguous_sheet")
    for sheet in [sheets[name]] if name else _sheet_with_records(sheets, chosen):
        yield from read_table(_rows(sheet), chosen)


def _sheet_with_records(sheets: dict[str, Any], chosen: Mapping[str, str]) -> list[Any]:
    heads = {
        name: head
        for name, sheet in sheets.items()
        if sheet.sheet_state == "visible" and (head := list(islice(filled(_rows(sheet)), HEAD_ROWS)))
    }
    names = [name for name, head in heads.items() if any(count_known(map(str, row), chosen) >= 2 for _, row in head)]
    names = names or list(heads)
    if len(names) > 1:
        raise Invalid(f"Several sheets hold rows: {', '.join(names)}. Choose one (--sheet).", code="ambiguous_sheet")
    return [sheets[name] for name in names]


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs declare a smaller range than they fill
    far_columns: dict[int, None] = {}
    with _damage_explained():
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if number > LAST_ROW:
                raise Invalid(f"The sheet has rows past the format's last, {LAST_ROW:,}.", code="unreadable")
            if cells:
                yield number, _shown(cells, far_columns)


def _shown(cells: tuple[Any, ...], far_columns: dict[int, None]) -> list[str]:
    """A row is as wide as its last cell is far, so the far columns that hold anything are moved up to the near ones."""
    from openpyxl.cell.read_only import EMPTY_CELL

    there = [cell for cell in cells[NEAR_COLUMNS:] if cell is not EMPTY_CELL]
    far = {cell.column: shown for cell in there if (shown := _as_shown(cell))}
    far_columns |= dict.fromkeys(far)
    check_width(NEAR_COLUMNS + len(far_columns))
    near = ["" if cell is EMPTY_CELL else _as_shown(cell) for cell in cells[:NEAR_COLUMNS]]
    return near + [far.get(column, "") for column in far_columns] if far else near


def _as_shown(cell: Any) -> str:
    """The cell as a CSV of it would have it, with dates in ISO 8601."""
    value = cell.value
    if cell.data_type == "e":
        return value if is_spreadsheet_error(value) else "#ERROR!"
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        if abs(value) >= 1e15:
            return f"{value:.14E}"  # a spreadsheet keeps 15 digits, so a longer id has lost its last ones
        if value == int(value):
            return show_integer(int(value), cell.number_format)
    if isinstance(value, str) and value:
        return show_text(value.replace("_x000D_", "").replace("\r\n", "\n"), cell.number_format)
    return "" if value is None else str(value)


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except (
        *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(SyntaxError, LookupError, TypeError, ValueError, OverflowError),
    ):
        raise Invalid(
            "The file is an archive, but no XLSX workbook that can be read. Unpack it, or save it as XLSX or CSV.",
            code="unreadable",
        ) from None
