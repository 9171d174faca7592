import sqlite3
from contextlib import closing

import pytest

from records.customers.details import describe_customer
from records.errors import Gone
from records.models import Customer
from retention.erasure.approval import approve_erasure
from retention.erasure.intake import open_erasure, reject_erasure
from retention.erasure.preview import preview_erasure
from retention.forget import finish_forgetting, forget
from retention.holds import place_hold, release_hold
from retention.merging.duplicates import likely_duplicates, with_customers
from retention.merging.merge import merge_customers
from retention.merging.unmerge import unmerge_customer
from tests.cast import exists, fresh
from tests.erasing import EMAIL, erase, run, uncompacted, verified  # noqa: F401
from tests.retention.connectors.conftest import declare  # noqa: F401
from tests.rows import stored_rows

pytestmark = [pytest.mark.each_database, pytest.mark.usefixtures("uncompacted")]
GUEST, ACCOUNT = "guest-81f3", "acct-2291"


@pytest.fixture
def shop(workspace):
    return workspace


@pytest.fixture
def merged(cast):
    cast.write(ACCOUNT, text="Has a zebra"), cast.write(GUEST, text="Has a quokka")
    forget(cast.write(GUEST).id, actor=cast.operator)
    describe_customer(GUEST, emails=[EMAIL], actor=cast.agent)
    merge_customers(GUEST, ACCOUNT, actor=cast.agent)


@pytest.fixture
def outside(declare, tmp_path):  # noqa: F811
    with closing(sqlite3.connect(tmp_path / "crm.sqlite3", isolation_level=None)) as crm:
        crm.execute("CREATE TABLE notes (owner TEXT)")
        crm.executemany("INSERT INTO notes VALUES (?)", [[GUEST], [ACCOUNT], ["C-2"]])
        declare("sql", path=tmp_path / "crm.sqlite3", table="notes", column="owner")
        yield lambda: {owner for (owner,) in crm.execute("SELECT owner FROM notes")}


def traces(cast):
    words = (GUEST, ACCOUNT, EMAIL, "zebra", "quokka", "records_tombstone", "records_merge")
    rows = [row for row in stored_rows() if cast.workspace.customer_fingerprint("C-2") not in row]
    return {word for word in words for row in rows if word in row}


@pytest.mark.parametrize("by", [GUEST, ACCOUNT])
def test_erasing_by_either_id_leaves_nothing_of_both(cast, merged, outside, by):
    mention = cast.write("C-2", text=f"Neighbour of {EMAIL}")
    assert (len(traces(cast)), outside()) == (7, {GUEST, ACCOUNT, "C-2"})
    unverified = preview_erasure(open_erasure([by], "gdpr", actor=cast.agent).id, actor=cast.operator)
    assert (unverified.counts["records"], unverified.counts["customers"], unverified.others) == (2, 2, [])

    assert erase(cast, by).status == "completed"
    assert (traces(cast), outside(), exists(mention)) == (set(), {"C-2"}, True)
    assert EMAIL not in fresh(mention).text
    for customer in (GUEST, ACCOUNT):
        with pytest.raises(Gone):
            cast.write(customer)


def test_a_hold_by_the_old_id_keeps_both_until_it_is_released(cast, merged, outside):
    hold = place_hold("Dispute", customer=GUEST, actor=cast.operator)
    request = erase(cast, GUEST)
    assert (request.status, len(traces(cast)), len(outside())) == ("held", 7, 3)
    release_hold(hold.id, actor=cast.operator), finish_forgetting(cast.workspace)
    assert (run(request).status, traces(cast), outside()) == ("completed", set(), {"C-2"})


def test_someone_who_shares_an_old_ids_address_is_offered_the_account(cast, merged):
    describe_customer("C-2", emails=[EMAIL], actor=cast.agent)
    request = verified(cast, "C-2")
    preview = preview_erasure(request.id, actor=cast.operator)
    assert [each.customer for each in preview.others] == [ACCOUNT]
    approve_erasure(request.id, preview.digest, same_person=[ACCOUNT], actor=cast.operator)
    assert (run(request).status, Customer.objects.count()) == ("completed", 0)


def test_a_request_by_an_address_that_both_ids_have_is_about_one_person(cast, merged):
    describe_customer(ACCOUNT, emails=[EMAIL], actor=cast.agent)
    request = open_erasure([], "gdpr", contact=EMAIL, identity_verified=True, actor=cast.operator)
    assert request.identifiers["ids"] == [ACCOUNT, GUEST]


def test_a_rejected_request_frees_both_and_an_undo_parts_them_for_erasure_too(cast, merged):
    request = verified(cast, GUEST)
    assert not cast.recallable(ACCOUNT)
    reject_erasure(request.id, "Not them", actor=cast.operator), unmerge_customer(GUEST, actor=cast.operator)
    assert erase(cast, GUEST).status == "completed"
    assert traces(cast) == {ACCOUNT, "zebra"}


def test_those_who_share_an_address_or_a_number_are_likely_duplicates(cast, api):
    for customer, emails, phones in (
        ("A", ["Ann@Post.example"], ["+44 20 7946 0958"]),
        ("ann@post.example", [], ["020 7946 0958"]),
        ("B", ["bo@post.example"], ["+1 202 946 0958"]),
        ("C", ["bo+shop@post.example"], []),
        ("restricted", ["bo@post.example"], []),
    ):
        describe_customer(customer, emails=emails, phones=phones, actor=cast.agent)
    cast.write("C"), verified(cast, "restricted")
    first = api.operator.get("/customers/duplicates?limit=1")
    shared = ["+44 20 7946 0958", "ann@post.example"]
    assert first["results"] == [{"customers": ["A", "ann@post.example"], "count": 2, "contacts": shared}]
    second = api.operator.get("/customers/duplicates?" + first["next"].split("?")[1])
    assert (second["results"][0]["customers"], second["next"]) == (["C", "B"], None)
    merge_customers("B", "A", actor=cast.agent), merge_customers("ann@post.example", "A", actor=cast.agent)
    (left,) = with_customers(likely_duplicates(cast.operator))
    assert [each.external_id for each in left.customers] == ["C", "A"]
