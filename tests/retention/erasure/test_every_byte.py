"""After an erasure through a real server and worker, a planted word is nowhere."""

import json

import psycopg
import pytest
import redis

from records.db.deleted_bytes import private_columns
from records.spelling import spelling_key
from retention.erasure.places import PLACES
from retention.erasure.shredders import SHREDDERS
from tests.api.caller import Caller, record
from tests.cast import marker
from tests.installation import wait_for
from tests.retention.erasure.dump import dump, rows_holding

pytestmark = pytest.mark.process

PHONE, DIGITS = "+44 20 7946 0958", "2079460958"
# The text columns of the shredders' tables that hold only internal ids, codes, counts or keyed hashes.
IMPERSONAL = {
    "records_access": "route record_ids",
    "records_announcement": "details delivered_to",
    "records_customer": "",
    "records_idempotentreply": "key_digest request_digest outcome customer_ids",
    "records_indexentry": "vector vector_model",
    "records_merge": "settled",
    "records_read": "record_ids",
    "records_record": "content_digest reasons also_said sensitive",
    "records_runstep": "purpose_digest record_ids outcomes",
    "records_token": "digest",
    "records_tombstone": "fingerprint customer_fingerprint ruling",
    "records_transcript": "error counts record_ids",
    "retention_bulkitem": "seen",
    "retention_erasurerequest": "approvals approved_digest ticked to_redact counts held blocking_holds last_check "
    "error receipt proposal decisions seen other_people to_delete",
    "retention_requestsubject": "fingerprint",
}


def columns_to_plant():
    tables = {model._meta.db_table for shredder in SHREDDERS for model in shredder.models}
    shredded = {(table, column) for table in tables for column in private_columns()[table]}
    shredded.remove(("records_customer", "name_keys"))  # sounds, too short to search for; its row is seen to go
    searched = {(place.model._meta.db_table, column) for place in PLACES for column in place.columns}
    shredded.add(("retention_recipient", "address"))  # goes with the notice of the erasure
    return (shredded | searched) - {(table, each) for table, names in IMPERSONAL.items() for each in names.split()}


@pytest.mark.parametrize("postgres", [False, pytest.param(True, marks=pytest.mark.services)])
def test_no_trace_is_left(install, postgres):
    installation = install(postgres=postgres, redis=postgres, EMAIL_URL="dummymail://")
    word, bystander = marker(), marker()
    traces = (word, word.upper(), spelling_key(word), PHONE, DIGITS)
    if postgres:
        # Redis then writes every command that it is ever sent into the installation's folder.
        with redis.Redis.from_url(installation.env["REDIS_URL"]) as broker:
            broker.config_set("appendfsync", "always"), broker.config_set("appendonly", "yes")
        installation.start("worker")
    planting = f"from tests.retention.erasure.planting import plant; plant({word!r}, {PHONE!r}, {bystander!r})"
    agent, operator = (Caller(secret, installation.url) for secret in json.loads(installation.python(planting)))
    installation.serve()

    agent.post("/records", record(word, text=word, run=word), 201, idempotency_key=word)
    agent.post("/runs/outcome", {"customer": word, "run": word, "outcome": "success"}, idempotency_key=f"{word}!")
    agent.get(f"/runs?run={word}")
    agent.post("/records", record(word, category=word), 400)
    operator.get(f"/records?customer={word}&q={word}"), operator.get(f"/{word}", 404)
    opened = operator.post("/erasures", {"customer": word, "regime": "gdpr", "identity_verified": True}, 201)
    route = f"/erasures/{opened['id']}"
    operator.post(f"{route}/notify", {"address": f"{word}@post.example"})
    if postgres:
        with psycopg.connect(installation.env["DATABASE_URL"], autocommit=True) as database:
            database.execute("ANALYZE")
    before = dump(installation)
    planted = {
        (table, column)
        for table, row in rows_holding(before, *traces)
        for column, value in row.items()
        if any(trace in value for trace in traces)
    }
    assert columns_to_plant() - planted == set()
    assert len(installation.files_holding(word)) >= (1 if postgres else 2)  # the upload, and SQLite's files

    preview = operator.get(f"{route}/preview")
    ticked = [each["id"] for each in preview["mentions"]]
    operator.post(f"{route}/approve", {"digest": preview["digest"], "redact": ticked}, 202)
    wait_for(lambda: operator.get(route)["status"] == "completed", "the erasure")
    installation.python("from memory_admin.portal.notices import send_notices; send_notices()")  # due each minute
    wait_for(lambda: not dump(installation)["retention_recipient"], "the last notice")
    wait_for(lambda: not installation.files_holding(f"{word}@post.example"), "the purge of the notices' address")
    agent.write(word, status=410)

    after = dump(installation)
    assert rows_holding(after, *traces) == []
    assert [(trace, name) for trace in traces for name in installation.files_holding(trace)] == []
    if postgres:
        assert any(name.endswith(".aof") for name in installation.files_holding("retention.resume_erasures"))
    counts = operator.get(f"{route}/receipt")["counts"]
    assert counts["mentions"] == len(ticked)
    assert [name for name, count in counts.items() if not count] in ([], ["announcements"])  # a job may have sent them

    mentioning = rows_holding(before, *traces)
    theirs = rows_holding(before, bystander)
    untouched, redacted = ([each for each in theirs if (each in mentioning) == side] for side in (False, True))
    assert min(len(untouched), len(redacted)) > 20
    assert [table for table, row in untouched if row not in after[table]] == []
    for table, row in redacted:
        if table != "records_indexentry":
            (now,) = (each for each in after[table] if each["id"] == row["id"])
            for column in row.keys() - {"content_digest"}:
                cut = row[column].replace(f"{word}@post.example".upper(), "[redacted]").replace(PHONE, "[redacted]")
                assert now[column] == cut, (table, column)
