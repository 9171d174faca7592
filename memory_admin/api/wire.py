"""JSON as it travels: a request's body in, a reply's body out."""

import json
import re
from datetime import UTC, date, datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest

from records.errors import Invalid, Problem, TooLarge

_BYTES_PER_PART, _PIECE_BYTES = 8, 65_536
_STRINGS_AND_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"|[\[\]{}]')


class UnsupportedMediaType(Problem):
    status, code = 415, "unsupported_media_type"


def read_json(request: HttpRequest) -> Any:
    """The body's value; an empty body is an empty object. NaN gets through, so that a field can refuse it by name."""
    raw = _read_within_limit(request)
    if not raw:
        return {}
    if request.content_type != "application/json":
        raise UnsupportedMediaType("Send JSON, with the header `Content-Type: application/json`.")
    check_parts(raw)
    try:
        return json.loads(raw.decode(), object_pairs_hook=_without_repeats)
    except RecursionError:
        cause = f"is nested more than {settings.MAX_JSON_DEPTH} deep."
        raise Invalid.at(_first_deep_field(raw.decode()), cause, "too_deep") from None
    except ValueError as error:
        raise Invalid(f"The body is not JSON in UTF-8: {error}.", code="malformed_json") from None


def check_request_size(length: str) -> None:
    if length.isdecimal() and int(length) > settings.MAX_REQUEST_BYTES:
        raise TooLarge(f"The request is over the limit of {settings.MAX_REQUEST_BYTES:,} bytes. Send less at a time.")


def check_parts(raw: bytes) -> None:
    """Before parsing: in memory, `{},` takes twenty times its three bytes."""
    most = settings.MAX_REQUEST_BYTES // _BYTES_PER_PART
    if _parts(raw) <= most:
        return
    raw, parts, is_in_string = raw.replace(b"\\\\", b"").replace(b'\\"', b""), 0, False
    for start in range(0, len(raw), _PIECE_BYTES):
        between_quotes = raw[start : start + _PIECE_BYTES].split(b'"')
        parts += _parts(b"".join(between_quotes[is_in_string::2]))
        is_in_string ^= len(between_quotes) % 2 == 0
        if parts > most:
            raise TooLarge(
                "The request holds too many values, lists and objects. "
                f"A batch holds at most {settings.MAX_BATCH_RECORDS:,} records, "
                f"and a value at most {settings.MAX_CONTENT_BYTES:,} bytes."
            )


def _parts(raw: bytes) -> int:
    return raw.count(b",") + 4 * (raw.count(b"{") + raw.count(b"["))


def _read_within_limit(request: HttpRequest) -> bytes:
    check_request_size(request.META.get("CONTENT_LENGTH", ""))
    # Django takes a body of no declared length for an empty one.
    stream = request.META.get("wsgi.input", request) if "Transfer-Encoding" in request.headers else request
    raw = stream.read(settings.MAX_REQUEST_BYTES + 1)
    check_request_size(str(len(raw)))
    return raw


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in pairs:
        if name in members:
            raise Invalid.at(name[:100], "appears twice in one object.")
        members[name] = value
    return members


def _first_deep_field(text: str) -> str:
    name, depth = "body", 0
    for match in _STRINGS_AND_BRACKETS.finditer(text):
        token = match[0]
        if not token.startswith('"'):
            depth += 1 if token in "[{" else -1
        elif depth == 1:
            name = token[1:-1][:100]
        if depth > 2 * settings.MAX_JSON_DEPTH:
            break
    return name


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    if isinstance(value, UUID | date):
        return str(value)
    raise TypeError(f"A reply cannot hold a {type(value).__name__}.")


def encode(value: Any) -> bytes:
    # An error may quote a lone surrogate, which only an escape can carry.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_as_text)
    return text.encode(errors="backslashreplace")
