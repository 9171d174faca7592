"""From a file of any known format to rows under a record's own field names."""

import io
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import PurePath
from typing import IO, Any

from records.errors import Invalid, Problem
from records.importing.readers.columns import REFUSAL_COLUMNS, match_columns, plain, require_columns
from records.importing.readers.documents import read_json
from records.importing.readers.namespaces import customer_label
from records.importing.readers.options import Options
from records.importing.readers.source import Item, Source, check_size, open_text, rewind
from records.importing.readers.tables import read_csv
from records.importing.readers.tools import TOOLS, Cells, Fields, recognise
from records.importing.readers.workbooks import is_workbook, open_workbook

FORMATS = {"csv": "CSV", "xlsx": "XLSX", "json": "JSON", "jsonl": "JSON Lines"}
HEAD_ITEMS = 100
SAMPLE_ITEMS = 3

Watch = Callable[[Iterator[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Row:
    """One record to be, with its values still as the file spells them. `fields["fault"]` says why it cannot be one."""

    number: int
    fields: Fields


@dataclass
class Layout:
    """How a file is being read. It fills as the reading goes, so that it also says how far a refused file got."""

    format: str = ""
    tool: str = ""
    encoding: str = ""
    has_guessed_encoding: bool = False  # a legacy one, which only a person can confirm
    sheets: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # empty for a tool's export, which has its own rules
    examples: dict[str, list[Any]] = field(default_factory=dict)  # a few of each column's values
    sample: list[Item] = field(default_factory=list)
    preview: list[Row] = field(default_factory=list)  # what became of the sample

    @property
    def left_out(self) -> list[str]:
        return [name for name, target in self.columns.items() if target == "ignore" and name not in REFUSAL_COLUMNS]

    @property
    def description(self) -> str:
        return f"{self.tool} export ({FORMATS[self.format]})" if self.tool else FORMATS.get(self.format, "")


@contextmanager
def open_source(file: IO[bytes], name: str, options: Options, *, may_be_one_item: bool = False) -> Iterator[Source]:
    check_size(file.seek(0, io.SEEK_END))
    if is_workbook(file):
        with open_workbook(file, options.sheet, options.columns) as source:
            yield source
        return
    with open_text(file, options.encoding) as text:
        suffix, start = PurePath(name).suffix.lower(), rewind(text).read(4096).lstrip()
        is_json = suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".csv", ".tsv") and start[:1] in "[{")
        if is_json and start:
            yield read_json(text, suffix, may_be_one_item=may_be_one_item)
        else:
            yield read_csv(text, options.columns)


def read_rows(
    file: IO[bytes], name: str, options: Options, layout: Layout, look_ahead: Watch = iter
) -> Generator[Row, None, None]:
    """Raises a `Problem` for a fault of the whole file, which may come to light at any row.

    A LangGraph store is read twice, first to find its customers' label. That reading goes through `look_ahead`.
    """
    with open_source(file, name, options) as source:
        layout.format, layout.encoding, layout.sheets = source.format, source.encoding, source.sheets
        layout.has_guessed_encoding = not options.encoding and source.encoding[:3] not in ("", "utf")
        head = list(islice(source.items, HEAD_ITEMS))
        _survey(head, source, options, layout)
        items = chain(head, source.items)
        if layout.tool != "LangGraph" or options.namespace_label:
            yield from _rows(items, source, options, layout)
            return
        namespaces = (Cells(item.cells)["namespace"] for item in look_ahead(items))
        label = customer_label(namespaces, customer=options.customer)
    options = replace(options, namespace_label=label, encoding=source.encoding)
    with open_source(file, name, options) as source:
        yield from _rows(source.items, source, options, layout)


def _rows(items: Iterable[Item], source: Source, options: Options, layout: Layout) -> Iterator[Row]:
    names: tuple[str, ...] = ()
    targets: dict[str, str] = {}
    sampled = {item.row for item in layout.sample}
    for item in items:
        try:
            if tool := not layout.columns and recognise(cells := Cells(item.cells), is_table=source.is_table):
                found = TOOLS[tool](cells, options)
            else:
                if names != tuple(item.cells):
                    targets, names = match_columns(item.cells, options.columns), tuple(item.cells)
                    if layout.columns:
                        layout.columns |= {name: to for name, to in targets.items() if name not in layout.columns}
                found = [_by_column(item.cells, targets)]
        except Problem as problem:
            found = [{"more_metadata": item.cells, "fault": problem.detail}]
        for fields in found:
            fields |= {"fault": item.fault} if item.fault else {}
            row = Row(item.row, fields | ({"from_table": True} if source.is_table else {}))
            if len(layout.preview) < SAMPLE_ITEMS and item.row in sampled:
                layout.preview.append(row)
            yield row


def _survey(head: list[Item], source: Source, options: Options, layout: Layout) -> None:
    if not head:
        raise Invalid("The file holds no records.", code="empty_file")
    # Letters beyond ASCII are what show a wrong encoding.
    telling = sorted(head, key=lambda item: str(item.cells).isascii())
    layout.sample = sorted(telling[:SAMPLE_ITEMS], key=lambda item: item.row)
    for name, value in (cell for item in telling for cell in item.cells.items()):
        if len(seen := layout.examples.setdefault(name, [])) < SAMPLE_ITEMS and value not in (None, "", *seen):
            seen.append(value)
    readable = [item for item in head if not item.fault] or (head if source.is_table else [])
    if not readable:
        raise Invalid(f"No record can be read. Row {head[0].row}: {head[0].fault}", code="unreadable")
    tools = (recognise(Cells(item.cells), is_table=source.is_table) for item in readable)
    layout.tool = "" if options.columns else next(filter(None, tools), "")
    if layout.tool:
        return
    if "memoryadminexport" in map(plain, readable[0].cells):
        raise Invalid("This is the export of a whole workspace. Load it with load_workspace.", code="unreadable")
    layout.columns = {name: "ignore" for item in readable for name in item.cells}
    for item in readable:
        layout.columns |= match_columns(item.cells, options.columns)
    require_columns(layout.columns, options.columns, has_customer=bool(options.customer))


def _by_column(cells: dict[str, Any], targets: dict[str, str]) -> Fields:
    fields: Fields = {}
    for name, value in cells.items():
        if targets[name] == "metadata" and plain(name) != "metadata":
            if value not in ("", None):
                fields.setdefault("more_metadata", {})[name] = value
        elif targets[name] != "ignore":
            fields[targets[name]] = value
    return fields
