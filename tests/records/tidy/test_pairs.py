"""A person's choice between records, what agents see until then, and pairs as a customer's data."""

import pytest

from memory_admin_client._lines import parts_of
from memory_admin_client._models import Record as ClientRecord
from records.errors import Problem
from records.models import Pair
from records.recall.answer import Question, answer
from records.tidy.pairs import choose, settle, waiting
from records.writing.outdate import outdate
from retention.access.report import access_report_of
from retention.backups import replay_ledger
from retention.forget import forget
from retention.holds import place_hold
from tests.cast import days, fresh
from tests.erasing import erase
from tests.mcp.test_tools import Model
from tests.records.tidy.proposed import moved, pair_of

LEFT = {"newer": {"Has moved to Porto"}, "older": {"Lives in Ghent"}, "both": {"Lives in Ghent", "Has moved to Porto"}}


def texts(records):
    return {each.text for each in records}


def marks(cast, **question):
    found = answer(Question(customer="C-1", **question), cast.reader).records
    return {each.id: each.maybe_outdated_by for each in found if each.maybe_outdated_by}


def refusal(act, *arguments, **options):
    with pytest.raises(Problem) as caught:
        act(*arguments, **options)
    return caught.value.code


def test_rest_mcp_and_the_client_mark_the_older_record(api, cast):
    pair = moved(cast, category="fact", authority="system")
    expected = {"Lives in Ghent": str(pair.newer_id), "Has moved to Porto": None}
    through_rest = api.agent.recall()
    through_client = [parts_of(ClientRecord.model_validate(each)) for each in through_rest]
    for found in (through_rest, through_client, Model(api.agent.token("C-1")).search()):
        assert {each["text"]: each.get("maybe_outdated_by") for each in found} == expected
    assert api.agent.post("/profile", {"customer": "C-1"}, 200)["text"].count('"maybe_outdated"') == 1


def test_the_mark_names_only_a_record_that_the_reader_may_get(cast):
    pair = moved(cast)
    assert marks(cast, query="Ghent", limit=1) == {pair.older_id: pair.newer_id}
    assert marks(cast, as_of=days(-30)) == {}
    forget(pair.newer_id, actor=cast.agent)
    assert (marks(cast), list(waiting(cast.workspace))) == ({}, [])


def test_the_record_that_a_mark_names_comes_first_among_the_newer(cast):
    pair = moved(cast)
    for thing in ("Lives for football", "Has a sister in Ghent", "Studied in Ghent", "Lives quietly"):
        cast.write(text=thing)
    recalled = answer(Question(customer="C-1", query="Lives in Ghent", limit=1), cast.reader)
    assert (next(iter(recalled.newer.items())), len(recalled.newer)) == ((pair.newer, pair.older_id), 3)
    assert not answer(Question(customer="C-1", query="Lives in Ghent", limit=1, newer=False), cast.reader).newer


@pytest.mark.parametrize("keep", LEFT)
def test_each_choice_keeps_the_history_and_outlives_a_restore(cast, after_the_backup, keep):
    pair, operator = moved(cast), cast.operator

    def check():
        assert (texts(cast.recallable()), marks(cast), waiting(cast.workspace).count()) == (LEFT[keep], {}, 0)
        assert texts(cast.recallable(as_of=days(-30))) == {"Lives in Ghent"}
        assert (Pair.objects.get().kept, Pair.objects.get().decided_by) == (keep, operator.id)

    with after_the_backup():
        settle(pair.id, keep, actor=operator)
        check()
    assert waiting(cast.workspace).count() == 1
    replay_ledger()
    check()
    assert refusal(settle, pair.id, "both", actor=operator) == "already_decided"


@pytest.mark.parametrize(("keep", "left"), [("newer", 2), ("older", 0)])
def test_one_key_held_through_three_wordings_leaves_one(cast, keep, left):
    notes = [cast.write() for _ in range(3)]
    for older, newer in ((1, 2), (0, 2), (0, 1)):
        pair_of(cast, notes[older], notes[newer])
    for pair in list(waiting(cast.workspace)):
        settle(pair.id, keep, actor=cast.operator)
    assert cast.recallable() == {notes[left]}


def test_opposite_choices_never_end_both(cast):
    pair = moved(cast)
    outdate(pair.older_id, pair.newer_id, actor=cast.agent)
    assert refusal(settle, pair.id, "older", actor=cast.operator) == "not_current"
    assert texts(cast.recallable()) == LEFT["newer"]


def test_what_was_made_from_the_ended_record_goes_stale(cast):
    pair = moved(cast)
    summary = cast.write(category="summary", derived_from=[pair.newer_id])
    assert fresh(summary).status == "active"
    settle(pair.id, "older", actor=cast.operator)
    assert fresh(summary).status == "stale"


def test_an_agent_cannot_outdate_what_a_person_let_stand(cast):
    pair = moved(cast)
    settle(pair.id, "both", actor=cast.operator)
    assert refusal(outdate, pair.older_id, pair.newer_id, actor=cast.agent) == "both_stand"


def test_choices_that_are_refused_change_nothing(cast, outsider):
    pair, operator = moved(cast, authority="system"), cast.operator
    assert refusal(settle, pair.id, "newer", actor=operator) == "protected_record"
    assert refusal(settle, pair.id, "older", actor=cast.agent) == "forbidden"
    assert refusal(settle, pair.id, "older", actor=outsider.operator) == "not_found"
    for code, other in [
        ("other_scope", cast.write("C-2")),
        ("other_scope", cast.write(case="T-1")),
        ("not_current", cast.write(category="fact")),
        ("not_found", outsider.write()),
    ]:
        assert refusal(choose, [pair.older_id, other.id], "older", actor=operator) == code
    assert (texts(cast.recallable()), Pair.objects.get().kept) == (LEFT["both"], "")


@pytest.mark.parametrize("side", ["older_id", "newer_id"])
def test_a_pair_goes_with_either_record(cast, side):
    forget(getattr(moved(cast), side), actor=cast.operator)
    assert not Pair.objects.exists()


@pytest.mark.usefixtures("uncompacted")
def test_the_access_report_and_an_erasure_cover_pairs(cast):
    own, held, other = moved(cast), moved(cast, "C-2"), moved(cast, "C-3")
    (listed,) = access_report_of(cast.customer())["pairs"]
    assert (listed["older"], listed["newer"], listed["verdict"]) == (str(own.older_id), str(own.newer_id), "outdated")
    place_hold("Dispute", customer="C-2", actor=cast.operator)
    assert erase(cast).receipt["counts"]["pairs"] == 1
    assert erase(cast, "C-2").receipt["held"]["pairs"] == 1
    assert set(Pair.objects.all()) == {held, other}
