from datetime import UTC, date, datetime

import pytest
import time_machine

from records.actor import Actor
from records.credentials import authenticate, issue_token
from records.errors import Conflict, Forbidden, Gone, Invalid, Refused, TooLarge, Unauthenticated
from records.models import Customer
from retention.erasure.intake import extend_erasure, open_erasure, open_erasures, reject_erasure, verify_identity
from retention.erasure.people import find_person
from retention.models.erasure import ErasureRequest
from retention.requests.regimes import due_date
from tests.erasing import EMAIL, describe, erase, verified


@pytest.mark.parametrize(
    ("regime", "days", "received", "due", "extended"),
    [
        ("gdpr", None, "2027-03-05", "2027-04-05", "2027-06-05"),
        ("gdpr", None, "2027-01-31", "2027-02-28", "2027-04-30"),
        ("gdpr", None, "2027-11-30", "2027-12-30", "2028-02-29"),
        ("ccpa", None, "2027-01-01", "2027-02-15", "2027-04-01"),
        ("pdpl", None, "2027-02-01", "2027-03-03", "2027-04-02"),
        ("custom", 10, "2027-12-25", "2028-01-04", "2028-01-14"),
    ],
)
def test_due_dates(regime, days, received, due, extended):
    dates = [due_date(regime, date.fromisoformat(received), days, extended=each) for each in (False, True)]
    assert [each.isoformat() for each in dates] == [due, extended]


def test_the_clock_starts_on_the_day_in_the_workspaces_zone(cast):
    cast.write()
    cast.workspace.time_zone = "Asia/Riyadh"
    cast.workspace.save(update_fields=["time_zone"])
    request = open_erasure(["C-1"], "gdpr", received_at=datetime(2021, 1, 31, 22, tzinfo=UTC), actor=cast.agent)
    assert request.due_on == date(2021, 3, 1)


def test_a_request_is_extended_once_and_only_in_time(cast):
    cast.write(), cast.write("C-2")
    first, second = verified(cast), verified(cast, "C-2")
    assert extend_erasure(first.id, actor=cast.operator).due_on > first.due_on
    with pytest.raises(Conflict, match="one extension"):
        extend_erasure(first.id, actor=cast.operator)
    with time_machine.travel(date.fromordinal(second.due_on.toordinal() + 2)), pytest.raises(Conflict, match="passed"):
        extend_erasure(second.id, actor=cast.operator)


def test_verifying_restricts_the_customer_and_rejecting_lifts_that(cast, api):
    record, shared = cast.write(), cast.write(None, authority="system")
    _, token = issue_token("C-1", actor=cast.agent)
    request = open_erasure(["C-1"], "gdpr", actor=cast.agent)
    assert len(api.agent.recall()) == 2

    verify_identity(request.id, actor=cast.operator)
    assert [each["id"] for each in api.agent.recall()] == [str(shared.id)]
    assert api.agent.write(status=409)["code"] == "customer_restricted"
    with pytest.raises((Unauthenticated, Conflict)):
        authenticate(token)

    assert reject_erasure(request.id, "Someone else", actor=cast.operator).identifiers == {}
    assert record in cast.recallable()
    api.agent.write()


def test_the_restriction_stays_while_another_verified_request_stands(cast):
    cast.write()
    first, second = verified(cast), verified(cast)
    reject_erasure(first.id, "A duplicate", actor=cast.operator)
    assert cast.customer().restricted_at
    reject_erasure(second.id, "Withdrawn", actor=cast.operator)
    assert not cast.customer().restricted_at


def test_a_token_asks_only_for_its_own_customer_and_asking_again_keeps_the_date(cast):
    cast.write(), cast.write("C-2")
    token = Actor.for_token(issue_token("C-1", actor=cast.agent)[0])
    with pytest.raises(Forbidden):
        open_erasure(["C-2"], "gdpr", actor=token)
    request = open_erasure([], "gdpr", actor=token)
    assert open_erasure([], "gdpr", actor=token) == request
    with pytest.raises(Forbidden):
        verify_identity(request.id, actor=token)


def test_an_id_that_matches_nobody_is_erased_only_if_an_operator_insists(cast, archive):
    with pytest.raises(Refused):
        verified(cast)
    receipt = erase(cast, insist=True).receipt
    assert "nothing_matched" in [line["code"] for line in receipt["remains"]]
    assert (receipt["counts"]["records"], receipt["counts"]["customers"]) == (0, 0)
    assert archive.owners() == ["C-2"]
    with pytest.raises(Gone):
        cast.write()


def test_rejecting_a_request_for_an_erased_id_does_not_let_it_back(cast):
    cast.write()
    erase(cast)
    with pytest.raises(Refused, match="was erased on"):
        verified(cast)
    reject_erasure(verified(cast, insist=True).id, "Done before", actor=cast.operator)
    assert not Customer.objects.exists()
    with pytest.raises(Gone):
        cast.write()


def test_a_list_opens_a_request_for_each_id_that_it_can(cast):
    for customer in ("C-1", "C-2", "C-3"):
        cast.write(customer)
    verified(cast, "C-2")
    results = open_erasures(["C-1", "C-2", "nobody", "C-3", "a\tb"], "ccpa", actor=cast.operator)
    outcomes = [getattr(each, "code", "opened") for each in results]
    assert outcomes == ["opened", "request_open", "unknown_customer", "opened", "invalid"]
    with pytest.raises(TooLarge):
        open_erasures([str(n) for n in range(501)], "ccpa", actor=cast.operator)
    with pytest.raises(Invalid):
        open_erasures(["C-1"], "custom", actor=cast.operator)
    assert ErasureRequest.objects.count() == 3


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (EMAIL.upper(), {"C-1": ["contact"], "web-77": ["records"]}),
        ("020 7946 0958", {"C-1": ["contact"], "app-5": ["records"]}),
        ("+442079460958", {"C-1": ["contact"], "app-5": ["records"]}),
        ("Дилноза", {"C-1": ["name"]}),
        ("WEB-77", {"web-77": ["id", "name"]}),
        ("k@post.example", {}),
        ("%", {}),
    ],
)
def test_finding_a_persons_ids(cast, outsider, term, expected):
    describe(cast), describe(outsider, "theirs")
    cast.write("web-77", metadata={"from": EMAIL})
    cast.write("app-5", text="Call on (020) 7946-0958")
    assert {each.customer.external_id: each.found_in for each in find_person(cast.workspace, term)} == expected
