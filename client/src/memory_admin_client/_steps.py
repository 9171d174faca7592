"""Requests and their retries, with no I/O.

Each operation is written once, as a generator that yields what it needs done: a request, a pause, or a call of
the application's own function. `Client` and `AsyncClient` differ only in how they do those.
"""

import json
import random
import re
import uuid
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from numbers import Integral
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, quote

import httpx

from memory_admin_client._errors import ApiError, Unreachable, error_for

TOKEN_PREFIX = "mat_"
PAGE = 200
RETRIED_STATUSES = frozenset({429, 500, 502, 503, 504})
FIRST_PAUSE, LONGEST_BACKOFF = 0.5, 8.0
LONGEST_RETRY_AFTER = 60.0  # the server counts requests by the minute


class Send(NamedTuple):
    """Answered with the response, or with the `httpx.RequestError`."""

    method: str
    url: str
    content: bytes | None
    params: dict[str, Any] | None
    headers: dict[str, str]


class Pause(NamedTuple):
    seconds: float


class Call(NamedTuple):
    """Answered with `function(client, argument)`, where the client is the caller's. What that raises is thrown in."""

    function: Callable[[Any, Any], Any]
    caller: "Caller"
    argument: Any


T = TypeVar("T")
Steps = Generator[Send | Pause | Call, Any, T]


@dataclass(frozen=True)
class Caller:
    """Who calls which server, and about whom."""

    url: str
    secret: str = field(repr=False)
    retries: int
    customer: str | None = None
    purpose: str | None = None
    case: str | None = None
    run: str | None = None
    baseline: bool | None = None

    def __post_init__(self) -> None:
        if not re.match(r"https?://[^/]", self.url):
            raise ValueError("Give the server's address, such as https://memory.example.com, or set MEMORY_ADMIN_URL.")
        # Checked here, since the HTTP library would quote a malformed secret in its error.
        if not re.fullmatch(r"[!-~]+", self.secret):
            raise ValueError("Give a key or a token, with no spaces in it, or set MEMORY_ADMIN_KEY.")
        if self.retries < 0:
            raise ValueError("retries must not be negative.")
        if self.baseline is not None and self.run is None and not self.has_token:
            raise ValueError("baseline chooses the arm of a run, so name the run too.")

    @property
    def has_token(self) -> bool:
        return self.secret.startswith(TOKEN_PREFIX)

    @property
    def scope(self) -> dict[str, str]:
        return given(customer=self.customer, purpose=self.purpose, case=self.case, run=self.run)

    @property
    def headers(self) -> dict[str, str]:
        """These reach every route, so that the arm is chosen whichever call is a run's first."""
        arm = None if self.baseline is None else str(self.baseline).lower()
        named = given(Customer=self.customer, Run=self.run, Baseline=arm)
        return {f"Memory-Admin-{name}": quote(part, safe="") for name, part in named.items()}


def id_as_text(id: str | int | uuid.UUID, whose: str = "customer") -> str:
    if not isinstance(id, str | Integral | uuid.UUID) or isinstance(id, bool):
        raise TypeError(f"A {whose}'s id is text, a whole number or a UUID, not {type(id).__name__}.")
    return id if isinstance(id, str) else str(id)


def given(**parts: Any) -> dict[str, Any]:
    """The parts that are not None, with times as text."""
    return {name: as_sent(part) for name, part in parts.items() if part is not None}


def to_json(value: Any) -> str:
    """As the server shows a value in a record's text."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_sent(part: Any) -> Any:
    return part.isoformat() if isinstance(part, date) else part


def request(
    caller: Caller,
    method: str,
    path: str,
    body: Mapping[str, Any] | None = None,
    *,
    query: Mapping[str, Any] | None = None,
    idempotency_key: str | None = None,
) -> Steps[Any]:
    """Calls any route under /api/v1, such as `request("POST", "/holds", {...})`, and returns its JSON."""
    method = method.upper()
    headers = {"Authorization": f"Bearer {caller.secret}", "Content-Type": "application/json", **caller.headers}
    if method == "POST":
        idempotency_key = headers["Idempotency-Key"] = _checked_key(idempotency_key)
    content = None if body is None else json.dumps(dict(body), separators=(",", ":")).encode()
    path, query = split_query(path, query or {})
    send = Send(method, f"{caller.url}/api/v1/{path.lstrip('/')}", content, query or None, headers)
    attempt = 0
    while True:
        reply: httpx.Response | httpx.RequestError = yield send
        pause = backoff(attempt)
        if isinstance(reply, httpx.RequestError):
            if attempt == caller.retries:
                raise Unreachable(f"{type(reply).__name__}: {reply}", idempotency_key) from reply
        else:
            if reply.is_success:
                with suppress(ValueError):
                    return None if reply.status_code == 204 else reply.json()
            error = _error_of(reply, idempotency_key)
            pause = max(pause, error.retry_after or 0)
            if error.status not in RETRIED_STATUSES or attempt == caller.retries or pause > LONGEST_RETRY_AFTER:
                raise error
        yield Pause(pause)
        attempt += 1


def list_all(caller: Caller, path: str, **filters: Any) -> Steps[list[Any]]:
    """Every page of any list route, such as `list_all("/records", status="candidate")`, as JSON."""
    path, filters = split_query(path, filters)
    rows, query = [], {"limit": PAGE} | filters
    while True:
        page = yield from request(caller, "GET", path, query=query)
        rows += page["results"]
        if not page["next"]:
            return rows
        # Its parameters alone: behind a proxy, `next` may name a host that should not get the credential.
        query = query | dict(httpx.URL(page["next"]).params)


def split_query(path: str, more: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The bare path, and its parameters together with the others. httpx would keep only the others."""
    path, _, written = path.partition("?")
    query: dict[str, Any] = {}
    for name, part in [*parse_qsl(written, keep_blank_values=True), *given(**more).items()]:
        if name in query:
            raise ValueError(f"{name} is given twice in the query.")
        query[name] = part
    return path, query


def backoff(attempt: int, first: float = FIRST_PAUSE) -> float:
    return min(first * 2.0 ** min(attempt, 16), LONGEST_BACKOFF) * random.uniform(0.5, 1)


def _checked_key(key: str | None) -> str:
    if key is None:
        return str(uuid.uuid4())
    if not re.fullmatch(r"[!-~]{1,255}", key):
        raise ValueError("An idempotency key is 1 to 255 ASCII characters, with no spaces.")
    return key


def _error_of(response: httpx.Response, idempotency_key: str | None) -> ApiError:
    problem: dict[str, Any] = {
        "code": "unexpected_reply",
        "detail": "The reply is not from Memory Admin's API. Check the address, and any proxy on the way.",
    }
    with suppress(ValueError):
        document = response.json()
        if isinstance(document, dict) and {"code", "detail"} <= document.keys():
            problem = document
    problem |= {"status": response.status_code, "retry_after": _seconds_in(response.headers.get("Retry-After", ""))}
    return error_for(problem, idempotency_key)


def _seconds_in(retry_after: str) -> float | None:
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        return max((parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds(), 0)
    except (TypeError, ValueError):
        return None
