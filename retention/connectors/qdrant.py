import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import httpx
from pydantic import model_validator

from retention.connectors.base import Connector, ConnectorError, Subject, Text, fault_of_status
from retention.connectors.databases import AbsolutePath
from retention.connectors.spellings import look_alikes, numbers_among, with_uuid_spellings
from retention.models.connector import Fault

CAVEAT = "Qdrant keeps deleted points in its segments until it optimises them, and in earlier snapshots."
PAGE = 1000


def check_settings(url: str | None, path: str | None) -> None:
    if bool(url) == bool(path):
        raise ValueError("give either url, for a Qdrant server, or path, for a local folder")
    if url and not url.startswith(("http://", "https://")):
        raise ValueError("url: must start with https:// or http://")
    if not find_spec("qdrant_client"):
        raise ValueError("Qdrant needs its client: install memory-admin[qdrant]")


@contextmanager
def connect(url: str | None, path: str | None, api_key: str | None, timeout: float) -> Iterator[Any]:
    from qdrant_client import QdrantClient
    from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

    if path and not Path(path, "meta.json").exists():  # the client would start an empty store there
        raise ConnectorError(Fault.NOT_FOUND)
    try:
        client = QdrantClient(url, path=path, api_key=api_key, timeout=math.ceil(timeout), check_compatibility=False)
    except RuntimeError as error:  # another process has the local folder open
        raise ConnectorError(Fault.UNREACHABLE) from error
    try:
        with closing(client):
            yield client
    except UnexpectedResponse as error:
        raise ConnectorError(fault_of_status(error.status_code)) from error
    except ResponseHandlingException as error:
        timed_out = isinstance(error.source, httpx.TimeoutException)
        raise ConnectorError(Fault.TIMEOUT if timed_out else Fault.UNREACHABLE) from error


class Points:
    """The points of one collection whose payload has one of these ids in `field`."""

    def __init__(self, client: Any, collection: str, field: str, ids: Sequence[str]) -> None:
        from qdrant_client import models

        if not client.collection_exists(collection):
            raise ConnectorError(Fault.NOT_FOUND)
        self._client, self._collection, self._field, self._ids = client, collection, field, ids
        numbers = [each for each in numbers_among(ids) if isinstance(each, int) and str(each) in ids]
        matches = [models.MatchAny(any=list(ids)), *([models.MatchAny(any=numbers)] if numbers else [])]
        self._filter = models.Filter(
            should=[models.FieldCondition(key=field, match=match) for match in matches],
            # A point that lists several ids is the others' too.
            must_not=[models.FieldCondition(key=field, values_count=models.ValuesCount(gt=1))],
        )

    def count(self) -> int:
        return self._client.count(self._collection, self._filter, exact=True).count

    def any_is_a_number(self) -> bool:
        from qdrant_client import models

        numbers = [each for each in numbers_among(self._ids) if isinstance(each, int)]
        return bool(numbers) and self._any([models.FieldCondition(key=self._field, match=models.MatchAny(any=numbers))])

    def any_resembles(self) -> bool:
        """Whether a point has the same number or UUID, however it is written."""
        from qdrant_client import models

        # A range compares floating-point numbers, which cannot tell large whole ones from their neighbours.
        numbers = [each for each in numbers_among(self._ids) if isinstance(each, float) or abs(each) < 10**15]
        around = [models.Range(gt=each - 2 * math.ulp(each), lt=each + 2 * math.ulp(each)) for each in numbers]
        ranges = [models.FieldCondition(key=self._field, range=each) for each in around]
        texts = models.FieldCondition(key=self._field, match=models.MatchAny(any=with_uuid_spellings(self._ids)))
        return self._any([texts, *ranges]) or self.any_is_a_number()

    def field_is_unused(self) -> bool:
        """Payloads have no schema, so a misspelt field would count nothing, for ever and without an error."""
        from qdrant_client import models

        lacks_field = models.IsEmptyCondition(is_empty=models.PayloadField(key=self._field))
        with_field, _ = self._client.scroll(self._collection, models.Filter(must_not=[lacks_field]), 1)
        if not with_field:
            return bool(self._client.scroll(self._collection, limit=1, with_payload=False)[0])
        value = with_field[0].payload
        for name in self._field.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return isinstance(value, dict)  # the id lies deeper

    def _any(self, conditions: list[Any]) -> bool:
        from qdrant_client import models

        return bool(self._client.scroll(self._collection, models.Filter(should=conditions), 1, with_payload=False)[0])

    def payloads(self, *names: str) -> dict[str, dict[str, Any]]:
        found: dict[str, dict[str, Any]] = {}
        offset = None
        while True:
            page, offset = self._client.scroll(
                self._collection, self._filter, limit=PAGE, offset=offset, with_payload=list(names)
            )
            found |= {str(point.id): point.payload or {} for point in page}
            if offset is None:
                return found

    def delete(self) -> None:
        self._client.delete(self._collection, self._filter, wait=True)


class QdrantCollection(Connector):
    kind = "qdrant"
    title = "Qdrant collection"

    url: Text | None = None
    path: AbsolutePath | None = None
    api_key: Text | None = None
    collection: Text
    field: Text

    @model_validator(mode="after")
    def _can_connect(self) -> Self:
        check_settings(self.url, self.path)
        return self

    @contextmanager
    def _points_of(self, ids: Sequence[str]) -> Iterator[Points]:
        with connect(self.url, self.path, self.api_key, self.timeout) as client:
            yield Points(client, self.collection, self.field, ids)

    def probe(self) -> None:
        with self._points_of([]) as points:
            if points.field_is_unused():
                raise ConnectorError(Fault.NOT_FOUND)

    def count(self, subject: Subject) -> int:
        with self._points_of(subject.ids) as points:
            return points.count()

    def delete(self, subject: Subject) -> None:
        with self._points_of(subject.ids) as points:
            points.delete()

    def confusable(self, ids: Sequence[str], others: Sequence[str]) -> set[str]:
        found = set()
        for id_ in look_alikes(ids, others):
            with self._points_of([id_]) as points:
                if points.any_is_a_number():
                    found.add(id_)
        return found

    def has_doubtful(self, subject: Subject) -> bool:
        with self._points_of(subject.ids) as points:
            return points.any_resembles()

    def misses(self, subject: Subject) -> bool:
        with self._points_of(subject.ids) as points:
            return points.field_is_unused()

    def caveat(self) -> str:
        return CAVEAT
