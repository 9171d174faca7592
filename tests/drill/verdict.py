"""What must be true afterwards. Each check yields what is wrong."""

import time
from collections import Counter

import psycopg
from psycopg import sql

from tests.drill.load import RECORDS_TO_ERASE

# An erasure whose job failed waits for the pick-up, which comes once a minute.
FINISH_SECONDS = 150


def verdict(site, load):
    checks = (processes_live, erasures_complete, writes_are_there_once, nothing_erased_is_left, audit_chain_verifies)
    return load.faults + [fault for check in checks for fault in check(site, load)]


def processes_live(site, load):
    for part in site.dead():
        yield f"the {part} process ended by itself"


def erasures_complete(site, load):
    deadline = time.monotonic() + FINISH_SECONDS
    for erasure in load.erasures:
        path = f"/erasures/{erasure.id}"
        while (status := load.call(site.operator, "GET", path)["status"]) != "completed":
            if time.monotonic() > deadline:
                yield f"erasure {erasure.id} is still {status}"
                break
            time.sleep(0.5)
        else:
            counted = load.call(site.operator, "GET", f"{path}/receipt")["counts"]["records"]
            if counted != RECORDS_TO_ERASE:
                yield f"erasure {erasure.id}: its receipt counts {counted} records, not {RECORDS_TO_ERASE}"


def writes_are_there_once(site, load):
    with psycopg.connect(site.services["postgres"].url) as database:
        stored = database.execute(
            "SELECT r.id::text, c.external_id, r.text FROM records_record r "
            "JOIN records_customer c ON c.id = r.customer_id WHERE c.external_id LIKE 'stays-%'"
        ).fetchall()
        events = Counter(id_ for (id_,) in database.execute("SELECT record_id::text FROM records_auditevent"))
    acknowledged = {(id_, *sent) for id_, sent in load.kept.items()}
    for id_, *_ in acknowledged - set(stored):
        yield f"record {id_} was acknowledged, and is not there"
    for id_, *_ in set(stored) - acknowledged:
        yield f"record {id_} is there, and was never acknowledged"
    for id_ in load.kept:
        if events[id_] != 1:
            yield f"record {id_} has {events[id_]} audit events"


def nothing_erased_is_left(site, load):
    """In any row of any table, or in the home, the ledger or the log."""
    with psycopg.connect(site.services["postgres"].url) as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        everything = sql.SQL("SELECT coalesce(string_agg(t::text, ' '), '') FROM {} t")
        places = {name: database.execute(everything.format(sql.Identifier(name))).fetchone()[0] for (name,) in tables}
    for path in site.installation.folder.rglob("*"):
        if path.is_file():
            places[str(path)] = path.read_text("latin-1")
    for place, text in places.items():
        for erasure in load.erasures:
            if erasure.secret in text or erasure.customer in text:
                yield f"erasure {erasure.id} left something in {place}"


def audit_chain_verifies(site, load):
    verification = site.installation.run("verify_audit", check=False)
    if verification.returncode:
        yield verification.stderr.strip()
