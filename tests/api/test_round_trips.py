"""Each statement is a round trip to a database that may be far away."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from records.db.dialect import is_postgresql
from tests.api.caller import record

pytestmark = pytest.mark.each_database


@pytest.mark.parametrize(
    ("path", "body", "reads"), [("/recall", {"query": "gate"}, 3), ("/recall", {}, 2), ("/profile", {}, 3)]
)
def test_a_read_takes_one_statement_for_its_credential_and_none_for_each_record(api, cast, path, body, reads):
    cast.write(text="Has a side gate", authority="system")
    cast.write(key="gate", value="green", category="fact", authority="system")
    for caller in (api.agent, api.agent.token()):
        with CaptureQueriesContext(connection) as queries:
            assert "side gate" in caller.send("POST", path, {"customer": "C-1"} | body).text
        assert sum(each["sql"].startswith("SELECT") for each in queries) == reads


def test_a_write_holds_the_lock_for_three_reads_and_sets_no_savepoint(api, cast):
    cast.write(text="Has a side gate")
    with CaptureQueriesContext(connection) as queries:
        assert api.agent.send("POST", "/records", record(), headers={"Idempotency-Key": "1"}).status_code == 201
    verbs = [each["sql"].split()[0] for each in queries]
    locked = verbs[next(at for at, each in enumerate(queries) if "FROM records_workspace" in each["sql"]) + 1 :]
    assert (locked.count("SELECT"), locked.count("SAVEPOINT")) == (3, 0)
    if is_postgresql():
        assert locked[3:] == ["WITH", "RELEASE"]  # inside a test, the commit only releases a savepoint
