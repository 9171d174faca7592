"""The language model that extraction and the judge ask: any OpenAI-compatible endpoint."""

from contextlib import suppress
from typing import Any

import httpx
from django.conf import settings

from records.extraction.conversation import Message
from records.extraction.prompt import REPLY_SCHEMA, ExtractionFailed, list_in
from records.recall.vectors.endpoint import BAD_INPUT_STATUSES, bearer, seconds_to_wait

_UNEXPECTED_SHAPE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_UNFINISHED = {
    **dict.fromkeys(["length", "model_length", "max_tokens"], "reply_cut_off"),
    "content_filter": "content_filtered",
    "error": "endpoint_error",
}


def is_configured() -> bool:
    return bool(settings.EXTRACTION_URL and settings.EXTRACTION_MODEL)


def ask_for_memories(messages: list[Message]) -> list[Any]:
    return ask_for_list("memories", REPLY_SCHEMA, messages)


def ask_for_list(name: str, schema: dict[str, Any], messages: list[Message]) -> list[Any]:
    """The reply is an object of that schema, with the list under that name."""
    body = {"model": settings.EXTRACTION_MODEL, "messages": messages}
    shape = {"type": "json_schema", "json_schema": {"name": name, "schema": schema}}
    reply = _post(body | {"response_format": shape})
    if reply.status_code in BAD_INPUT_STATUSES:  # not every endpoint knows `response_format`
        reply = _post(body)
    if reply.status_code in BAD_INPUT_STATUSES:
        raise ExtractionFailed("content_filtered" if _was_filtered(reply) else "request_refused")
    if not reply.is_success:
        code = "rate_limited" if reply.status_code == 429 else "endpoint_error"
        raise ExtractionFailed(code, retry_after=seconds_to_wait(reply.headers))
    try:
        return list_in(_answer_in(reply.json()), name)
    except _UNEXPECTED_SHAPE:
        raise ExtractionFailed("malformed_reply") from None


def _was_filtered(reply: httpx.Response) -> bool:
    """Azure refuses the request itself when its filter objects to the prompt."""
    with suppress(*_UNEXPECTED_SHAPE):
        return bool(reply.json()["error"]["code"] == "content_filter")
    return False


def _answer_in(completion: Any) -> str:
    if completion.get("error"):  # a gateway that has sent its 200 before the model fails
        raise ExtractionFailed("endpoint_error")
    choice = completion["choices"][0]
    # Gemini adds its cause, as in "content_filter: PROHIBITED_CONTENT".
    if code := _UNFINISHED.get(str(choice.get("finish_reason")).partition(":")[0].lower()):
        raise ExtractionFailed(code)
    if choice["message"].get("refusal") or choice.get("finish_reason") == "refusal":
        raise ExtractionFailed("model_refused")
    content = choice["message"]["content"]
    return content if isinstance(content, str) else "".join(part["text"] for part in content if part["type"] == "text")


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
