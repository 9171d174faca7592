"""A writer says that a later record outdates an earlier one."""

from uuid import UUID, uuid4

import pytest

from records.models import Access, AuditEvent, Record
from tests.api.caller import ids
from tests.cast import days


def outdate(caller, old, new, status=200, **more):
    return caller.post(f"/records/{old['id']}/outdate", {"by": new["id"]} | more, status)


def waiting(api):
    return api.operator.get("/records?status=candidate")["results"]


@pytest.fixture
def staff_note(api):
    return api.operator.write(text="Lives in Ghent", authority="staff", valid_from=days(-60))


@pytest.fixture
def move(api):
    return api.agent.write(text="Has moved to Porto", valid_from=days(-2))


def test_the_earlier_record_becomes_history_and_its_summary_leaves_recall(api, move):
    old = api.agent.write(text="Lives in Ghent", valid_from=days(-60))
    api.agent.write(text="A customer from Ghent", category="summary", derived_from=[old["id"]])

    assert outdate(api.agent, old, move) == {"outcome": "accepted"}

    assert ids(api.agent.recall()) == {move["id"]}
    assert ids(api.agent.recall(as_of=days(-30))) == {old["id"]}
    ended = api.operator.get(f"/records/{old['id']}")
    assert (ended["superseded_by"], ended["replaced_by"]) == ("change", move["id"])
    assert ended["valid_until"] == api.operator.get(f"/records/{move['id']}")["valid_from"]


def test_undoing_brings_back_all_that_a_record_outdated(api, move):
    earlier = [api.agent.write(text=text, valid_from=days(-60)) for text in ("Lives in Ghent", "Home is Ghent")]
    for old in earlier:
        outdate(api.agent, old, move)
    api.operator.post(f"/records/{move['id']}/undo")
    assert ids(api.agent.recall()) == ids(earlier)


def test_a_pair_that_does_not_fit_changes_nothing(api):
    old = api.agent.write(valid_from=days(-9))
    forgotten, ended = api.agent.write(), api.agent.write(valid_from=days(-3), valid_until=days(-1))
    api.agent.post(f"/records/{forgotten['id']}/forget")
    unfit = [
        (api.agent.write("C-2"), 400),
        (api.agent.write(case="ticket-1"), 400),
        (api.agent.write(purpose="billing"), 400),
        (api.source.write(None, authority="system"), 400),
        (api.agent.write(category="task_state", key="step", value=1), 400),
        (api.agent.write(valid_from=days(-10)), 400),
        (old, 400),
        (api.agent.write(category="fact"), 409),
        (api.agent.write(valid_from=days(3)), 409),
        (forgotten, 409),
        (ended, 409),
        ({"id": uuid4()}, 404),
    ]
    later, others = api.agent.write(), api.agent.token("C-2")
    before = list(Record.objects.order_by("id").values()), AuditEvent.objects.count()

    for new, status in unfit:
        outdate(api.agent, old, new, status)
    outdate(api.agent, ended, later, 409)
    outdate(others, old, later, 404)
    outdate(api.agent, old, later, 403, authority="staff")

    assert (list(Record.objects.order_by("id").values()), AuditEvent.objects.count()) == before


@pytest.mark.parametrize(
    ("old", "new", "claimed", "reason"),
    [
        ({"authority": "customer"}, {"authority": "tool"}, {}, "conflict"),
        ({"authority": "customer"}, {"authority": "customer"}, {"authority": "model"}, "conflict"),
        ({"category": "fact"}, {"authority": "customer"}, {}, "ends_verified"),
    ],
)
def test_more_authority_or_a_reviewers_word_is_not_ended_unread(api, old, new, claimed, reason):
    old, new = api.agent.write(**old), api.agent.write(**new)
    if old["status"] == "candidate":
        api.operator.post(f"/records/{old['id']}/approve")

    for _ in range(2):
        assert outdate(api.agent, old, new, **claimed) == {"outcome": "review"}

    assert {each["id"]: each["change_pending"] for each in api.agent.recall()} == {old["id"]: True, new["id"]: False}
    (proposal,) = waiting(api)
    assert reason in [each["code"] for each in proposal["reasons"]]


