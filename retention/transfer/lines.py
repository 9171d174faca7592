"""JSON Lines: a header, a line for each row, and a last line with a checksum, so that a cut or changed file shows."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from datetime import date, time
from typing import IO, Any
from uuid import UUID

from records.errors import Invalid

FORMAT = 1
MARK = "memory_admin_export"
# JSON leaves these as they are, and some programs split lines at them.
_LINE_BREAKS = {ord(each): f"\\u{ord(each):04x}" for each in "\x85\u2028\u2029"}

Line = dict[str, Any]


def encode(line: Line) -> bytes:
    text = json.dumps(line, ensure_ascii=False, separators=(",", ":"), default=_plain)
    if any(chr(code) in text for code in _LINE_BREAKS):
        text = text.translate(_LINE_BREAKS)
    return text.encode() + b"\n"


def _plain(value: Any) -> str:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    if isinstance(value, UUID):
        return str(value)
    raise TypeError(f"An export cannot hold a {type(value).__name__}.")


def sealed(header: Line, lines: Iterable[Line]) -> Iterator[bytes]:
    checksum = hashlib.sha256()
    for part in ([{"type": "header", MARK: FORMAT, **header}], lines):
        for data in map(encode, part):
            checksum.update(data)
            yield data
    yield encode({"type": "end", "sha256": checksum.hexdigest()})


def read_header(file: IO[bytes]) -> Line:
    file.seek(0)
    try:
        header = json.loads(file.readline(1024 * 1024))
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict) or MARK not in header:
        raise Invalid(
            "The file is not from export_workspace. Records alone, as export_records writes them, go in with "
            "import_records.",
            code="not_an_export",
        )
    if header[MARK] != FORMAT:
        raise Invalid(f"The export has format {header[MARK]}, and this release reads {FORMAT}. Upgrade first.")
    return header


def read_lines(file: IO[bytes]) -> Iterator[Line]:
    """The lines between the header and the end. Only once they are all read is the file known to be whole."""
    file.seek(0)
    checksum = hashlib.sha256()
    for number, data in enumerate(file, 1):
        try:
            line = json.loads(data)
            kind = line["type"]
        except (ValueError, RecursionError, TypeError, KeyError):
            raise Invalid(f"Line {number} of the export is cut off or damaged. Export again.", code="damaged") from None
        if kind == "end":
            if line.get("sha256") != checksum.hexdigest() or any(rest.strip() for rest in file):
                raise Invalid("The export was changed after it was written. Export again.", code="damaged")
            return
        checksum.update(data.rstrip(b"\r\n") + b"\n")
        if number > 1:
            yield line
    raise Invalid("The export is cut off: its last line is missing. Export again.", code="damaged")
