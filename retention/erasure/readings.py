"""A text as it is written, and as it reads once its escapes are undone. Each remembers where its characters were."""

import base64
import html
from collections.abc import Callable, Iterator
from functools import cached_property

import regex

from records.spelling import fold

Span = tuple[int, int]

# Each also matches its escape when that was escaped again, as in `%2540` and `&amp;#64;`.
_ESCAPE = regex.compile(
    r"""(?P<bytes>(?:%(?:25){0,3}|\\{1,8}x|=)
        (?:[0-7][0-9a-f]|[c-f][0-9a-f](?:(?:%(?:25){0,3}|\\{1,8}x|=)[89ab][0-9a-f]){1,3}))
    |(?P<unicode>\\{1,8}ud[89ab][0-9a-f]{2}\\{1,8}ud[c-f][0-9a-f]{2}|(?:\\{1,8}|%)u[0-9a-f]{4})
    |(?P<entity>&(?:amp;){0,3}(?:\#[0-9]{1,7}|\#x[0-9a-f]{1,6}|[a-z]{2,8});)
    |(?P<nothing>=(?:\r?\n|(?:\\{1,8}r)?\\{1,8}n)|\p{Cf}+|\\{1,8}(?=[^\w\s\\]))
    |(?P<space>(?-i:\\{1,8}[nrtbf])|</?(?!at>|dot>)[a-z]{1,6}\ ?/?>)
    |(?P<at>\ ?[\[({<]\ ?(?:at|@)\ ?[\])}>]\ ?|(?<=\w)\ (?:at|@)\ (?=[\w-]{1,63}+(?:\.\w|\ ?[\[({<]?dot\b)))
    |(?P<dot>\ ?[\[({<]\ ?(?:dot|\.)\ ?[\])}>]\ ?|(?<=\w)\ dot\ (?=\w))""",
    regex.I | regex.X,
)
_MAY_HAVE_ESCAPES = regex.compile(r"[%\\=&<\p{Cf}]|[ \[({<](?:at|dot|[@.])[ \])}>]", regex.I)
_BASE64 = regex.compile(r"(?<![A-Za-z0-9+_-])[A-Za-z0-9+_-][A-Za-z0-9+/_-]{11,}={0,2}")
_BASE64_IN_A_PATH = regex.compile(r"[A-Za-z0-9+_-]{12,}={0,2}")


class Reading:
    def __init__(self, text: str, origins: Callable[[], list[Span]] | None = None, *, is_guess: bool = False) -> None:
        self.text, self._trace, self.is_guess = text, origins, is_guess

    @cached_property
    def folded(self) -> "Reading":
        """In one letter case, with plain letters and digits for their fancy forms."""
        if self.text.isascii():
            return Reading(self.text.lower(), self._trace)
        return Reading(plain(self.text), self._folded_origins)

    def origin(self, start: int, end: int) -> Span:
        """Where this part of the reading stands in the text as it is written."""
        return (self._origins[start][0], self._origins[end - 1][1]) if self._trace else (start, end)

    @cached_property
    def _origins(self) -> list[Span]:
        return self._trace() if self._trace else []

    def _folded_origins(self) -> list[Span]:
        return [self.origin(*each.span()) for each in regex.finditer(r"\X", self.text) for _ in plain(each[0])]


def plain(text: str) -> str:
    """Cluster by cluster, so that each character of the result has one origin."""
    if text.isascii():
        return text.lower()
    folded = regex.sub(r"(?=[\x00-\x7f]?[^\x00-\x7f])\X", lambda each: fold(each[0]), text).translate(_ASCII_LOWER)
    return regex.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])) if digit[0].isdecimal() else digit[0], folded)


_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


def readings(text: str) -> Iterator[Reading]:
    yield Reading(text)
    if _MAY_HAVE_ESCAPES.search(text):
        escapes = list(_ESCAPE.finditer(text))
        # `=40` is an @ in a mail's source, but `tel=4420` has no escape.
        certain = [each for each in escapes if not (each["bytes"] or "").startswith("=")]
        for some in [certain, escapes] if len(certain) < len(escapes) else [escapes]:
            if some:
                yield _without(text, some)
    tokens = {each.span(): each[0] for pattern in (_BASE64, _BASE64_IN_A_PATH) for each in pattern.finditer(text)}
    for span, token in tokens.items():
        if decoded := _from_base64(token):
            yield _all_from(span, decoded)


def _without(text: str, escapes: list[regex.Match]) -> Reading:
    pieces: list[tuple[str, int, int | None]] = []  # with no end, it is as it was written
    done = 0
    for escape in escapes:
        pieces += [(text[done : escape.start()], done, None), (_meaning(escape), escape.start(), escape.end())]
        done = escape.end()
    pieces.append((text[done:], done, None))

    def origins() -> list[Span]:
        return [
            (start, end) if end else (start + offset, start + offset + 1)
            for piece, start, end in pieces
            for offset in range(len(piece))
        ]

    return Reading("".join(piece for piece, *_ in pieces), origins)


def _meaning(escape: regex.Match) -> str:
    written = escape[0]
    match escape.lastgroup:
        case "bytes":
            digits = regex.findall(r"(?:%(?:25){0,3}|x|=)([0-9a-f]{2})", written, regex.I)
            return bytes.fromhex("".join(digits)).decode(errors="replace")
        case "unicode":
            return bytes.fromhex(regex.sub(r"[\\%uU]", "", written)).decode("utf-16-be", errors="replace")
        case "entity":
            return html.unescape(regex.sub("(?:amp;)+(?=.)", "", written))
    return {"space": " ", "at": "@", "dot": "."}.get(escape.lastgroup or "", "")


def _from_base64(token: str) -> str:
    try:
        return base64.urlsafe_b64decode(token + "==").decode()
    except ValueError:
        return ""


def _all_from(span: Span, text: str) -> Reading:
    return Reading(text, lambda: [span] * len(text), is_guess=True)
