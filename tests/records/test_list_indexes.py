"""On SQLite, whose plans do not depend on how many rows there are. `make bench` times PostgreSQL's."""

from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory_admin.dashboard.audit.filters import EventFilter
from records.audit.chain import chain_of
from records.filters import RecordFilter
from records.models.record import LIST_INDEXES

pytestmark = pytest.mark.sqlite_only

SOMEONE = uuid4()
VALUES = {"category": "fact", "authority": "staff", "author_id": SOMEONE, "verified": "true", "sensitive": "health"}
OF_AUDIT = [
    ({"actor": SOMEONE}, "audit_by_actor "),
    ({"actor": "customer"}, "audit_by_actor_kind"),
    ({"since": "2020-01-01"}, "audit_by_time"),
    ({"before": "2020-01-01"}, "audit_by_time"),
    ({"request_id": SOMEONE}, "audit_without_writes"),
    ({"record": "0123abcd"}, "audit_by_shown_record"),
    ({"customer": "0123abcd"}, "audit_by_shown_customer"),
]


def plan(rows):
    return rows[:50].explain()


def test_each_filter_of_records_takes_its_index_unless_a_narrower_one_is_set(cast):
    for name in (*LIST_INDEXES, "verified", "sensitive"):
        asked = {name: VALUES.get(name, "x")}
        assert f"list_{name}" in plan(RecordFilter(asked, workspace=cast.workspace).qs)
        assert "list_" not in plan(RecordFilter(asked | {"customer": "C-1"}, workspace=cast.workspace).qs)


@pytest.mark.parametrize(("asked", "index"), OF_AUDIT)
def test_each_filter_of_audit_takes_its_index(cast, asked, index):
    events = chain_of(cast.workspace).order_by("-sequence")
    with CaptureQueriesContext(connection) as first:
        found = EventFilter(asked, events, workspace=cast.workspace, names={SOMEONE: "Someone"}).qs
    earlier = [connection.cursor().execute(f"EXPLAIN QUERY PLAN {each['sql']}").fetchall() for each in list(first)]
    assert index in plan(found) + str(earlier)
