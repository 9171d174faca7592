from datetime import timedelta

import pytest
import time_machine
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from records.actor import Actor
from records.credentials import issue_token
from records.customers.cases import close_case
from records.customers.details import describe_customer
from records.db import sql
from records.errors import Conflict, Forbidden, NotFound, Problem, Refused, TooLarge
from records.models import Announcement, Comparison, Customer, Merge, Pair, Record, Transcript
from records.recall.access_log import who_recalled
from records.recall.answer import Question, recall
from records.review import spot_checks
from records.review.decisions import approve
from records.tidy import pairs
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from records.writing.write import write_records
from retention.access.portal_links import issue_link, open_link
from retention.access.report import access_report_of
from retention.expiry.sweep import sweep
from retention.forget import forget
from retention.holds import place_hold
from retention.merging.merge import merge_customers, preview_merge
from retention.merging.parties import FOLLOWING, STAYING
from retention.merging.unmerge import preview_unmerge, unmerge_customer
from retention.restrictions import place_restriction
from tests.cast import days, draft, exists, fresh
from tests.dashboard.memories import asked_about
from tests.erasing import erase, uncompacted, verified  # noqa: F401
from tests.records.tidy.proposed import pair_of
from tests.rows import stored_rows

pytestmark = pytest.mark.each_database


def town(cast, customer, text, day, authority="tool", **parts):
    return cast.write(customer, key="town", text=text, valid_from=days(day), authority=authority, **parts)


def merge(cast, customer="guest", into="C-1"):
    return merge_customers(customer, into, actor=cast.agent)


def undo(cast, customer="guest"):
    return unmerge_customer(customer, actor=cast.operator)


def texts(cast, customer="C-1", **scope):
    return sorted(each.text for each in cast.recallable(customer, **scope))


def rows(**filters):
    return {each["id"]: each for each in Record.objects.filter(**filters).values()}


def test_records_move_with_their_history_and_clocks_and_are_found_as_the_accounts_own(cast):
    cast.write(text="Trade customer")
    town(cast, "guest", "Ghent", -9), (porto := town(cast, "guest", "Porto", -3))
    note = cast.write("guest", text="Has a dog")
    cast.write("guest", category="summary", text="A dog in Porto", derived_from=(note.id, porto.id))
    before = rows(customer__external_id="guest")

    assert merge(cast).counts == {"moved": 4, "replaced": 0, "duplicates": 0, "review": 0, "barred": 0}
    for pk, row in rows(pk__in=before).items():
        changed = {name for name in row if row[name] != before[pk][name]}
        assert changed - {"slot"} == {"customer_id", "first_customer", "content_digest"}
    assert texts(cast) == ["A dog in Porto", "Has a dog", "Porto", "Trade customer"]
    assert texts(cast, as_of=days(-5)) == ["Ghent"]
    assert cast.submit(text="has a dog.").outcome == "duplicate"
    assert town(cast, "C-1", "Lisbon", 0).replaces == porto
    assert merge(cast).counts["moved"] == 0


def test_the_old_id_opens_nothing(cast, api):
    cast.write(), cast.write("guest"), (shared := cast.write(None, authority="system"))
    token = api.agent.token("guest")
    _, link = issue_link(cast.customer("guest").id, actor=cast.operator)
    assert api.agent.post("/customers/merge", {"customer": "guest", "into": "C-1"})["moved"] == 1

    assert token.send("POST", "/recall", {}).status_code == 401
    with pytest.raises(NotFound):
        open_link(link)
    assert [each["id"] for each in api.agent.post("/recall", {"customer": "guest"})["records"]] == [str(shared.id)]
    note = {"category": "observation", "authority": "tool", "text": "Hello", "source": {"system": "a", "ref": "b"}}
    for method, path, body in (
        ("POST", "/records", note),
        ("POST", "/tokens", {}),
        ("PUT", "/customers", {"name": "Ann"}),
        ("POST", "/cases/close", {"case": "T-1"}),
    ):
        reply = api.agent.send(method, path, {"customer": "guest", **body})
        assert (reply.status_code, reply.json()["code"]) == (409, "merged")
        assert "C-1" not in reply.content.decode()
    assert [each["merged_into"] for each in api.operator.get("/customers?q=guest")["results"]] == ["C-1"]


