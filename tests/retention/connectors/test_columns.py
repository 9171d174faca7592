"""The types and spellings that an `sql` entry's column may have."""

import sqlite3
from contextlib import closing

import psycopg
import pytest

from records.models import Customer

UUID = "0b9f6c1e-5d2a-4c7b-8e3f-a1b2c3d4e5f6"
GONE, PERSON, MISFIT, NOT_THEIRS = ("", 0), ("bad_id", 1), ("no_match", 1), ("", 1)

# The column's type, its one value, the id that is erased, and the fault with the number of rows that are left.
BOTH = [
    ("integer", "417", "417", GONE),
    ("integer", "417", "00417", PERSON),
    ("integer", "417", "+417", PERSON),
    ("integer", "417", "418", NOT_THEIRS),
    ("integer", "417", "C-417", MISFIT),
    ("bigint", "-1234567890123456789", "-1234567890123456789", GONE),
    ("text", "417", "00417", NOT_THEIRS),
    ("text", "ann", "Ann", NOT_THEIRS),
    ("text", UUID, UUID.upper(), PERSON),
    ("char(32)", UUID.replace("-", ""), UUID, PERSON),
    ("char(12)", "ann", "ann", GONE),
]
POSTGRESQL = [
    *(("uuid", UUID, id_, GONE) for id_ in (UUID.upper(), UUID.replace("-", ""), f"{{{UUID}}}")),
    ("uuid", UUID, "C-1", MISFIT),
    ("customer_id", UUID, UUID.upper(), GONE),
    ("citext", "ann", "ann", GONE),
    ("citext", "ann", "Ann", PERSON),
    ("text COLLATE any_case", "ann", "Ann", PERSON),
    ("numeric(8, 2)", "417", "417", PERSON),
    ("smallint", "417", "99999", MISFIT),
    ("text[]", "{ann,bo}", "ann", PERSON),
    ("int[]", "{417}", "418", NOT_THEIRS),
    ("bytea", "\\x" + UUID.replace("-", ""), UUID, PERSON),
    ("jsonb", '"ann"', "ann", GONE),
    ("json", '{"id": "ann"}', "ann", MISFIT),
]
SQLITE = [("text COLLATE NOCASE", "ann", "Ann", PERSON), ("real", "417", "417", PERSON), ("blob", b"ann", "ann", GONE)]
# The same, with a `json_key` in place of the type.
MEMBERS = [
    ("user.id", '{"user": {"id": "ann"}}', "ann", GONE),
    ("user.id", '{"user.id": "ann"}', "ann", GONE),
    ("user.id", '{"user": {"id": "bo"}}', "ann", NOT_THEIRS),
    ("user", '{"user": {"id": "bo"}}', "ann", MISFIT),
    ("usr", '{"user": "ann"}', "ann", MISFIT),
    ("user", '{"user": 417}', "417", GONE),
    ("user", '{"user": 417}', "00417", PERSON),
    ("user", '{"user": ["ann", "bo"]}', "ann", PERSON),
]


@pytest.fixture
def outcome(request, tmp_path, declare, erase):
    def outcome(database, type_, value, id_, **more):
        if database == "sqlite":
            where, mark = {"path": tmp_path / "crm.sqlite3"}, "?"
            crm = sqlite3.connect(where["path"], isolation_level=None)
        else:
            where, mark = {"url": request.getfixturevalue("postgres_url")}, "%s"
            crm = psycopg.connect(where["url"], autocommit=True)
            crm.execute(
                """CREATE EXTENSION citext; CREATE DOMAIN customer_id AS uuid;
                   CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"""
            )
        with closing(crm):
            crm.execute(f"CREATE TABLE notes (value {type_})")
            crm.execute(f"INSERT INTO notes VALUES ({mark})", [value])
            declare("sql", **where, table="notes", column="value", **more)
            return erase(id_).fault, crm.execute("SELECT count(*) FROM notes").fetchone()[0]

    return outcome


def on(database, cases):
    return [pytest.param(database, *each, marks=[] if database == "sqlite" else pytest.mark.services) for each in cases]


@pytest.mark.parametrize(
    ("database", "type_", "value", "id_", "expected"), on("sqlite", BOTH + SQLITE) + on("postgresql", BOTH + POSTGRESQL)
)
def test_a_row_goes_or_is_reported_or_is_somebody_elses(outcome, database, type_, value, id_, expected):
    assert outcome(database, type_, value, id_) == expected


@pytest.mark.parametrize(
    ("database", "key", "value", "id_", "expected"), on("sqlite", MEMBERS) + on("postgresql", MEMBERS)
)
def test_so_does_one_that_has_the_id_in_json(outcome, database, key, value, id_, expected):
    assert outcome(database, "text" if database == "sqlite" else "jsonb", value, id_, json_key=key) == expected


@pytest.mark.parametrize(
    ("database", "type_", "id_", "known", "expected"),
    on("sqlite", [("integer", "417", "00417", PERSON), ("text", "417", "00417", GONE)])
    + on("postgresql", [("integer", "417", "00417", PERSON), ("uuid", UUID, UUID.upper(), PERSON)]),
)
def test_a_row_that_may_be_another_customers_stays(outcome, shop, database, type_, id_, known, expected):
    Customer.objects.create(workspace=shop, external_id=known)
    assert outcome(database, type_, id_, id_) == expected
