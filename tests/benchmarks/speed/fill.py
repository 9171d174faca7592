"""Fills one of the kept stores: python -m tests.benchmarks.speed.fill NAME"""

import shutil
import sys

import psycopg

from tests.benchmarks.speed import corpus, process, stores
from tests.benchmarks.speed.peers import LangGraph, Mem0
from tests.installation import Installation

COPIES = 9


def main(name):
    folder = stores.KEPT / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if name == "million":
        stores.ensure("ours")
        stores.migrate(url := stores.create(name, copy_of="ours"))
        multiply(url)
    elif peer := {"langgraph": LangGraph, "mem0": Mem0}.get(name):
        peer.fill(stores.create(name), folder)
    else:
        settings = {"DATABASE_URL": stores.create(name)} if name == "ours" else {}
        process.set_up(Installation(folder, **settings).init())
        write_everything()
    (folder / "filled").touch()


def write_everything():
    """Through the product's own actions, in batches."""
    from django.conf import settings
    from django.db import connection

    from records.customers.details import describe_customer
    from records.db.batches import chunks
    from records.models import Record, Workspace
    from records.recall.vectors.job import embed_batch
    from records.writing.draft import Draft
    from records.writing.write import write_records
    from retention.expiry.policies import PolicyDraft, save_policy
    from retention.expiry.schedule import set_schedule
    from retention.expiry.sweep import sweep
    from tests.cast import Cast

    cast = Cast(Workspace.objects.get())
    set_schedule("off", actor=cast.system)
    for batch in chunks(corpus.memories(), 1000):
        drafts = [
            Draft(
                customer=each.customer,
                category="preference" if each.is_candidate else "observation",
                authority="model" if each.is_candidate else "tool",
                source_system="chat",
                source_ref=each.ref,
                text=each.text,
                key=each.key,
                stored_at=each.stored_at,
            )
            for each in batch
        ]
        outcomes = [written.outcome for written in write_records(drafts, actor=cast.system)]
        assert outcomes == ["review" if each.is_candidate else "accepted" for each in batch]
        assert embed_batch(settings.EMBEDDINGS, len(batch)) == len(batch)
    for customer in corpus.LARGE:
        describe_customer(customer, actor=cast.system, **corpus.contacts(customer))
    save_policy(PolicyDraft(name="Observations", category="observation", max_age_days=800), actor=cast.operator)
    if connection.vendor == "postgresql":
        connection.ensure_connection()
        add_logs(connection.connection)
        connection.cursor().execute("VACUUM FULL records_indexentry")
        connection.cursor().execute("VACUUM ANALYZE")
    assert sweep(cast.workspace).deleted == 0
    assert Record.objects.count() == corpus.RECORDS
    connection.close()


def multiply(url):
    """Nine more of every customer and record. Digests and slots are as distinct as real ones, but not keyed."""

    def other(column):  # keeps the time at the id's start
        return f"overlay({column}::text PLACING left(md5({column}::text || n), 12) FROM 25)::uuid"

    changes = {
        "records_customer": {
            "id": other("id"),
            "external_id": "external_id || '-' || n",
            "search_text": "lower(external_id) || '-' || n",
            "name": "''",
            **dict.fromkeys(("emails", "phones"), "'[]'"),
        },
        "records_record": {
            "id": other("id"),
            "customer_id": other("customer_id"),
            "source_ref": "source_ref || '-' || n",
            "content_digest": "md5(content_digest || n)",
            "slot": "slot # n",
            "created_at": "created_at - n * interval '1 day'",
        },
        "records_indexentry": {"record_id": other("record_id")},
    }
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("SET maintenance_work_mem = '512MB'")
        connection.execute("SET session_replication_role = replica")  # no checks of foreign keys
        # Building this index afterwards takes a fraction of the time that adding to it does.
        (trigrams,) = connection.execute("SELECT pg_get_indexdef('index_entry_trigrams'::regclass)").fetchone()
        connection.execute("DROP INDEX index_entry_trigrams")
        for table, changed in changes.items():
            names = [column.name for column in connection.execute(f"SELECT * FROM {table} LIMIT 0").description]
            values = ", ".join(changed.get(name, f'"{name}"') for name in names)
            connection.execute(f"INSERT INTO {table} SELECT {values} FROM {table}, generate_series(1, {COPIES}) n")
        connection.execute(trigrams)
        connection.execute("ALTER INDEX index_entry_trigrams ALTER COLUMN 1 SET STATISTICS 0")
        add_logs(connection)
        connection.execute("VACUUM ANALYZE")


def add_logs(connection):
    """An audit event for each record that has none, and an access for every fifth, as if each came in its own call.

    These events' digests are made up, so the chain verifies only from their end on.
    """
    connection.execute(
        """
        WITH events AS (
            INSERT INTO records_auditevent
                (id, workspace_id, sequence, at, action, actor_kind, record_id, customer_id, details, digest)
            SELECT r.id, w.id, w.audit_sequence + row_number() OVER (), r.created_at, 'record.written', 'system', r.id,
                r.customer_id, '{"state":"accepted","reasons":[],"replaces":null}', repeat(r.content_digest, 2)
            FROM records_record r, records_workspace w
            WHERE NOT EXISTS (SELECT FROM records_auditevent WHERE record_id = r.id)
            RETURNING *
        ), accesses AS (
            INSERT INTO records_access (id, workspace_id, at, route, actor_kind, customer_id, purpose, record_ids)
            SELECT id, workspace_id, at, 'recall', 'system', customer_id, 'general',
                trim(repeat(replace(record_id::text, '-', '') || ' ', 10))
            FROM events WHERE sequence % 5 = 0
        )
        UPDATE records_workspace
        SET (audit_sequence, audit_digest) = (SELECT sequence, digest FROM events ORDER BY sequence DESC LIMIT 1)
        """
    )


if __name__ == "__main__":
    main(sys.argv[1])
