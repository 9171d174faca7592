"""Purposes, answers and restrictions, through the REST API."""

from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from records.models import Consent, Customer, Record, Restriction
from records.recall.vectors.progress import waiting_for
from records.review.spot_checks import in_use
from records.vocabulary import Basis
from retention.access.report import access_report_of
from retention.erasure.intake import reject_erasure
from retention.expiry.deletion_date import deletion_date_of
from retention.expiry.sweep import sweep
from retention.forget import finish_forgetting
from tests.api.caller import ids, record
from tests.cast import days, exists, fresh
from tests.erasing import erase, uncompacted, verified  # noqa: F401
from tests.records.importing.files import bring
from tests.retention.expiry.shortcuts import add_policy


def declare(api, basis="consent", name="offers"):
    return api.operator.put(f"/purposes/{name}", {"basis": basis, "description": "Offers that suit you"})


def say(caller, given, status=200, **parts):
    return caller.put(
        "/consents", {"customer": "C-1", "purpose": "offers", "given": given, "source": "form"} | parts, status
    )


def restrict(api, customer="C-1"):
    return api.operator.post("/restrictions", {"customer": customer, "reason": "Contested"}, 201)["id"]


def served(api, note):
    """Whether every way of reading gives it. They have to agree."""
    scope = {"customer": "C-1", "purpose": note.purpose}
    replies = [
        api.agent.post("/recall", scope),
        api.agent.post("/recall", scope | {"query": note.text}),
        api.agent.post("/recall", scope | {"as_of": note.valid_from}),
        api.agent.post("/profile", scope),
        api.agent.send("GET", f"/records/{note.id}").content,
    ]
    (answer,) = {note.text in str(reply) for reply in replies}
    return answer


def offer(cast, customer="C-1", **parts):
    return cast.write(customer, **{"purpose": "offers", "authority": "system", "category": "fact"} | parts)


@pytest.mark.parametrize("given", [None, True, False])
@pytest.mark.parametrize("basis", Basis.values)
def test_what_each_basis_allows_after_each_answer(api, cast, basis, given):
    note, general, shared, others = offer(cast), offer(cast, purpose="general"), offer(cast, None), offer(cast, "C-2")
    assert served(api, note)
    declare(api, basis)
    is_refusable = basis in ("consent", "legitimate_interest")
    if given is False and not is_refusable:
        assert say(api.agent, False, 422)["code"] == "not_refusable"
    elif given is not None:
        say(api.agent, given)

    is_allowed = not is_refusable or (basis != "consent" if given is None else given)
    assert served(api, note) == is_allowed
    assert exists(note) == (given is not False or not is_refusable)
    written = api.agent.write(purpose="offers", status=201 if is_allowed else 422)
    assert written.get("code") == (None if is_allowed else "no_consent")
    assert ids(api.agent.recall(purpose="offers")) >= {str(general.id), str(shared.id)}
    assert exists(others)


def test_a_refused_write_leaves_no_customer_and_spares_the_rest_of_its_batch_or_file(api, cast):
    declare(api), say(api.agent, True)
    batch = [record("C-1", purpose="offers"), record("C-2", purpose="offers")]
    assert [each.get("code") for each in api.agent.post("/records/batch", {"records": batch})["results"]] == [
        None,
        "no_consent",
    ]
    job = bring(cast, "customer,purpose,text\nC-1,offers,Likes tea\nC-2,offers,Likes jam\n")
    assert job.counts == {"accepted": 1, "refused": 1}
    assert Customer.objects.get().external_id == "C-1"


def test_a_no_takes_every_version_and_candidate_and_a_later_yes_brings_nothing_back(api, cast):
    declare(api), say(api.agent, True)
    old, new = offer(cast, key="topic"), offer(cast, key="topic")
    waiting, summary = offer(cast, authority="tool"), offer(cast, category="summary", derived_from=(new.id,))
    assert say(api.agent, False)["forgotten"] == {"deleted": 4, "hidden": 0, "held": 0, "delete_after": None}
    assert not any(map(exists, (old, new, waiting, summary)))
    say(api.agent, True)
    assert api.agent.recall(purpose="offers") == []
    assert served(api, offer(cast))


