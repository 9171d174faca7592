"""All the text in a file, for a search: its titles, other sheets and broken rows too."""

import html
import io
import re
from collections.abc import Iterator
from typing import IO

from records.importing.readers.source import open_text
from records.importing.readers.workbooks import is_workbook, workbook_parts

PIECE, OVERLAP = 64_000, 2000  # characters
# Excel splits a cell's text where its style changes; any other tag parts two texts.
_STYLE_CHANGE = re.compile(r"</t>\s*</r>\s*<r>(?:<rPr>.{0,500}?</rPr>)?<t[^<>]*>")


def texts_in(file: IO[bytes], encoding: str) -> Iterator[str]:
    """In pieces that overlap, with escapes as they are. Raises a `Problem` where it cannot tell what the file says."""
    if is_workbook(file):
        for part in workbook_parts(file):
            yield from _pieces(io.StringIO(html.unescape(re.sub("(?:<[^<>]*>)+", "\t", _STYLE_CHANGE.sub("", part)))))
        return
    with open_text(file, encoding) as stream:
        yield from _pieces(stream)


def _pieces(stream: IO[str]) -> Iterator[str]:
    """Cut between lines where it can, since half of one id may be another."""
    tail = ""
    while piece := stream.read(PIECE):
        text = tail + piece + stream.readline(PIECE)
        yield text
        tail = re.sub(r"^[^\s,;]{0,300}", "", text[-OVERLAP:])
