"""A name that the backup lacks is stored as a stand-in. The real name finds it, and it is never taken for a name."""

from dataclasses import replace
from functools import partial

import pytest

from records.customers.cases import close_case
from records.customers.search import search_customers
from records.extraction.job import hand_in
from records.models import Customer, Purpose, Quarantine
from records.purposes import declare_purpose
from records.review.quarantine import Criteria, open_quarantine, reject
from retention.backups import replay_ledger
from retention.consent import record_answer
from retention.erasure.intake import open_erasure, verify_identity
from retention.erasure.reinstate import reinstate
from retention.holds import Holds, place_hold, release_hold
from retention.merging.merge import merge_customers
from retention.merging.unmerge import unmerge_customer
from retention.requests.lookup import search_requests
from retention.restrictions import lift_restriction, place_restriction
from retention.rules.apply import apply_rules
from retention.rules.present import rules_of
from tests.api.caller import Callers, record
from tests.cast import days, exists, fresh
from tests.erasing import EMAIL, approve, erase, run, verified
from tests.retention.backups.conftest import refusal
from tests.retention.backups.test_lost_ids import remains


@pytest.fixture
def api(cast):
    return Callers(cast)


@pytest.fixture
def lost(cast, after_the_backup):
    """The stand-in for C-9, who said no to marketing. The backup has neither, and only C-1."""
    cast.write("C-1")
    with after_the_backup():
        declare_purpose("marketing", "legitimate_interest", "Offers", actor=cast.operator)
        record_answer("C-9", "marketing", False, "form", actor=cast.operator)
        cast.write("C-9", case="T-1")
        close_case("C-9", "T-1", actor=cast.operator)
    replay_ledger()
    return Customer.objects.exclude(external_id="C-1").get().external_id


def listed(caller, path, name):
    return [each[name] for each in caller.get(path)["results"]]


def test_a_merged_id_stays_erased_with_its_account(cast, lost):
    merge_customers(lost, "C-1", actor=cast.operator)
    request = erase(cast, "C-1")
    assert refusal(lambda: cast.write("C-9")) == 410
    assert list(search_requests(cast.workspace, "C-9")) == [request]
    reinstate(request.id, actor=cast.operator)
    assert cast.write("C-9")


def test_a_request_for_a_stand_in_erases_the_customer_who_has_their_id_again(cast, lost):
    request = open_erasure([lost], "gdpr", actor=cast.operator)
    note = cast.write("C-9")
    run(approve(cast, verify_identity(request.id, actor=cast.operator)))
    assert not exists(note)


def test_a_request_for_a_stand_in_does_not_answer_one_with_the_id(cast, lost):
    blind, named = verified(cast, lost), verified(cast, "C-9")
    assert "id_lost" in remains(run(approve(cast, blind)))
    assert "id_lost" not in remains(run(approve(cast, named)))


def test_a_request_with_the_id_answers_one_for_the_stand_in_with_its_contacts(cast, lost):
    mention, blind = cast.write("C-1", text=f"Her sister is at {EMAIL}"), verified(cast, lost, contacts=[EMAIL])
    named = erase(cast, "C-9")
    blind.refresh_from_db()
    assert blind.answered_by == named
    assert EMAIL not in fresh(mention).text


def test_a_second_restore_keeps_what_was_decided_after_the_first(cast, lost, after_the_backup):
    with after_the_backup():
        merge_customers(lost, "C-1", actor=cast.operator)
        erase(cast, "C-1")
    replay_ledger()
    assert (refusal(lambda: cast.write("C-9")), Customer.objects.count()) == (410, 0)


def test_what_predates_an_erasure_stays_out(cast, after_the_backup):
    cast.write("C-1")
    reinstate(erase(cast, "C-1").id, actor=cast.operator)
    with after_the_backup():
        cast.write("C-1")
        close_case("C-1", "T-1", actor=cast.operator)
    replay_ledger()
    assert refusal(lambda: cast.write("C-1", valid_from=days(-5))) == 410


def test_nothing_is_stored_under_a_stand_in(cast, api, lost):
    def statuses():
        calls = (
            ("POST", "/records", record(lost)),
            ("POST", "/tokens", {"customer": lost}),
            ("PUT", "/customers", {"customer": lost, "name": "Ines"}),
        )
        return [api.agent.send(*each).status_code for each in calls]

    assert statuses() == [409] * 3
    assert refusal(lambda: merge_customers("C-1", lost, actor=cast.operator)) == 409
    cast.write("C-9")
    assert statuses() == [409] * 3  # a second row would break each write for C-9
    assert refusal(lambda: open_erasure([lost], "gdpr", insist=True, actor=cast.operator)) == 409