@pytest.mark.usefixtures("uncompacted")
def test_a_refused_merge_changes_nothing(cast, settings):
    for customer in ("C-1", "guest", "erased", "restricted", "paused", "held", "merged", "other"):
        cast.write(customer)
    erase(cast, "erased"), verified(cast, "restricted"), merge(cast, "merged", "other")
    place_restriction("paused", "Disputed", actor=cast.operator)
    place_hold("Dispute", customer="held", actor=cast.operator)
    place_hold("Dispute", record_id=cast.write("record held").id, actor=cast.operator)
    token = Actor.for_token(issue_token("guest", actor=cast.agent)[0])
    before = stored_rows()

    def refusal(customer, into, actor=cast.agent):
        with pytest.raises(Problem) as raised:
            merge_customers(customer, into, actor=actor)
        return raised.value.code

    codes = {"nobody": "not_found", "erased": "customer_erased", "restricted": "customer_restricted"}
    for customer, code in (
        codes | {"paused": "customer_restricted", "held": "held", "record held": "held", "merged": "merged"}
    ).items():
        assert (refusal(customer, "C-1"), refusal("C-1", customer)) == (code, code)
    assert (refusal("C-1", "C-1"), refusal("guest", "C-1", token)) == ("same_customer", "forbidden")
    settings.MAX_ACTIVE_RECORDS = 1
    with pytest.raises(TooLarge):
        merge(cast)
    assert stored_rows() == before


@pytest.mark.parametrize(("old", "into"), [("early", "late"), ("late", "early")])
@pytest.mark.parametrize(
    ("authority", "holds", "other"), [("tool", "Porto", "superseded"), ("system", "Ghent", "candidate")]
)
def test_two_values_are_settled_as_a_change_is_and_an_undo_puts_all_back(cast, old, into, authority, holds, other):
    town(cast, "early", "Bruges", -20, authority), town(cast, "late", "Lille", -12)
    both = town(cast, "early", "Ghent", -9, authority), town(cast, "late", "Porto", -3)
    before, previewed = rows(), preview_merge(old, into, actor=cast.operator)
    assert rows() == before

    assert merge(cast, old, into).counts == previewed.counts
    assert texts(cast, into) == [holds]
    assert [fresh(each).status for each in both if each.text != holds] == [other]
    assert preview_unmerge(old, actor=cast.operator).counts == undo(cast, old)
    assert rows() == before


def test_a_value_of_high_consequence_does_not_change_by_a_merge(cast):
    declare_field("payout", {"type": "string"}, "high", actor=cast.operator)
    own, theirs = (
        approve(cast.write(customer, key="payout", value=customer).id, actor=cast.operator)
        for customer in ("C-1", "guest")
    )
    merge(cast)
    assert (cast.recallable(), fresh(theirs).reasons) == ({own}, ["high_consequence", "change_pending"])
    approve(theirs.id, actor=cast.operator)
    assert cast.recallable() == {theirs}
    undo(cast)
    assert (cast.recallable(), cast.recallable("guest")) == ({own}, {theirs})


def test_neither_history_nor_a_hidden_value_ends_a_current_one(cast):
    own = town(cast, "C-1", "Ghent", -20)
    town(cast, "guest", "Lille", -12, valid_until=days(-10))
    forget(town(cast, "guest", "Porto", -3).id, actor=cast.agent)
    merge(cast)
    assert cast.recallable() == {own}


def test_the_same_words_stay_one_record(cast):
    own, theirs = cast.write(text="Has a dog"), cast.write("guest", text="User has a dog.")
    assert (merge(cast).counts["duplicates"], cast.recallable()) == (1, {own})
    undo(cast)
    assert cast.recallable("guest") == {theirs}


def test_what_a_merge_displaces_is_not_swept_for_its_old_dates(cast):
    with time_machine.travel(days(-400)):
        town(cast, "C-1", "Ghent", -1), town(cast, "guest", "Porto", 0)
        cast.write(key="tier", authority="system"), cast.write("guest", key="tier")
    merge(cast), sweep(cast.workspace)
    assert Record.objects.count() == 4
    with time_machine.travel(days(366)):
        sweep(cast.workspace)
    assert Record.objects.count() == 2


