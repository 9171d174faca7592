"""The language model that extraction asks: any OpenAI-compatible endpoint."""

from typing import Any

import httpx
from django.conf import settings

from records.extraction.prompt import REPLY_SCHEMA, ExtractionFailed, Message, memories_in
from records.recall.vectors.endpoint import BAD_INPUT_STATUSES, bearer

_LONGEST_WAIT_SECONDS = 3600


def is_configured() -> bool:
    return bool(settings.EXTRACTION_URL and settings.EXTRACTION_MODEL)


def ask_for_memories(messages: list[Message]) -> list[Any]:
    body = {"model": settings.EXTRACTION_MODEL, "messages": messages}
    shape = {"type": "json_schema", "json_schema": {"name": "memories", "schema": REPLY_SCHEMA}}
    reply = _post(body | {"response_format": shape})
    if reply.status_code in BAD_INPUT_STATUSES:  # not every endpoint knows `response_format`
        reply = _post(body)
    if reply.status_code in BAD_INPUT_STATUSES:
        raise ExtractionFailed("request_refused", final=True)
    if not reply.is_success:
        asked = reply.headers.get("Retry-After", "")
        wait = min(float(asked), _LONGEST_WAIT_SECONDS) if asked.isdecimal() else 0
        raise ExtractionFailed("rate_limited" if reply.status_code == 429 else "endpoint_error", retry_after=wait)
    try:
        return memories_in(reply.json()["choices"][0]["message"]["content"])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ExtractionFailed("malformed_reply") from None


def _post(body: dict[str, Any]) -> httpx.Response:
    url = settings.EXTRACTION_URL.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    try:
        return httpx.post(
            url, json=body, headers=bearer(settings.EXTRACTION_API_KEY), timeout=settings.EXTRACTION_TIMEOUT
        )
    except httpx.TimeoutException:
        raise ExtractionFailed("timeout") from None
    except (httpx.HTTPError, httpx.InvalidURL):
        raise ExtractionFailed("unreachable") from None
