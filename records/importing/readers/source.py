"""What every reader yields, and the text that the readers of text start from."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

from django.conf import settings

from records.errors import Invalid, TooLarge
from records.importing.readers.encodings import encoding_of

HEAD_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Item:
    """A row of a table or an object of a JSON file, under the file's own names."""

    row: int  # as a spreadsheet or an editor numbers it; in a JSON array, the place in it
    cells: dict[str, Any]
    fault: str = ""  # why it cannot be read


@dataclass(frozen=True)
class Source:
    format: str  # csv, xlsx, json or jsonl
    items: Iterator[Item]
    encoding: str = ""
    sheets: list[str] = field(default_factory=list)

    @property
    def is_table(self) -> bool:
        return self.format in ("csv", "xlsx")


def check_size(size: int, what: str = "The file is") -> None:
    if size > settings.MAX_IMPORT_BYTES:
        raise TooLarge(
            f"{what} {size:,} bytes, over the limit of {settings.MAX_IMPORT_BYTES:,} "
            "(MEMORY_ADMIN_MAX_IMPORT_BYTES). Split it."
        )


def row_too_large(where: str) -> TooLarge:
    return TooLarge(f"{where} is over the limit of {settings.MAX_REQUEST_BYTES:,} bytes for one row.")


@contextmanager
def open_text(file: IO[bytes], encoding: str) -> Iterator[io.TextIOWrapper]:
    encoding = encoding or encoding_of(file.read(HEAD_BYTES))
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, newline="")
    try:
        yield text
    except UnicodeError:
        raise Invalid(
            f"Part of the file is not {encoding} text. Name its encoding (--encoding), or save it as UTF-8.",
            code="wrong_encoding",
        ) from None
    finally:
        text.detach()


def rewind(text: io.TextIOWrapper) -> io.TextIOWrapper:
    """Back to the first character after any byte-order mark."""
    text.seek(0)
    if text.read(1) != "\ufeff":
        text.seek(0)
    return text


def lines_of(text: io.TextIOWrapper) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(settings.MAX_REQUEST_BYTES + 1), ""), 1):
        if len(line) > settings.MAX_REQUEST_BYTES:
            raise row_too_large(f"Line {number}")
        yield line