@pytest.mark.parametrize("under", ["guest", "C-1"])
def test_what_was_forgotten_under_either_id_stays_out(cast, under):
    forget(cast.write(under, text="Is divorcing", source_ref="call-1").id, actor=cast.operator)
    said_there = cast.write("guest" if under == "C-1" else "C-1", text="is divorcing")
    merge(cast)
    assert (texts(cast), fresh(said_there).reasons) == ([], ["forgotten_before"])
    with pytest.raises(Refused):
        cast.write(text="Is divorcing", source_ref="call-1")
    assert cast.write(text="Is divorcing", purpose="other").reasons == ["forgotten_before"]
    approve(said_there.id, actor=cast.operator)
    assert cast.write(text="Is divorcing", purpose="third").reasons == []


def test_what_is_forgotten_while_merged_stays_out_of_the_old_id_after_an_undo(cast):
    cast.write(), (note := cast.write("guest", text="Is divorcing"))
    merge(cast), forget(note.id, actor=cast.operator), undo(cast)
    assert cast.write("guest", text="Is divorcing").reasons == ["forgotten_before"]


def test_an_undo_takes_later_versions_back_and_deletes_what_is_drawn_from_both(cast):
    ghent, cat = town(cast, "C-1", "Ghent", -9), cast.write(text="Has a cat")
    town(cast, "guest", "Porto", -3), (dog := cast.write("guest", text="Has a dog"))
    bike = cast.write("guest", text="Has a bike")
    merge(cast)
    town(cast, "C-1", "Lisbon", 0), cast.write(text="Has a fish"), cast.write(text="Has a bike", source_excerpt="mine")
    dogs = correct(dog.id, Correction(text="Has two dogs"), actor=cast.operator).record
    cast.write(category="summary", text="Dogs", derived_from=(dogs.id,))
    pets = cast.write(category="summary", text="Pets", derived_from=(dogs.id, cat.id))
    assert exists(pets)
    assert fresh(bike).also_said

    assert undo(cast) == {"moved": 6, "restored": 1, "deleted": 1}
    assert texts(cast) == ["Ghent", "Has a cat", "Has a fish"]
    assert texts(cast, "guest") == ["Dogs", "Has a bike", "Has two dogs", "Lisbon"]
    assert (exists(pets), fresh(ghent).replaced_by, fresh(bike).also_said) == (False, None, None)
    assert town(cast, "guest", "Faro", 0).replaces.text == "Lisbon"
    with pytest.raises(Conflict, match="not merged"):
        undo(cast)


def test_guests_part_in_any_order_and_a_chain_from_its_end(cast):
    for day, customer in enumerate(("C-1", "a", "b", "c"), -9):
        town(cast, customer, f"Town of {customer}", day)
    before = rows()
    merge(cast, "c", "b"), merge(cast, "a"), merge(cast, "b")
    assert (texts(cast), cast.customer("c").merged_into) == (["Town of c"], cast.customer())
    with pytest.raises(Conflict, match="Undo that first"):
        undo(cast, "c")
    undo(cast, "a")
    assert (texts(cast), texts(cast, "a")) == (["Town of c"], ["Town of a"])
    undo(cast, "b")
    assert (texts(cast), texts(cast, "b")) == (["Town of C-1"], ["Town of c"])
    undo(cast, "c")
    assert rows() == before


def test_closed_cases_and_waiting_conversations_follow_and_go_back(cast):
    cast.write(), cast.write("guest"), close_case("guest", "T-1", actor=cast.agent)
    waiting = Transcript.objects.create(workspace=cast.workspace, customer=cast.customer("guest"))
    for step, owner in ((merge, "C-1"), (undo, "guest")):
        step(cast), waiting.refresh_from_db()
        assert waiting.customer.external_id == owner
        with pytest.raises(Conflict, match="closed"):
            cast.write(owner, case="T-1")
    cast.write(case="T-1"), merge(cast), cast.write(case="T-1")