@pytest.mark.parametrize("route", ["/consents", "/holds", "/restrictions", "/customers", "/access-requests"])
def test_a_list_finds_a_customer_by_their_id(cast, api, lost, route):
    place_hold("A dispute", customer=lost, actor=cast.operator)
    place_restriction(lost, "Contested", actor=cast.operator)
    api.operator.post("/access-requests", {"customer": lost, "regime": "gdpr"}, 201)
    assert listed(api.operator, f"{route}?customer=C-9", "customer") == ["C-9"]


def test_the_search_finds_a_customer_by_their_id(cast, lost):
    assert search_customers(cast.workspace, "C-9").values_list("external_id", flat=True).first() == "C-9"


@pytest.mark.parametrize(("purposes", "query"), [([], "&purpose=marketing"), (["marketing"], "")])
def test_an_application_still_learns_of_a_no(api, lost, purposes, query):
    assert listed(api.key("agent", purposes=purposes), f"/consents?customer=C-9{query}", "given") == [False]


def test_a_purpose_is_read_by_its_name(api, lost):
    assert api.operator.get("/purposes/marketing")["basis"] == "legitimate_interest"


def test_the_rules_file_gives_a_purpose_its_name_again(cast, lost):
    rules = rules_of(cast.operator)
    (rule,) = rules.purposes.values()
    apply_rules(replace(rules, purposes={"marketing": replace(rule, description="Offers")}), actor=cast.operator)
    assert [(each.name, each.consents.count()) for each in Purpose.objects.all()] == [("marketing", 1)]


def test_a_lost_purpose_takes_only_a_no(cast, lost):
    name = Purpose.objects.get().name
    assert refusal(lambda: cast.write("C-1", purpose=name)) == 422
    assert refusal(lambda: cast.write("C-9", purpose="Marketing")) == 422
    assert refusal(lambda: record_answer("C-1", name, True, "form", actor=cast.operator)) == 422
    assert record_answer("C-1", name, False, "form", actor=cast.operator).consent.stands
    declare_purpose("marketing", "consent", "Offers", actor=cast.operator)
    assert refusal(lambda: declare_purpose(name, "consent", "Offers", actor=cast.operator)) == 422


@pytest.fixture
def talk(cast, settings, monkeypatch):
    """Hands in a conversation, which stays waiting."""
    settings.EXTRACTION_URL, settings.EXTRACTION_MODEL = "http://model.invalid", "none"
    monkeypatch.setattr("records.extraction.job.enqueue", lambda *_, **__: None)
    said = [{"role": "user", "content": "I have a dog"}]
    return partial(hand_in, messages=said, source_system="chat", source_ref="1", actor=cast.agent)


def test_a_waiting_conversation_does_not_move_to_a_stand_in(cast, after_the_backup, talk):
    waiting = talk("guest")
    with after_the_backup():
        cast.write("C-9")
        merge_customers("guest", "C-9", actor=cast.operator)
    replay_ledger()
    waiting.refresh_from_db()
    assert waiting.customer.external_id == "guest"


def test_a_closed_case_takes_no_conversation(lost, talk):
    assert refusal(lambda: talk("C-9", case="T-1")) == 409


def test_a_closed_case_goes_back_with_its_customer(cast, lost):
    merge_customers(lost, "C-1", actor=cast.operator)
    unmerge_customer("C-9", actor=cast.operator)
    assert refusal(lambda: cast.write("C-9", case="T-1")) == 409
    assert cast.write("C-1", case="T-1")


def test_a_merge_leaves_the_accounts_own_case_open(cast, lost):
    cast.write("C-1", case="T-1")
    merge_customers("C-9", "C-1", actor=cast.operator)
    assert not cast.customer("C-1").closed_cases.exists()


def test_rejecting_a_quarantine_rejects_what_it_has_held_since(cast, after_the_backup):
    with after_the_backup():
        open_quarantine(Criteria(source_system="scraper", source_ref="page-7"), actor=cast.operator)
    replay_ledger()
    waiting = cast.write(source_system="scraper", source_ref="page-7")
    assert waiting.state == "candidate"
    reject(Quarantine.objects.get().id, "Poisoned", actor=cast.operator)
    assert fresh(waiting).state == "rejected"


@pytest.mark.parametrize("has_ended", [False, True])
def test_records_that_cannot_follow_a_merge_keep_the_accounts_hold_and_restriction(cast, after_the_backup, has_ended):
    note = cast.write("guest")
    with after_the_backup():
        cast.write("C-9")
        merge_customers("guest", "C-9", actor=cast.operator)
        hold = place_hold("A dispute", customer="C-9", actor=cast.operator)
        restriction = place_restriction("C-9", "Contested", actor=cast.operator)
        if has_ended:
            release_hold(hold.id, actor=cast.operator)
            lift_restriction(restriction.id, actor=cast.operator)
    replay_ledger()
    is_held, is_served = note.id in Holds.active(cast.workspace).record_ids(), note in cast.recallable("guest")
    assert (is_held, is_served) == (not has_ended, has_ended)
