import json
import sqlite3
import uuid
from contextlib import closing
from types import SimpleNamespace

import psycopg
import pytest

from records.actor import Actor
from retention.connectors.calls import try_connector
from tests.retention.connectors.conftest import AWKWARD_IDS, NEIGHBOURS
from tests.retention.connectors.servers import pgbouncer


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.services)])
def crm(request, tmp_path):
    if request.param == "sqlite":
        where, mark = {"path": tmp_path / "crm #1?.sqlite3"}, "?"
        database = sqlite3.connect(where["path"], isolation_level=None)
        database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF")
        database.execute("CREATE TABLE notes (owner TEXT, number INTEGER, tenant TEXT, about TEXT)")
    else:
        where, mark = {"url": request.getfixturevalue("postgres_url")}, "%s"
        database = psycopg.connect(where["url"], autocommit=True)
        database.execute("CREATE TABLE notes (owner varchar(50), number integer, tenant text, about jsonb)")

    def add(owner, number=0, tenant="shop", times=1):
        row = [owner, number, tenant, json.dumps({"user.id": owner})]
        database.cursor().executemany(f"INSERT INTO notes VALUES ({', '.join([mark] * 4)})", [row] * times)

    def owners():
        return sorted(owner for (owner,) in database.execute("SELECT owner FROM notes").fetchall())

    with closing(database):
        yield SimpleNamespace(entry={**where, "table": "notes"}, add=add, owners=owners)


@pytest.mark.parametrize("owner", [{"column": "owner"}, {"column": "about", "json_key": "user.id"}])
def test_an_id_matches_only_itself(crm, declare, each_id_matches_only_itself, owner):
    for id_ in AWKWARD_IDS + NEIGHBOURS:
        crm.add(id_, times=2)
    declare("sql", **crm.entry, **owner)
    each_id_matches_only_itself(crm.owners, 2)


def test_all_of_a_persons_ids_go_however_many_rows_they_have(crm, declare, erase):
    crm.add("C-1", times=2500)
    crm.add("web-9")
    crm.add("C-2")
    declare("sql", **crm.entry, column="owner")
    assert erase("C-1", "web-9").found == 2501
    assert crm.owners() == ["C-2"]


def test_where_keeps_another_tenants_customer_of_the_same_id(crm, declare, erase):
    crm.add("C-1")
    crm.add("C-1", tenant="other")
    declare("sql", **crm.entry, column="owner", where={"tenant": "shop"})
    assert erase("C-1").found == 1
    assert crm.owners() == ["C-1"]


def test_a_where_that_leaves_no_row_is_not_believed(crm, declare, erase):
    crm.add("C-1")
    declare("sql", **crm.entry, column="owner", where={"tenant": "Shop"})
    assert (erase("C-1").fault, erase("C-2").status) == ("no_match", "done")


@pytest.mark.parametrize("mistake", [{"table": "note"}, {"column": "onwer"}])
def test_a_misspelt_name_fails_rather_than_counts_nothing(crm, declare, erase, shop, mistake):
    declare("sql", **{**crm.entry, "column": "owner", **mistake})
    assert try_connector("sql", actor=Actor.system(shop)).health.fault == "not_found"
    assert erase("C-1").fault == "not_found"


def test_a_test_changes_nothing(crm, declare, shop):
    crm.add("C-1")
    declare("sql", **crm.entry, column="owner")
    assert try_connector("sql", actor=Actor.system(shop)).error_text == ""
    assert crm.owners() == ["C-1"]


def test_a_missing_file_is_not_created(declare, erase, tmp_path):
    declare("sql", path=tmp_path / "absent.sqlite3", table="notes", column="owner")
    assert erase("C-1").fault == "not_found"
    assert not (tmp_path / "absent.sqlite3").exists()


@pytest.fixture
def role(postgres_url):
    """From whom a policy hides the one row of `notes`."""
    role = f"eraser_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_url, autocommit=True) as database:
        database.execute(
            f"""CREATE TABLE notes AS SELECT 'C-1' AS owner; ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
                CREATE ROLE {role} LOGIN; GRANT USAGE ON SCHEMA public TO {role}; GRANT ALL ON notes TO {role}"""
        )
        yield role
        database.execute(f"DROP OWNED BY {role}; DROP ROLE {role}")


@pytest.mark.services
def test_rows_that_a_policy_hides_are_not_counted_as_gone(postgres_url, role, declare, erase):
    declare("sql", url=f"{postgres_url}?options=-crole%3D{role}", table="public.notes", column="owner")
    assert erase("C-1").fault == "denied"


@pytest.mark.services
def test_nor_behind_a_transaction_pooler_whose_sessions_stay_as_they_were(postgres_url, role, declare, erase, tmp_path):
    def both_sessions():
        with psycopg.connect(url) as first, psycopg.connect(url) as second:
            asked = "SELECT current_setting('row_security'), current_setting('statement_timeout')"
            return [each.execute(asked).fetchone() for each in (first, second)]

    with pgbouncer(postgres_url, tmp_path, role) as url:
        before = both_sessions()
        declare("sql", url=url, table="notes", column="owner")
        assert ([erase("C-1").fault for _ in range(6)], both_sessions()) == (["denied"] * 6, before)

        with psycopg.connect(postgres_url) as owner:
            owner.execute("ALTER TABLE notes DISABLE ROW LEVEL SECURITY")
        copy = erase("C-1", *(f"web-{number}" for number in range(8)))  # enough for a driver to prepare a statement
        assert (copy.status, copy.found, both_sessions()) == ("done", 1, before)