def test_the_latest_date_stands_and_a_repeat_adds_nothing(api, cast):
    declare(api), say(api.agent, True, answered_at=days(-5))
    note = offer(cast)
    late_news = {"answered_at": days(-9), "source": "letter"}
    assert [say(api.agent, False, **late_news)["stands"] for _ in range(2)] == [False, False]
    assert served(api, note)
    say(api.agent, False), say(api.agent, False)
    assert not say(api.agent, True, answered_at=days(-1))["stands"]
    say(api.agent, True, 400, answered_at=days(1))
    history = api.agent.get("/consents?customer=C-1")["results"]
    assert [(each["given"], each["stands"], each["source"]) for each in history] == [
        (False, True, "form"), (True, False, "form"), (True, False, "form"), (False, False, "letter"),
    ]  # fmt: skip
    assert [each["given"] for each in access_report_of(cast.customer())["consents"]] == [False, True, True, False]


def test_a_tokens_no_stops_the_use_at_once_and_deletes_after_the_grace_period(api, cast, time_machine):
    declare(api), say(api.agent, True)
    note, token = offer(cast), api.agent.token(purpose="support")
    say(token, True, 403), say(token, False, 403, customer="C-2")
    assert say(token, False)["forgotten"]["hidden"] == 1
    say(token, False, source="again")
    assert (served(api, note), exists(note), Consent.objects.count()) == (False, True, 2)
    assert api.operator.post(f"/records/{note.id}/restore", status=422)["code"] == "no_consent"
    time_machine.move_to(days(8))
    assert (finish_forgetting(cast.workspace), exists(note)) == (1, False)


def test_an_operator_can_undo_a_tokens_no(api, cast):
    declare(api), say(api.agent, True)
    first, second = offer(cast), offer(cast)
    say(api.agent.token(), False), say(api.operator, True, source="The customer never said no")
    assert api.operator.post(f"/records/{second.id}/restore") == {"restored": 2}
    assert served(api, first)


def test_a_credential_answers_and_reads_only_within_its_keys_purposes(api, outsider):
    declare(api), say(api.agent, True)
    narrow = api.key("agent", purposes=["support"])
    for caller in (narrow, narrow.token()):
        assert say(caller, False, 403)["code"] == "purpose_not_allowed"
        assert caller.get("/consents?customer=C-1")["results"] == []
    assert narrow.get("/purposes")["results"] == []
    limited = api.key("operator", purposes=["support"])
    limited.put("/purposes/offers", {"basis": "contract", "description": "Offers"}, 403)
    limited.delete("/purposes/offers", 403), limited.put("/purpose-rules", {"must_be_declared": True}, 403)
    api.agent.get("/consents", 400)
    assert api.agent.token("C-2").get("/consents")["results"] == []
    assert type(api)(outsider).operator.get("/consents")["results"] == []


def test_a_hold_keeps_what_a_no_covers_until_it_is_released(api, cast):
    declare(api), say(api.agent, True)
    note = offer(cast)
    hold = api.operator.post("/holds", {"customer": "C-1", "reason": "Claim"}, 201)
    assert say(api.agent, False)["forgotten"]["held"] == 1
    say(api.agent, True)
    assert (served(api, note), exists(note)) == (False, True)
    api.operator.post(f"/holds/{hold['id']}/release"), finish_forgetting(cast.workspace)
    assert not exists(note)


def test_an_objection_outlasts_the_sweep_of_empty_customers(api, cast, time_machine):
    declare(api, "legitimate_interest"), offer(cast), say(api.agent, False)
    time_machine.move_to(days(400))
    sweep(cast.workspace)
    api.agent.write(purpose="offers", status=422)


def test_a_workspace_can_require_that_purposes_are_declared(api, cast):
    note = offer(cast)
    assert say(api.agent, False, 422)["code"] == "undeclared_purpose"
    api.operator.put("/purpose-rules", {"must_be_declared": True})
    assert (served(api, note), api.agent.write(purpose="offers", status=422)["code"]) == (False, "undeclared_purpose")
    declare(api, "contract")
    assert served(api, note)
    api.operator.delete("/purposes/offers")
    assert not served(api, note)
    declare(api), say(api.agent, False)
    assert api.operator.delete("/purposes/offers", 409)["code"] == "purpose_answered"


