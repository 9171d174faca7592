"""Retries and errors, against replies that a healthy server does not give."""

import asyncio
import pickle
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

import memory_admin_client as library
from memory_admin_client import ApiError, AsyncClient, Client, RateLimited, ServerError, Unreachable

URL = "http://127.0.0.1:1"


def problem(status, code="a_code", **headers):
    return httpx.Response(status, json={"status": status, "code": code, "detail": "Do this."}, headers=headers)


class Exchange:
    """Makes one call with either client, and keeps what was sent and how long it paused."""

    def __init__(self, is_async):
        self.is_async, self.sent, self.pauses = is_async, [], []

    def __call__(self, *replies, **options):
        replies = list(replies)

        def answer(request):
            self.sent.append(request)
            if isinstance(reply := replies.pop(0), Exception):
                raise reply
            return reply

        kind, http = (AsyncClient, httpx.AsyncClient) if self.is_async else (Client, httpx.Client)
        client = kind(URL, "mak_secret", http=http(transport=httpx.MockTransport(answer)), **options)
        result = client.request("POST", "/holds", {"reason": "Audit"})
        return asyncio.run(result) if self.is_async else result


@pytest.fixture(params=[False, True], ids=["sync", "async"])
def exchange(request, monkeypatch):
    exchange = Exchange(request.param)

    async def pause(seconds):
        exchange.pauses.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", pause)
    monkeypatch.setattr(time, "sleep", exchange.pauses.append)
    return exchange


def test_each_attempt_is_the_same_request_after_a_longer_pause(exchange):
    failures = httpx.ReadTimeout("slow"), httpx.Response(502, text="<h1>Bad gateway</h1>"), problem(503)
    assert exchange(*failures, httpx.Response(201, json={"id": 1})) == {"id": 1}
    assert len(exchange.sent) == 4
    assert len({(each.headers["Idempotency-Key"], each.content) for each in exchange.sent}) == 1
    assert all(longest / 2 <= pause <= longest for pause, longest in zip(exchange.pauses, [0.5, 1, 2], strict=True))

    exchange(httpx.Response(200, json={}))
    assert exchange.sent[-1].headers["Idempotency-Key"] != exchange.sent[0].headers["Idempotency-Key"]


def test_retry_after_is_obeyed_as_seconds_or_a_date_and_ignored_if_malformed(exchange):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=55), usegmt=True)
    exchange(*(problem(429, **{"Retry-After": each}) for each in ("17", date, "soon")), httpx.Response(204))
    seconds, until_date, ignored = exchange.pauses
    assert (seconds, 10 < until_date <= 55, ignored <= 2) == (17, True, True)


def test_a_long_retry_after_is_left_to_the_caller(exchange):
    with pytest.raises(RateLimited) as raised:
        exchange(problem(429, **{"Retry-After": "3600"}))
    assert (raised.value.retry_after, exchange.pauses) == (3600, [])


@pytest.mark.parametrize("error", [Unreachable, ServerError])
def test_giving_up_hands_over_the_key_to_try_again_with(exchange, error):
    failures = [problem(500) if error is ServerError else httpx.ConnectError("no") for _ in range(2)]
    with pytest.raises(error) as raised:
        exchange(*failures, retries=1)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert [each.headers["Idempotency-Key"] for each in exchange.sent] == [copy.idempotency_key] * 2
    assert str(copy) == str(raised.value)


def test_a_refusal_has_its_class_and_is_not_retried(exchange):
    names = {400: "Invalid", 401: "Unauthenticated", 403: "Forbidden", 404: "NotFound", 409: "Conflict"}
    names |= {410: "Erased", 413: "TooLarge", 415: "ApiError", 422: "Refused"}
    for status, name in names.items():
        with pytest.raises(ApiError, match=rf"Do this\. \({status} a_code\)") as raised:
            exchange(problem(status))
        assert type(raised.value) is getattr(library, name)
    assert len(exchange.sent) == len(names)


def test_a_page_or_a_redirect_is_not_taken_for_the_api(exchange):
    for reply in httpx.Response(200, text="<html>"), httpx.Response(307, headers={"Location": f"{URL}/elsewhere"}):
        with pytest.raises(ApiError, match="Check the address"):
            exchange(reply)
    assert len(exchange.sent) == 2


def test_a_bad_setup_is_refused_without_showing_the_secret(monkeypatch):
    monkeypatch.delenv("MEMORY_ADMIN_URL", raising=False)
    monkeypatch.setenv("MEMORY_ADMIN_KEY", "mak_from_the_environment")
    with pytest.raises(ValueError, match="MEMORY_ADMIN_URL"):
        Client()
    for key in "", "mak_sec\nret":  # an empty token must not fall back on the application's key
        with pytest.raises(ValueError, match="MEMORY_ADMIN_KEY") as raised:
            Client(URL, key)
        assert "mak_" not in str(raised.value)


def test_both_clients_have_the_same_methods():
    assert {name for name in dir(Client) if name[0] != "_"} == {name for name in dir(AsyncClient) if name[0] != "_"}
