"""Vectors from an OpenAI-compatible endpoint."""

import json
import time
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from typing import Any

import httpx
import urllib3
from django.conf import settings
from pydantic_core import from_json
from requests.utils import get_auth_from_url, get_environ_proxies, prepend_scheme_if_needed, select_proxy, urldefragauth

from records.recall.vectors.embedders import Embedder, EmbeddingFailed, TextRefused

BAD_INPUT_STATUSES = (400, 413, 422)
LONGEST_WAIT_SECONDS = 3600
KEPT_CONNECTIONS = 20
KEPT_SECONDS = 30  # a firewall may drop a connection that is idle for longer, and tell nobody


def bearer(api_key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {api_key}"} if api_key else {}


def seconds_to_wait(headers: Mapping[str, str]) -> float:
    """What `Retry-After` asks for, in seconds or as a date, or OpenAI's and Azure's finer `Retry-After-Ms`."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        if milliseconds := headers.get("Retry-After-Ms"):
            seconds = float(milliseconds) / 1000
        elif asked := headers.get("Retry-After"):
            seconds = mktime_tz(date) - time.time() if (date := parsedate_tz(asked)) else float(asked)
    return min(seconds, LONGEST_WAIT_SECONDS) if seconds > 0 else 0


def _login_in(url: str, header: str) -> dict[str, str]:
    login = get_auth_from_url(url)
    return {header: "Basic " + b64encode(":".join(login).encode()).decode()} if any(login) else {}


class EndpointEmbedder(Embedder):
    """Every recall calls it, so it uses urllib3, which takes less than half of httpx's time for a call."""

    def __init__(self, url: str, model: str) -> None:
        super().__init__(model)
        self.url = url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._pool: urllib3.HTTPConnectionPool | None = None
        self._pool_ends = 0.0

    def compute(self, texts: list[str], timeout: float) -> list[list[float]]:
        if not self.url.startswith(("http://", "https://")):
            raise EmbeddingFailed("MEMORY_ADMIN_EMBEDDINGS must be off, local, multilingual or an endpoint's URL.")
        if not self.model:
            raise EmbeddingFailed("Name the endpoint's model in MEMORY_ADMIN_EMBEDDINGS_MODEL.")
        pool, (_, target, login) = self._connections(), self._way
        body = json.dumps({"model": self.model, "input": texts}).encode()
        headers = {"Content-Type": "application/json"} | bearer(settings.EMBEDDINGS_API_KEY) | login
        try:
            reply = pool.urlopen("POST", target, body, headers, timeout=timeout, retries=False, assert_same_host=False)
        except urllib3.exceptions.HTTPError as error:
            raise EmbeddingFailed(f"The embedding endpoint did not answer ({type(error).__name__}).") from None
        if not 200 <= reply.status < 300:
            failure = TextRefused if reply.status in BAD_INPUT_STATUSES else EmbeddingFailed
            raise failure(
                f"The embedding endpoint answered with status {reply.status}.", seconds_to_wait(reply.headers)
            )
        items = from_json(reply.data)["data"]
        # Gemini leaves out an index of 0, and others every index.
        return [item["embedding"] for item in sorted(items, key=lambda item: item.get("index") or 0)]

    def _connections(self) -> urllib3.HTTPConnectionPool:
        if self._pool is None or time.monotonic() >= self._pool_ends:
            manager = self._way[0]
            manager.clear()
            self._pool, self._pool_ends = manager.connection_from_url(self.url), time.monotonic() + KEPT_SECONDS
        return self._pool

    @cached_property
    def _way(self) -> tuple[urllib3.PoolManager, str, dict[str, str]]:
        """What connects, what to ask for, and the URL's own login. Proxies and certificates are found as by httpx."""
        options: dict[str, Any] = {"maxsize": KEPT_CONNECTIONS, "ssl_context": httpx.create_ssl_context()}
        manager, target = urllib3.PoolManager(**options), urllib3.util.parse_url(self.url).request_uri
        if proxy := select_proxy(self.url, get_environ_proxies(self.url)):
            proxy = prepend_scheme_if_needed(proxy, "http")
            manager = urllib3.ProxyManager(proxy, proxy_headers=_login_in(proxy, "Proxy-Authorization"), **options)
            target = urldefragauth(self.url) if self.url.startswith("http://") else target
        return manager, target, _login_in(self.url, "Authorization")
