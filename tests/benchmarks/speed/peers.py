"""LangGraph's PostgresStore and mem0, behind the calls that the benchmark times."""

import hashlib
import os
import struct
import uuid
from contextlib import closing, contextmanager
from types import SimpleNamespace

import psycopg

from tests.benchmarks.speed import corpus, stores


def _vector(text):
    """In pgvector's binary format."""
    return struct.pack(">HH", corpus.DIMENSIONS, 0) + corpus.embed(text).astype(">f4").tobytes()


def _copy(connection, table, types, rows):
    with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT BINARY)") as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(row)


class LangGraph:
    name = "LangGraph"

    def __init__(self, store):
        self.store = store

    @classmethod
    @contextmanager
    def at(cls, url):
        from langgraph.store.postgres import PostgresStore

        index = {
            "dims": corpus.DIMENSIONS,
            "embed": lambda texts: [corpus.embed(text).tolist() for text in texts],
            "fields": ["text"],
            "ann_index_config": {"kind": "flat"},
        }
        with PostgresStore.from_conn_string(url, index=index) as store:
            store.setup()
            yield cls(store)

    @classmethod
    @contextmanager
    def filled(cls):
        with stores.database_copy("langgraph") as url, cls.at(url) as peer:
            yield peer

    @classmethod
    def fill(cls, url, _):
        with cls.at(url), psycopg.connect(url, autocommit=True) as connection:
            items = [(f"memories.{each.customer}", str(uuid.uuid4()), each) for each in corpus.memories()]
            _copy(
                connection,
                "store (prefix, key, value, created_at, updated_at)",
                ["text", "text", "jsonb", "timestamptz", "timestamptz"],
                ((prefix, key, {"text": each.text}, each.stored_at, each.stored_at) for prefix, key, each in items),
            )
            _copy(
                connection,
                "store_vectors (prefix, key, field_name, embedding)",
                ["text", "text", "text", "bytea"],
                ((prefix, key, "text", _vector(each.text)) for prefix, key, each in items),
            )
            connection.execute("VACUUM ANALYZE")

    def recall(self, customer, query):
        return [item.value["text"] for item in self.store.search(("memories", customer), query=query, limit=10)]

    def write(self, customer, text):
        self.store.put(("memories", customer), str(uuid.uuid4()), {"text": text})

    def erase(self, customer):
        """It has no call for a namespace, so this lists the items and deletes them in one batch."""
        from langgraph.store.base import PutOp

        items = self.store.search(("memories", customer), limit=10_000)
        self.store.batch([PutOp(item.namespace, item.key, None) for item in items])

    def count(self, customer):
        return len(self.store.search(("memories", customer), limit=10_000))

    def expire(self):
        self.store.conn.execute(
            "UPDATE store SET ttl_minutes = %s, expires_at = created_at + make_interval(days => %s)",
            [corpus.DUE_AFTER_DAYS * 24 * 60, corpus.DUE_AFTER_DAYS],
        )
        self.store.conn.execute("VACUUM FULL ANALYZE store")

    def sweep(self):
        return self.store.sweep_ttl()


class Mem0:
    name = "mem0"

    def __init__(self, memory):
        self.memory = memory

    @classmethod
    @contextmanager
    def at(cls, url, folder):
        os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder)}
        from mem0 import Memory

        # With `infer=False` it calls no chat model, and its embedder is replaced before the first call.
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        vectors = {"connection_string": url, "collection_name": "mem0", "embedding_model_dims": corpus.DIMENSIONS}
        memory = Memory.from_config(
            {
                "vector_store": {"provider": "pgvector", "config": vectors},
                "history_db_path": str(folder / "history.db"),
                "llm": unused,
                "embedder": unused,
            }
        )
        memory.embedding_model = SimpleNamespace(embed=lambda text, *_, **__: corpus.embed(text).tolist())
        with closing(memory.vector_store.connection_pool):
            yield cls(memory)

    @classmethod
    @contextmanager
    def filled(cls):
        with stores.database_copy("mem0") as url, stores.folder_copy("mem0") as folder, cls.at(url, folder) as peer:
            yield peer

    @classmethod
    def fill(cls, url, folder):
        with cls.at(url, folder) as peer, psycopg.connect(url, autocommit=True) as connection:
            from mem0.utils.lemmatization import lemmatize_for_bm25

            def payload(each):
                dates = dict.fromkeys(("created_at", "updated_at"), each.stored_at.isoformat())
                derived = {
                    "hash": hashlib.md5(each.text.encode()).hexdigest(),
                    "text_lemmatized": lemmatize_for_bm25(each.text),
                }
                return {"user_id": each.customer, "role": "user", "data": each.text} | dates | derived

            peer.memory.vector_store.create_col()
            connection.execute("DROP INDEX mem0_hnsw_idx, mem0_text_lemmatized_idx")
            items = [(uuid.uuid4(), each) for each in corpus.memories()]
            rows = ((key, _vector(each.text), payload(each)) for key, each in items)
            _copy(connection, "mem0", ["uuid", "bytea", "jsonb"], rows)
            connection.execute("SET maintenance_work_mem = '1GB'; SET max_parallel_maintenance_workers = 0")
            connection.execute("CREATE INDEX mem0_hnsw_idx ON mem0 USING hnsw (vector vector_cosine_ops)")
            peer.memory.vector_store.create_col()
            connection.execute("CREATE INDEX ON mem0 ((payload->>'user_id'))")
            connection.execute("VACUUM ANALYZE")
            with peer.memory.db.connection as history:
                history.executemany(
                    """INSERT INTO history (id, memory_id, new_memory, event, created_at, updated_at, is_deleted, role)
                    VALUES (?1, ?2, ?3, 'ADD', ?4, ?4, 0, 'user')""",
                    [(str(uuid.uuid4()), str(key), each.text, each.stored_at.isoformat()) for key, each in items],
                )

    def recall(self, customer, query):
        found = self.memory.search(query, filters={"user_id": customer}, top_k=10, threshold=0)
        return [each["memory"] for each in found["results"]]

    def write(self, customer, text):
        self.memory.add(text, user_id=customer, infer=False)

    def erase(self, customer):
        self.memory.delete_all(user_id=customer)

    def count(self, customer):
        return len(self.memory.get_all(filters={"user_id": customer}, top_k=10_000)["results"])
