"""Vectors from an OpenAI-compatible endpoint."""

import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

import httpx
from django.conf import settings

from records.recall.vectors.embedders import Embedder, EmbeddingFailed, TextRefused

BAD_INPUT_STATUSES = (400, 413, 422)
LONGEST_WAIT_SECONDS = 3600


def bearer(api_key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {api_key}"} if api_key else {}


def seconds_to_wait(reply: httpx.Response) -> float:
    """What `Retry-After` asks for, in seconds or as a date, or OpenAI's and Azure's finer `Retry-After-Ms`."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        if milliseconds := reply.headers.get("Retry-After-Ms"):
            seconds = float(milliseconds) / 1000
        elif asked := reply.headers.get("Retry-After"):
            seconds = mktime_tz(date) - time.time() if (date := parsedate_tz(asked)) else float(asked)
    return min(seconds, LONGEST_WAIT_SECONDS) if seconds > 0 else 0


class EndpointEmbedder(Embedder):
    def __init__(self, url: str, model: str) -> None:
        super().__init__(model)
        self.url = url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self.client = httpx.Client()

    def compute(self, texts: list[str], timeout: float) -> list[list[float]]:
        if not self.url.startswith(("http://", "https://")):
            raise EmbeddingFailed("MEMORY_ADMIN_EMBEDDINGS must be off, local, multilingual or an endpoint's URL.")
        if not self.model:
            raise EmbeddingFailed("Name the endpoint's model in MEMORY_ADMIN_EMBEDDINGS_MODEL.")
        body = {"model": self.model, "input": texts}
        try:
            reply = self.client.post(self.url, json=body, headers=bearer(settings.EMBEDDINGS_API_KEY), timeout=timeout)
        except httpx.TransportError as error:
            raise EmbeddingFailed(f"The embedding endpoint did not answer ({type(error).__name__}).") from None
        if not reply.is_success:
            failure = TextRefused if reply.status_code in BAD_INPUT_STATUSES else EmbeddingFailed
            raise failure(f"The embedding endpoint answered with status {reply.status_code}.", seconds_to_wait(reply))
        # Gemini leaves out an index of 0, and others every index.
        return [item["embedding"] for item in sorted(reply.json()["data"], key=lambda item: item.get("index") or 0)]
