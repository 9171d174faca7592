"""mem0's open-source store, reached where it keeps its data, because its own delete leaves history and messages.

History rows name a memory and not its owner. So the ids are collected from the vectors, and their history is emptied
first. The empty rows go last: after a run that was killed half-way, they show that this is the right history file.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Self, get_args

from pydantic import model_validator

from retention.connectors import databases, qdrant
from retention.connectors.base import Connector, ConnectorError, Subject, Text
from retention.connectors.databases import AbsolutePath, Rows
from retention.connectors.spellings import with_uuid_spellings
from retention.models.connector import Fault

Scope = Literal["user_id", "agent_id", "run_id"]

EMPTIED = "ERASING"  # as the `event` of a history row
LINKS = "linked_memory_ids"
SCOPE_ESCAPES = str.maketrans({"%": "%25", "&": "%26", "=": "%3D"})


class PgvectorPoints:
    """`qdrant.Points` for mem0's table of id, vector and payload."""

    def __init__(self, cursor: Any, table: str, field: str, ids: Sequence[str]) -> None:
        self._rows, self._with_field = Rows(cursor, table), Rows(cursor, table)
        self._rows.where(f"(payload ->> {self._rows.parameter(field)}::text)", ids)
        self._with_field.meeting(f"payload ->> {self._with_field.parameter(field)}::text IS NOT NULL")

    def field_is_unused(self) -> bool:
        return not self._with_field.any()

    def count(self) -> int:
        return self._rows.count()

    def delete(self) -> None:
        self._rows.delete()

    def payloads(self, *_: str) -> dict[str, dict[str, Any]]:
        return dict(self._rows.select("id::text", "payload"))


Collection = PgvectorPoints | qdrant.Points


class Mem0(Connector):
    kind = "mem0"
    title = "mem0"

    vector_store: Literal["pgvector", "qdrant"]
    url: Text | None = None
    path: AbsolutePath | None = None
    api_key: Text | None = None
    collection: Text = "mem0"
    history: AbsolutePath
    field: Scope = "user_id"
    purge_deleted_history: bool = False

    @model_validator(mode="after")
    def _can_connect(self) -> Self:
        if self.vector_store == "qdrant":
            qdrant.check_settings(self.url, self.path)
        elif self.path or not (self.url or "").startswith(("postgres://", "postgresql://")):
            raise ValueError("url: pgvector needs one that starts with postgresql://, and no path")
        return self

    def probe(self) -> None:
        with self._collections([]) as collections, self._history() as cursor:
            for each in (*collections, *self._traces(cursor, [], collections)):
                each.count()

    def count(self, subject: Subject) -> int:
        with self._collections(subject.ids) as collections, self._history() as cursor:
            return sum(each.count() for each in (*collections, *self._traces(cursor, subject.ids, collections)))

    def delete(self, subject: Subject) -> None:
        with self._collections(subject.ids) as collections, self._history() as cursor:
            memories = list(collections[0].payloads(LINKS))
            if len(Rows(cursor, "history").where("memory_id", memories).select("DISTINCT memory_id")) < len(memories):
                raise ConnectorError(Fault.NO_HISTORY)  # and the vectors stay, as the only way to the real one
            traces = self._traces(cursor, subject.ids, collections)
            emptying = f"old_memory = NULL, new_memory = NULL, actor_id = NULL, event = '{EMPTIED}'"
            Rows(cursor, "history").where("memory_id", memories).update(emptying)
            for rows in traces:
                rows.delete()
            # Once the vectors are gone, no later count can find these rows.
            if any(rows.count() for rows in self._traces(cursor, subject.ids, collections) + traces):
                raise ConnectorError(Fault.STILL_THERE)
            for collection in collections:
                collection.delete()
        with self._history() as cursor:
            Rows(cursor, "history").where("memory_id", memories).delete()
            if self.purge_deleted_history:
                Rows(cursor, "history").where("memory_id", _deleted_memories(cursor)).delete()

    def has_doubtful(self, subject: Subject) -> bool:
        with self._collections(with_uuid_spellings(subject.ids)) as collections:
            return any(each.count() for each in collections)

    def misses(self, subject: Subject) -> bool:
        """Whether the subject is there as mem0's user, or under another field while no memory has this one."""
        with self._collections([]) as (memories, *_):
            fields = get_args(Scope) if memories.field_is_unused() else ["user_id"]
        for field in set(fields) - {self.field}:
            with self._collections(subject.ids, field) as (memories, *_):
                if memories.count():
                    return True
        return False

    def caveat(self) -> str:
        with self._history() as cursor:
            ownerless = len(_deleted_memories(cursor))
        caveats = [
            qdrant.CAVEAT if self.vector_store == "qdrant" else databases.POSTGRESQL_CAVEAT,
            databases.SQLITE_CAVEAT,
        ]
        if ownerless:
            caveats.insert(
                0,
                f"mem0's history still has the text of memories that mem0 itself deleted earlier ({ownerless:,} in "
                "all). It does not record whose they were, so some may be this customer's.",
            )
        return " ".join(caveats)

    def _history(self) -> Any:
        return databases.sqlite(self.history, self.timeout)

    @contextmanager
    def _collections(self, ids: Sequence[str], field: str = "") -> Iterator[list[Collection]]:
        """The memories, then the names that mem0 picked out of them, if it has made that collection."""
        entities, field = f"{self.collection}_entities", field or self.field
        if self.vector_store == "qdrant":
            with qdrant.connect(self.url, self.path, self.api_key, self.timeout) as client:
                names = [self.collection, *([entities] if client.collection_exists(entities) else [])]
                yield [qdrant.Points(client, name, field, ids) for name in names]
        else:
            with databases.postgresql(str(self.url), self.timeout) as cursor:
                names = [self.collection, *([entities] if Rows(cursor, entities).exists() else [])]
                yield [PgvectorPoints(cursor, name, field, ids) for name in names]

    def _traces(self, cursor: sqlite3.Cursor, ids: Sequence[str], collections: list[Collection]) -> list[Rows]:
        """The subject's rows in the history database."""
        memories, *entities = (each.payloads(LINKS) for each in collections)
        # A memory that mem0 deleted is known by an entity that still links to it, or by its speaker's name.
        linked = [id_ for each in entities for payload in each.values() for id_ in payload.get(LINKS) or []]
        spoken = Rows(cursor, "history").where("actor_id", ids).where("is_deleted", ["1"]).select("memory_id")
        traces = [Rows(cursor, "history").where("memory_id", [*memories, *linked, *(id_ for (id_,) in spoken)])]
        traces[0].meeting(f"event IS NOT '{EMPTIED}'")
        if Rows(cursor, "messages").exists():
            traces.append(Rows(cursor, "messages").where("session_scope", self._scopes(cursor, ids)))
        return traces

    def _scopes(self, cursor: sqlite3.Cursor, ids: Sequence[str]) -> list[str]:
        """A scope reads `agent_id=a&user_id=u`, with %, & and = escaped."""
        parts = [f"&{self.field}={each.translate(SCOPE_ESCAPES)}&" for each in ids]
        found = cursor.execute(
            "SELECT DISTINCT session_scope FROM messages, json_each(?) part"
            " WHERE instr('&' || session_scope || '&', part.value)",
            [json.dumps(parts)],
        )
        return [scope for (scope,) in found.fetchall()]


def _deleted_memories(cursor: sqlite3.Cursor) -> list[str]:
    return [id_ for (id_,) in Rows(cursor, "history").where("is_deleted", ["1"]).select("DISTINCT memory_id")]
