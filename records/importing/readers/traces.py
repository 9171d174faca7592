"""All the text in a file, for a search: its titles, other sheets and broken rows too."""

import html
import re
from collections.abc import Iterator
from typing import IO

from records.importing.readers.source import open_text
from records.importing.readers.workbooks import is_workbook, workbook_parts

_JSON_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\[nrtbf]")
# Excel splits a cell's text where its style changes; any other tag parts two texts.
_STYLE_CHANGE = re.compile(r"</t>\s*</r>\s*<r>(?:<rPr>.{0,500}?</rPr>)?<t[^<>]*>")


def texts_in(file: IO[bytes], encoding: str) -> Iterator[str]:
    """Reads the file whole, so it is for small ones. Raises a `Problem` where it cannot tell what the file says."""
    if is_workbook(file):
        for part in workbook_parts(file):
            yield html.unescape(re.sub("<[^<>]*>", " ", _STYLE_CHANGE.sub("", part)))
        return
    with open_text(file, encoding) as stream:
        text = stream.read()
    yield text
    yield _JSON_ESCAPES.sub(_unescaped, text).replace("\\/", "/").replace('\\"', '"').replace('""', '"')


def _unescaped(match: re.Match[str]) -> str:
    if match[0][1] != "u":
        return " "
    return bytes.fromhex(match[0].replace("\\u", "")).decode("utf-16-be", errors="replace")
