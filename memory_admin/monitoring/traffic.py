"""Counts of requests. With Redis, every web process adds its own to one total, so any of them can be scraped."""

import json
import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from django.conf import settings
from redis import Redis, RedisError

BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, float("inf"))
SHARE_EVERY_SECONDS = 2
_KEY = "memory-admin:traffic:1"

# ("status", route, method, status), ("bucket", route, method, index in BUCKETS) or ("microseconds", route, method, 0)
Series = tuple[str, str, str, int]


@cache
def redis_client() -> Redis:
    return Redis.from_url(settings.REDIS_URL, **settings.REDIS_TIMEOUTS)


class Traffic:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._unshared: Counter[Series] = Counter()

    def count(self, route: str, method: str, status: int, seconds: float) -> None:
        with self._lock:
            self._unshared["status", route, method, status] += 1
            self._unshared["bucket", route, method, bisect_left(BUCKETS, seconds)] += 1
            self._unshared["microseconds", route, method, 0] += round(seconds * 1e6)

    def totals(self) -> Counter[Series]:
        """Raises RedisError: one process's share would look like a reset."""
        if not settings.REDIS_URL:
            with self._lock:
                return self._unshared.copy()
        self._share()
        stored: Any = redis_client().hgetall(_KEY)
        return Counter({tuple(json.loads(series)): int(count) for series, count in stored.items()})

    @contextmanager
    def sharing(self) -> Iterator[None]:
        """In the background, so that no request waits for it."""
        stopping = threading.Event()

        def keep_sharing() -> None:
            is_last = False
            while not is_last:
                is_last = stopping.wait(SHARE_EVERY_SECONDS)
                with suppress(RedisError):
                    self._share()

        thread = threading.Thread(target=keep_sharing, name="traffic", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()

    def _share(self) -> None:
        with self._lock:
            counts, self._unshared = self._unshared, Counter()
        pipeline = redis_client().pipeline()
        for series, count in counts.items():
            pipeline.hincrby(_KEY, json.dumps(series), count)
        try:
            pipeline.execute()
        except RedisError:
            with self._lock:
                self._unshared.update(counts)
            raise


traffic = Traffic()