def test_approval_ends_the_earlier_record_and_adds_none(api, staff_note, move):
    outdate(api.agent, staff_note, move)
    assert api.agent.write(text="Has moved to Porto", status=200)["id"] == move["id"]

    assert api.operator.post(f"/records/{waiting(api)[0]['id']}/approve")["id"] == move["id"]

    assert ids(api.agent.recall()) == {move["id"]}
    assert ids(api.agent.recall(as_of=days(-30))) == {staff_note["id"]}
    api.operator.post(f"/records/{move['id']}/undo")
    assert [each["id"] for each in api.operator.get("/records")["results"]] == [staff_note["id"]]


def test_approval_with_an_edit_corrects_the_later_record(api, staff_note, move):
    outdate(api.agent, staff_note, move)
    api.operator.post(f"/records/{waiting(api)[0]['id']}/approve", {"text": "Has moved to Braga"})
    assert [each["text"] for each in api.agent.recall()] == ["Has moved to Braga"]


def test_after_a_rejection_both_stand_and_the_pair_is_not_asked_again(api, staff_note, move):
    outdate(api.agent, staff_note, move)
    api.operator.post(f"/records/{waiting(api)[0]['id']}/reject")

    assert outdate(api.agent, staff_note, move, 409)["code"] == "both_stand"
    assert ids(api.agent.recall()) == {staff_note["id"], move["id"]}
    assert api.agent.write(text="Has moved to Porto", source=move["source"], status=200)["id"] == move["id"]


def test_the_proposal_goes_with_the_later_record(api, staff_note, move):
    outdate(api.agent, staff_note, move)
    api.operator.post(f"/records/{move['id']}/forget")
    assert list(Record.objects.values_list("text", flat=True)) == ["Lives in Ghent"]


def test_an_operator_decides_at_once_unless_a_system_of_record_spoke(api, staff_note, move):
    from_crm = api.source.write(authority="system", valid_from=days(-60))
    assert outdate(api.operator, staff_note, move) == {"outcome": "accepted"}
    assert outdate(api.operator, from_crm, move) == {"outcome": "review"}


def test_a_write_lists_what_it_may_outdate_within_the_credentials_reach(api):
    nearest = api.agent.write(text="Takes the train to work", valid_from=days(-90))
    others = [api.agent.write(valid_from=days(-age)) for age in range(1, 7)]
    for parts in ({"customer": "C-2"}, {"purpose": "billing"}, {"category": "fact"}, {"category": "task_state"}):
        api.agent.write(text="Missed the train to work", **parts)

    related = api.agent.write(text="Cycles to work", related=True)["related"]

    assert [each["id"] for each in related] == [each["id"] for each in (nearest, *others[:4])]
    assert related[0] == api.agent.recall(query="takes")[0] | {
        name: related[0].get(name) for name in ("score", "similarity") if name in related[0]
    }
    assert Access.objects.get(route="related").record_ids.split() == [UUID(each["id"]).hex for each in related]
    assert Record.objects.get(pk=others[0]["id"]).last_recalled_at is None
    assert "related" not in api.agent.write()
    assert api.source.write(authority="system", related=True)["related"] == []


def test_a_waiting_candidate_can_be_sent_again_to_name_what_it_replaces(api, staff_note):
    first = api.agent.write(text="Has moved to Porto", category="fact")
    again = api.agent.write(text="Has moved to Porto", category="fact", replaces=staff_note["id"], status=200)
    assert again["id"] == first["id"]
    api.operator.post(f"/records/{first['id']}/approve")
    assert ids(api.agent.recall()) == {first["id"]}