def test_spot_checks_and_pairs_stay_right(cast):
    own, kept = cast.write(text="Lives in Ghent"), cast.write("guest", text="Has a cat", valid_from=days(-5))
    theirs, displaced = cast.write("guest", text="Has a dog"), town(cast, "guest", "Porto", -9)
    newest = town(cast, "C-1", "Lille", -1)
    asked_about(cast, theirs), asked_about(cast, displaced), Comparison.objects.create(record=theirs)
    within = pair_of(cast, kept, theirs)
    merge(cast)
    assert (list(spot_checks.waiting(cast.workspace)), Comparison.objects.exists()) == ([theirs], False)
    pair_of(cast, own, theirs), pairs.choose([kept.id, newest.id], "older", actor=cast.operator)
    assert newest not in cast.recallable()
    undo(cast)
    assert (list(Pair.objects.all()), list(pairs.waiting(cast.workspace))) == ([within], [within])
    assert (set(spot_checks.waiting(cast.workspace)), cast.recallable()) == ({theirs, displaced}, {own, newest})


def test_readers_are_known_under_either_id_also_after_an_undo(cast):
    cast.write(), (note := cast.write("guest"))
    recall(Question(customer="guest"), actor=cast.agent), merge(cast)
    recall(Question(customer="C-1"), actor=cast.reader)
    for step in (lambda _: None, undo):
        step(cast)
        readers = who_recalled(cast.workspace, Record.objects.filter(pk=note.pk)).readers
        assert {each.actor_id for each in readers} == {cast.agent.id, cast.reader.id}


def test_the_access_report_is_about_both_by_either_id(cast):
    cast.write(), describe_customer("guest", emails=["ann@post.example"], actor=cast.agent)
    forget(cast.write("guest").id, actor=cast.operator), cast.write("guest")
    recall(Question(customer="guest"), actor=cast.agent), merge(cast)
    for customer in ("guest", "C-1"):
        report = access_report_of(cast.customer(customer))
        assert (report["customer"]["id"], report["merged_ids"][0]["emails"]) == ("C-1", ["ann@post.example"])
        assert [each["first_stored_under"] for each in report["records"]] == ["guest", None]
        assert (len(report["accesses"]), report["ruled_out"]["forgotten"]) == (1, 1)


def test_the_old_id_is_swept_only_with_its_account(cast):
    note = cast.write()
    forget(cast.write("guest").id, actor=cast.operator), issue_token("guest", actor=cast.agent), merge(cast)
    with time_machine.travel(days(0) + timedelta(days=31)):
        sweep(cast.workspace)
        assert Customer.objects.count() == 2
        forget(note.id, actor=cast.operator)
        Announcement.objects.all().delete()
        sweep(cast.workspace)
    assert (Customer.objects.count(), Merge.objects.count()) == (0, 0)


def test_an_empty_account_stays_while_others_records_name_its_old_id(cast):
    describe_customer("guest", emails=["ann@post.example"], actor=cast.agent)
    describe_customer("C-1", actor=cast.agent), merge(cast)
    cast.write("C-2", text="Neighbour of ann@post.example")
    with time_machine.travel(days(31)):
        sweep(cast.workspace)
    assert Customer.objects.count() == 3


def test_previews_and_the_undo_are_not_for_someone_limited_to_purposes(cast):
    cast.write(), cast.write("guest", purpose="fraud")
    limited = cast.key("operator", purposes=["billing"])
    with pytest.raises(Forbidden):
        preview_merge("guest", "C-1", actor=limited)
    merge_customers("guest", "C-1", actor=cast.key("agent", purposes=["billing"]))
    for action in (preview_unmerge, unmerge_customer):
        with pytest.raises(Forbidden):
            action("guest", actor=limited)


def test_each_table_about_a_customer_follows_a_merge_or_says_why_not():
    about_customers = {
        model._meta.label
        for model in apps.get_models()
        if any(field.attname == "customer_id" for field in model._meta.concrete_fields)
    }
    assert about_customers == {model._meta.label for model in (Record, *FOLLOWING)} | STAYING.keys()


def test_a_merge_reads_none_of_the_accounts_other_records(cast, monkeypatch):
    write_records([draft() for _ in range(40)] + [draft("guest") for _ in range(20)], actor=cast.agent)
    read, build = [], sql.instances
    monkeypatch.setattr(
        sql, "instances", lambda model, found: read.extend(found * (model is Record)) or build(model, found)
    )
    with CaptureQueriesContext(connection) as queries:
        merge(cast)
    assert len(read) == 20
    assert len(queries) < 40
