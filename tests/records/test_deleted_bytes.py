import random
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from django.db import connection, transaction

from records.db import deleted_bytes
from records.models import Customer, Workspace
from tests.cast import marker

IS_SQLITE = connection.vendor == "sqlite"


@pytest.fixture
def crowd(transactional_db):
    """Enough customers, in no order, that their index entries move between pages."""
    workspace = Workspace.objects.create(slug="shop")
    numbers = random.Random(1).sample(range(4000), 4000)
    names = [f"{number:04}-{'kept' if number % 10 else 'MARKER'}" for number in numbers]
    Customer.objects.bulk_create(Customer(workspace=workspace, external_id=name, name=name) for name in names)
    return workspace


def delete_marked():
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM records_customer WHERE name LIKE '%MARKER'")


def markers_in_files():
    path = Path(connection.settings_dict["NAME"])
    return sum(
        file.read_bytes().count(b"MARKER") for file in path.parent.glob(f"{path.name}*") if "shm" not in file.suffix
    )


def test_deleted_text_leaves_the_files_once_no_reader_keeps_it_or_the_receipt_says_not(crowd, monkeypatch):
    if not IS_SQLITE:
        assert deleted_bytes.purge_deleted_bytes()
        assert [each["code"] for each in deleted_bytes.what_remains()] == ["postgresql_dead_rows", "postgresql_log"]
        return
    monkeypatch.setattr(deleted_bytes, "CHECKPOINT_WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM records_customer").fetchall()
        delete_marked()
        assert deleted_bytes.purge_deleted_bytes() is False
        Customer.objects.create(workspace=crowd, external_id="writers go on")
    with transaction.atomic(), pytest.raises(RuntimeError, match="after the commit"):
        deleted_bytes.purge_deleted_bytes()
    assert markers_in_files()
    assert deleted_bytes.purge_deleted_bytes()
    assert (markers_in_files(), Customer.objects.count(), deleted_bytes.what_remains()) == (0, 3601, [])


def test_content_and_identifiers_are_private_and_what_plans_depend_on_is_not():
    columns = deleted_bytes.private_columns()
    assert {"text", "value", "metadata", "source_ref", "case", "key", "note"} <= set(columns["records_record"])
    assert {"terms", "vector"} <= set(columns["records_indexentry"])
    assert not {"customer_id", "workspace_id", "state", "created_at"} & set(columns["records_record"])
    assert "vector_model" not in columns["records_indexentry"]


def test_without_statistics_a_customer_is_still_found_by_the_index(crowd):
    connection.cursor().execute("ANALYZE records_customer")
    customers = Customer.objects.filter(workspace=crowd)
    for found in (customers.filter(external_id="0001-kept"), customers.filter(external_id__in=["0001-kept", "C-2"])):
        assert ("external_id=?" if IS_SQLITE else "one_customer_per_id") in found.explain()


@pytest.mark.process
@pytest.mark.services
def test_analyze_samples_no_content_or_identifier_and_a_migration_drops_earlier_samples(install):
    installation, word = install(postgres=True), marker()
    planting = f"plant({word!r}, '+44 20 7946 0958', {word[:-1] + 'w'!r})"
    installation.python(f"from tests.retention.erasure.planting import plant; {planting}")
    with psycopg.connect(installation.env["DATABASE_URL"], autocommit=True) as database:

        def sampled():
            found = database.execute(
                "SELECT tablename, attname FROM pg_stats s WHERE s::text ILIKE %s", [f"%{word[:-1]}%"]
            )
            return set(found)

        database.execute("ANALYZE")
        assert sampled() == set()

        for table, columns in deleted_bytes.private_columns().items():
            for column in columns:
                database.execute(f'ALTER TABLE {table} ALTER "{column}" SET STATISTICS 100')
        database.execute("ANALYZE")
        assert sampled() >= {("records_record", "text"), ("records_customer", "external_id")}
        installation.run("migrate", "--skip-checks")
        assert sampled() == set()
