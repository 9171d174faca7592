"""Gives index entries their vectors. A change of model makes every entry wait again."""

import logging
import math
import time
from functools import lru_cache
from typing import Any

from django.core.cache import cache
from django.db import connection, transaction
from django.db.models import F

from records.jobs import enqueue, resuming_task
from records.models import IndexEntry, Record
from records.recall.index import EMBED_TASK, searchable_text
from records.recall.ranking import pack
from records.recall.vectors.embedders import Embedder, EmbeddingFailed, TextRefused, current_embedder
from records.recall.vectors.progress import PROBLEM_KEY, lacking_vector_of, waiting_for
from records.sight import looking

logger = logging.getLogger(__name__)

BATCH_SIZE = 64
BATCH_SECONDS = 30
TURN_SECONDS = 5
_TURN_KEY = "embedding-turn"


def take_a_turn() -> None:
    """Works for a few seconds and then makes way, so that a large backlog does not hold up an erasure.

    One worker has the turn at a time. It keeps it for a moment afterwards, in which the hints that have piled up in
    the queue are dropped.
    """
    embedder = current_embedder()
    if not embedder or not cache.add(_TURN_KEY, True, 4 * BATCH_SECONDS):
        return
    pause, ends, had_caught_up = 0, time.monotonic() + TURN_SECONDS, False
    try:
        while settled := embed_batch(embedder):
            # Keeping pace with a stream of writes would take a batch for every one or two.
            if had_caught_up or time.monotonic() >= ends:
                pause = 1
                enqueue(EMBED_TASK, countdown=pause + 0.2)
                break
            had_caught_up = settled < BATCH_SIZE
        if cache.get(PROBLEM_KEY):
            _check_that_it_works(embedder)
            cache.delete(PROBLEM_KEY)
    except EmbeddingFailed as failure:
        logger.warning("%s", failure)
        cache.set(PROBLEM_KEY, f"{failure} Keyword search still finds every record.", None)
        pause = math.ceil(failure.rest_seconds)
    finally:
        cache.set(_TURN_KEY, True, pause)


def embed_batch(embedder: Embedder, size: int = BATCH_SIZE) -> int:
    """Returns how many entries it settled."""
    if not lacking_vector_of(embedder).exists():  # each turn ends so, and the query below takes long to plan
        return 0
    records: list[Any] = list(Record.objects.raw(*_next_records(embedder, size)))
    if not records:
        return 0
    vectors = _vectors(embedder, [searchable_text(record) for record in records])
    read = {record.pk: (record.folded, vector) for record, vector in zip(records, vectors, strict=True)}
    # While the model worked, a record may have been deleted or redacted. So this only updates, and only rows whose
    # text is still what was read. It never waits for a row, so it cannot deadlock with a sweep.
    with transaction.atomic(), connection.cursor() as cursor:
        current = IndexEntry.objects.select_for_update(skip_locked=True).filter(pk__in=read).values_list("pk", "folded")
        rows = [(read[pk][1], embedder.id, pk.hex) for pk, folded in current if folded == read[pk][0]]
        # Written out: `bulk_update` takes ten times as long, and every write pays a share.
        cursor.executemany("UPDATE records_indexentry SET vector = %s, vector_model = %s WHERE record_id = %s", rows)
    return len(rows)


@lru_cache(maxsize=4)
@looking(None)
def _next_records(embedder: Embedder, size: int) -> tuple[str, tuple[Any, ...]]:
    """Built once, since that takes the ORM longer than all the rest of a small batch."""
    of_the_record = {name: F(f"record__{name}") for name in ("id", "text", "key", "value")}
    return waiting_for(embedder).values("folded", **of_the_record)[:size].query.sql_with_params()


def _vectors(embedder: Embedder, texts: list[str]) -> list[bytes | None]:
    """A text that the model refuses gets none, and so does not block those behind it."""
    try:
        return [pack(vector) for vector in embedder.embed(texts, BATCH_SECONDS)]
    except TextRefused:
        if len(texts) == 1:
            _check_that_it_works(embedder)
            return [None]
        half = len(texts) // 2
        return _vectors(embedder, texts[:half]) + _vectors(embedder, texts[half:])


def _check_that_it_works(embedder: Embedder) -> None:
    embedder.embed(["hello"], BATCH_SECONDS)


@resuming_task(EMBED_TASK)
def embed() -> None:
    take_a_turn()
