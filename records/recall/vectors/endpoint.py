"""Vectors from an OpenAI-compatible endpoint."""

import httpx
from django.conf import settings

from records.recall.vectors.embedders import Embedder, EmbeddingFailed, TextRefused

BAD_INPUT_STATUSES = (400, 413, 422)


def bearer(api_key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {api_key}"} if api_key else {}


class EndpointEmbedder(Embedder):
    def __init__(self, url: str, model: str) -> None:
        super().__init__(model)
        self.url = url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self.client = httpx.Client()

    def compute(self, texts: list[str], timeout: float) -> list[list[float]]:
        if not self.url.startswith(("http://", "https://")):
            raise EmbeddingFailed("MEMORY_ADMIN_EMBEDDINGS must be off, local or an endpoint's URL.")
        if not self.model:
            raise EmbeddingFailed("Name the endpoint's model in MEMORY_ADMIN_EMBEDDINGS_MODEL.")
        body = {"model": self.model, "input": texts}
        try:
            reply = self.client.post(self.url, json=body, headers=bearer(settings.EMBEDDINGS_API_KEY), timeout=timeout)
        except httpx.TransportError as error:
            raise EmbeddingFailed(f"The embedding endpoint did not answer ({type(error).__name__}).") from None
        if not reply.is_success:
            failure = TextRefused if reply.status_code in BAD_INPUT_STATUSES else EmbeddingFailed
            raise failure(f"The embedding endpoint answered with status {reply.status_code}.")
        return [item["embedding"] for item in sorted(reply.json()["data"], key=lambda item: item["index"])]
