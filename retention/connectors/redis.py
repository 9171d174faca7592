import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import redis
from pydantic import Field, field_validator
from redis.backoff import NoBackoff
from redis.retry import Retry

from retention.connectors.base import CUSTOMER, Connector, ConnectorError, Subject, Text
from retention.connectors.spellings import as_a_word, with_uuid_spellings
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
            return len(self._keys_of(client, subject.ids))

    def delete(self, subject: Subject) -> None:
        with self._connect() as client:
            keys = list(self._keys_of(client, subject.ids))
            for start in range(0, len(keys), BATCH):
                client.unlink(*keys[start : start + BATCH])

    def confusable(self, ids: Sequence[str], others: Sequence[str]) -> set[str]:
        """Once any id has a separator, a key with more parts than its pattern may be of such an id, known or not."""
        marks = {mark for mark in self.separators if any(mark in other for other in others)}
        if not marks:
            return set()
        with self._connect() as client:
            return {
                id_
                for id_ in ids
                for key, pattern in self._keys_of(client, [id_]).items()
                if any(key.count(mark.encode()) > pattern.count(mark) for mark in marks)
            }

    def has_doubtful(self, subject: Subject) -> bool:
        with self._connect() as client:
            return any(True for _ in self._matching(client, with_uuid_spellings(subject.ids)))

    def misses(self, subject: Subject) -> bool:
        """Whether the patterns fit nobody's keys, while some key names the subject."""
        with self._connect() as client:
            for pattern in self.keys:
                keys = client.scan_iter(_escape(pattern.replace(CUSTOMER, "*"), keep="*"), count=BATCH)
                # `chat:{customer}` does not fit `chat:42:log`: its `:*` was forgotten.
                if any("*" in pattern or key.count(b":") == pattern.count(":") for key in keys):
                    return False
            return any(
                re.search(as_a_word([id_]), _text(key))
                for id_ in subject.ids
                for key in client.scan_iter(f"*{_escape(id_)}*", count=BATCH)
            )

    def caveat(self) -> str:
        return "Redis keeps deleted keys in its snapshot and append-only files until it rewrites them."

    def _keys_of(self, client: redis.Redis, ids: Sequence[str]) -> dict[bytes, str]:
        """The keys that read as one of these ids, each with the most exact pattern that fits it."""
        readers = {each: self._reader(each) for each in sorted(self.keys, key=lambda p: -len(p.replace("*", "")))}
        keys = {}
        for key in self._matching(client, ids):
            text = _text(key)
            readings = ((pattern, read[1]) for pattern, reader in readers.items() if (read := reader.fullmatch(text)))
            pattern, owner = next(readings, ("", None))
            if owner in ids:
                keys[key] = pattern
        return keys

    def _reader(self, pattern: str) -> re.Pattern[str]:
        """The id is at the first place that fits: `app:chat:42:7:log` is 42's under `app:*:{customer}:*`."""
        before, after = (".*?".join(map(re.escape, side.split("*"))) for side in pattern.split(CUSTOMER))
        id_ = f"[^{''.join(map(re.escape, self.separators))}]+" if self.separators else ".+"
        return re.compile(f"{before}({id_}){after}", re.DOTALL)

    def _matching(self, client: redis.Redis, ids: Sequence[str]) -> Iterator[bytes]:
        """Every key that a pattern gives for one of these ids, whoever else's it may be."""
        for pattern in self.keys:
            before, after = pattern.split(CUSTOMER)
            for id_ in ids:
                if "*" in pattern:
                    glob = _escape(before, keep="*") + _escape(id_) + _escape(after, keep="*")
                    yield from client.scan_iter(glob, count=BATCH)
                elif client.exists(key := before + id_ + after):
                    yield key.encode()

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


def _text(key: bytes) -> str:
    return key.decode(errors="surrogateescape")


def _escape(text: str, keep: str = "") -> str:
    return re.sub(r"[\\*?\[\]]", lambda match: match[0] if match[0] == keep else "\\" + match[0], text)
