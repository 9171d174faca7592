"""What a stock PostgreSQL writes to its own log when a statement of ours fails."""

import psycopg
import pytest

from tests.installation import Installation
from tests.services import own_services

pytestmark = [pytest.mark.process, pytest.mark.services]

FAILING = """
from contextlib import suppress
from django.db import DatabaseError, connection, transaction
from records.db.sql import insert
from records.models import Customer, Workspace

def person(**parts):
    return Customer(workspace=Workspace.objects.get(), name="Dilnoza", emails=["dilnoza@post.example"], **parts)

def fails(call, first="SELECT 1"):
    with suppress(DatabaseError), transaction.atomic():
        connection.cursor().execute(first)
        call()
        raise SystemExit("It did not fail.")
"""
STATEMENTS = """
known, many = Customer.objects.filter(name="Dilnoza"), Customer.objects.bulk_create
inserts = person().save, lambda: many([person(), person()]), lambda: insert([person()])
fails(lambda: insert([person(external_id=each) for each in ("x", "x" * 300)]))
for write in (*inserts, lambda: known.update(name="")):
    fails(write, "SET TRANSACTION READ ONLY")
for read in (known.count, lambda: list(known.iterator())):
    fails(read, "SET LOCAL search_path = ''")
assert not Customer.objects.filter(external_id__in=map(str, range(70_000))).exists()
"""
CONSTRAINTS = """
fails(person(external_id="").save)
fails(lambda: [person(external_id="dilnoza").save() for _ in range(2)])
"""


def test_a_failed_statement_leaves_no_customers_data_in_the_log(tmp_path):
    with own_services() as (postgres, _), psycopg.connect(postgres.url, autocommit=True) as superuser:
        superuser.execute("CREATE ROLE ordinary LOGIN")
        superuser.execute("CREATE DATABASE ours OWNER ordinary")
        site = Installation(tmp_path, DATABASE_URL=f"postgres://ordinary@127.0.0.1:{postgres.port}/ours").init()
        log = postgres.folder / "postgres.log"

        site.python(FAILING + STATEMENTS)
        assert log.read_text().count("STATEMENT:") == 7
        assert "dilnoza" not in log.read_text().lower()

        superuser.execute("GRANT SET ON PARAMETER log_error_verbosity TO ordinary")
        site.python(FAILING + CONSTRAINTS)
        assert log.read_text().count("violates") == 2
        assert "dilnoza" not in log.read_text().lower()