def test_a_workspace_that_declares_nothing_pays_no_query_for_it(api, cast):
    offer(cast), cast.agent
    with CaptureQueriesContext(connection) as queries:
        api.agent.write(purpose="offers")
    assert queries
    assert not [each for each in queries if "records_purpose" in each["sql"] or "records_consent" in each["sql"]]


def test_a_restriction_stops_use_and_writes_until_the_last_one_is_lifted(api, cast):
    note, token = offer(cast), api.agent.token(purpose="offers")
    first, second = restrict(api), restrict(api)
    api.operator.post(f"/restrictions/{first}/lift")
    assert (served(api, note), token.recall()) == (False, [])
    assert {caller.write(status=409)["code"] for caller in (api.agent, token)} == {"customer_restricted"}
    assert api.operator.get("/customers")["results"][0]["restricted"]
    assert [each["id"] for each in api.operator.get("/restrictions?lifted=false")["results"]] == [second]
    api.operator.post(f"/restrictions/{second}/lift")
    assert served(api, note)
    assert len(token.recall()) == 1


def test_under_a_restriction_an_operator_corrects_and_a_customer_says_no(api, cast):
    declare(api, "legitimate_interest")
    wrong, note = cast.write(), offer(cast)
    restrict(api)
    api.agent.post(f"/records/{wrong.id}/correct", {"text": "Pays on time"}, 409)
    api.agent.post(f"/records/{wrong.id}/forget", status=409)
    api.operator.post(f"/records/{wrong.id}/correct", {"text": "Pays on time"}, 201)
    say(api.agent, False)
    assert (api.agent.recall(), exists(note)) == ([], False)


def test_a_restriction_keeps_sweeps_away(api, cast, time_machine):
    old, shared, hidden = (
        cast.write(stored_at=days(-20)),
        offer(cast, None, purpose="general", stored_at=days(-20)),
        cast.write(),
    )
    summary, others = cast.write(category="summary", derived_from=(shared.id,)), cast.write("C-2", stored_at=days(-20))
    api.agent.post(f"/records/{hidden.id}/forget")
    add_policy(cast, "Ten days", max_age_days=10)
    restriction = restrict(api)
    time_machine.move_to(days(8))
    sweep(cast.workspace), sweep(cast.workspace)
    assert set(Record.objects.all()) == {old, hidden, summary}
    assert (exists(others), deletion_date_of(fresh(old)).held) == (False, True)
    api.operator.post(f"/restrictions/{restriction}/lift")
    sweep(cast.workspace)
    assert not Record.objects.exists()


def test_a_restriction_and_an_erasures_are_independent_and_the_erasure_goes_through(api, cast, uncompacted):  # noqa: F811
    declare(api), say(api.agent, True)
    note, restriction, request = offer(cast), restrict(api), verified(cast)
    api.operator.post(f"/restrictions/{restriction}/lift")
    assert not served(api, note)
    restrict(api), reject_erasure(request.id, "Not them", actor=cast.operator)
    assert not served(api, note)
    assert erase(cast).status == "completed"
    assert not any(model.objects.exists() for model in (Record, Consent, Restriction, Customer))
    say(api.agent, False, 410)


def test_no_model_and_no_spot_check_gets_what_may_not_be_used(api, cast):
    notes = [offer(cast), cast.write("C-2"), cast.write("C-3"), offer(cast, None)]

    def handed_on():
        embedded = {entry.record for entry in waiting_for(SimpleNamespace(id="a model"))}
        assert embedded == set(in_use(cast.workspace))
        return embedded

    assert handed_on() == set(notes)
    declare(api), restrict(api, "C-2")
    assert handed_on() == set(notes[2:])


@pytest.mark.parametrize("spelling", ["Offers", "OFFERS", "ｏｆｆｅｒｓ"])
def test_another_spelling_of_a_purpose_does_not_get_round_its_consent(api, spelling):
    declare(api)
    refusal = api.agent.post("/records", record(purpose=spelling), 422)
    assert (refusal["code"], '"offers"' in refusal["detail"]) == ("undeclared_purpose", True)
    api.agent.post("/records", record(purpose="offering"), 201)
