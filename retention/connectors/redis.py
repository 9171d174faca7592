import re
from collections.abc import Iterator
from contextlib import contextmanager

import redis
from pydantic import Field, field_validator
from redis.backoff import NoBackoff
from redis.retry import Retry

from retention.connectors.base import CUSTOMER, Connector, ConnectorError, Subject, Text
from retention.models.connector import Fault

BATCH = 1000


class RedisKeys(Connector):
    kind = "redis"
    title = "Redis keys"

    url: Text
    keys: list[Text] = Field(min_length=1)

    @field_validator("url")
    @classmethod
    def _is_redis(cls, url: str) -> str:
        if not url.startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("must start with redis://, rediss:// or unix://")
        return url

    @field_validator("keys")
    @classmethod
    def _name_one_customer(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            if pattern.count(CUSTOMER) != 1:
                raise ValueError(f'each must have {CUSTOMER} once, as in "memory:{CUSTOMER}:*"')
            if any(mark == "*" or mark.isalnum() for mark in _separators(pattern)):
                raise ValueError(f"{CUSTOMER} needs a separator between it and *, or C-1 would match C-10")
        return patterns

    @property
    def separators(self) -> set[str]:
        return {mark for pattern in self.keys for mark in _separators(pattern)}

    def probe(self) -> None:
        with self._connect() as client:
            client.scan(count=1)

    def count(self, subject: Subject) -> int:
        with self._connect() as client:
            return len(self._keys_of(client, subject))

    def delete(self, subject: Subject) -> None:
        with self._connect() as client:
            keys = list(self._keys_of(client, subject))
            for start in range(0, len(keys), BATCH):
                client.unlink(*keys[start : start + BATCH])

    def caveat(self) -> str:
        return "Redis keeps deleted keys in its snapshot and append-only files until it rewrites them."

    def _keys_of(self, client: redis.Redis, subject: Subject) -> set[bytes]:
        keys: set[bytes] = set()
        for pattern in self.keys:
            before, after = pattern.split(CUSTOMER)
            for id_ in subject.ids:
                # Under "memory:{customer}:*", the keys of "a:b" cannot be told from those of "a".
                if any(mark in id_ for mark in _separators(pattern)):
                    raise ConnectorError(Fault.BAD_ID)
                if "*" in pattern:
                    glob = _escape(before, keep="*") + _escape(id_) + _escape(after, keep="*")
                    keys.update(client.scan_iter(glob, count=BATCH))
                elif client.exists(key := before + id_ + after):
                    keys.add(key.encode())
        return keys

    @contextmanager
    def _connect(self) -> Iterator[redis.Redis]:
        limits = {"socket_timeout": self.timeout, "socket_connect_timeout": self.timeout}
        try:
            with redis.Redis.from_url(self.url, retry=Retry(NoBackoff(), 0), **limits) as client:
                # One node of a cluster would scan only its own share of the keys, and report no error.
                if client.info("cluster").get("cluster_enabled"):
                    raise ConnectorError(Fault.REJECTED)
                yield client
        except (redis.AuthenticationError, redis.exceptions.NoPermissionError) as error:
            raise ConnectorError(Fault.DENIED) from error
        except redis.TimeoutError as error:
            raise ConnectorError(Fault.TIMEOUT) from error
        except redis.ConnectionError as error:
            raise ConnectorError(Fault.UNREACHABLE) from error


def _separators(pattern: str) -> list[str]:
    """The characters beside the id, on each side that has a wildcard."""
    before, after = pattern.split(CUSTOMER)
    return [side[0] for side in (before[::-1], after) if "*" in side]


def _escape(text: str, keep: str = "") -> str:
    return re.sub(r"[\\*?\[\]]", lambda match: match[0] if match[0] == keep else "\\" + match[0], text)
