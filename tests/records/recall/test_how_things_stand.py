"""Near copies, newer records, scores and filters."""

from datetime import timedelta

import pytest
from django.utils import timezone

from records.errors import Invalid
from records.models import Access, Record
from records.recall.profile import read_profile
from records.recall.vectors.embedders import Embedder
from records.recall.vectors.job import take_a_turn
from records.writing.fields import declare_field
from tests.records.recall.piles import PILES
from tests.records.recall.shortcuts import ask, found, remember


def one_by_one(cast, *texts, **parts):
    return [cast.write(text=text, **parts) for text in texts]


def newer(cast, query, **parts):
    return [record.text for record in ask(cast, query, **parts).newer]


class Topics(Embedder):
    """Like some real models, it finds all texts rather alike."""

    def compute(self, texts, timeout):
        topics = ("Ghent", "Porto", "home"), ("dog",), ("tea",), ("chess",)
        return [[2, *(any(word in text for word in topic) for topic in topics)] for text in texts]


@pytest.mark.parametrize("name", PILES)
def test_a_pile_of_wordings_leaves_room_for_other_notes(cast, name):
    pile = PILES[name]
    stored = remember(cast, *pile.wordings, *pile.others)
    everything = ask(cast, pile.queries[0], limit=50).records
    assert set(pile.others) <= {record.text for record in everything[:5]}
    assert {record.id for record in everything} == {record.id for record in stored}
    scores = [record.score for record in everything]
    assert scores == sorted(scores, reverse=True)
    assert [
        each for at in range(0, 16, 4) for each in ask(cast, pile.queries[0], limit=4, offset=at).records
    ] == everything


def test_the_newest_copy_keeps_the_high_place_unless_the_query_names_another(cast):
    notes = "Wants e-mails", "The e-mails about the lost parcel went to a wrong address", "Does not want e-mails"
    one_by_one(cast, *notes, "Order 10442 arrived damaged", "Order 10443 arrived damaged")
    assert found(cast, "e-mails") == list(reversed(notes))
    assert found(cast, "order 10442")[0] == "Order 10442 arrived damaged"


def test_the_last_word_of_a_long_query_still_tells_copies_apart(cast):
    one_by_one(cast, "Prefers morning deliveries", "Prefers evening deliveries")
    assert found(cast, " ".join(map(str, range(500))) + " morning deliveries")[0] == "Prefers morning deliveries"


def test_records_with_similar_keys_are_no_copies(cast):
    for number, text in enumerate(["Gate", "Gate sticks", "The neighbour knows how the gate opens in winter"]):
        cast.write(text=text, key=f"home/notes/outdoor/{number}" if number < 2 else "")
    assert found(cast, "outdoor gate")[:2] == ["Gate", "Gate sticks"]


def test_a_note_does_not_push_down_what_a_system_said(cast):
    cast.write(text="Refunds need approval", authority="system")
    one_by_one(cast, "Asked how long refunds take to reach a bank", "Refunds need no approval")
    assert set(found(cast, "refunds", limit=2)) == {"Refunds need approval", "Refunds need no approval"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Works night shifts", "Now works only by day"),
        ("Платит картой", "Карту закрыл"),
        ("喜欢快递", "不要快递了，自取"),
    ],
)
def test_a_later_note_on_the_same_thing_comes_with_the_result(cast, old, new):
    _, result, later, *_ = one_by_one(cast, f"{new} 2019 0 1 2", old, new, "Has a dog", "Drinks tea", "Plays chess")
    recalled = ask(cast, old, limit=1)
    assert (recalled.records, next(iter(recalled.newer.items()))) == ([result], (later, result.id))
    assert not ask(cast, old, limit=1, newer=False).newer
    assert not ask(cast, limit=1, offset=4).newer


def test_with_nothing_close_they_are_the_customers_latest_that_the_agent_may_get(cast):
    one_by_one(cast, "Lives in Ghent", "Has a dog", "Drinks tea", "Plays chess", "Has moved to Porto")
    cast.write(text="Waits for review", category="fact", authority="model")
    cast.write(text="Of another case", case="T-1")
    remember(cast, "Has left Ghent", customer="C-2")
    assert newer(cast, "Ghent") == ["Has moved to Porto", "Plays chess", "Drinks tea"]
    assert newer(cast, "Porto") == []


def test_they_are_logged_and_may_still_go_idle(cast):
    result, later = one_by_one(cast, "Lives in Ghent", "Has moved to Porto")
    ask(cast, "Ghent")
    assert Access.objects.get().record_ids.split() == [result.id.hex, later.id.hex]
    assert list(Record.objects.exclude(last_recalled_at=None)) == [result]


def test_a_later_value_that_yields_is_not_offered_as_newer(cast):
    cast.write(category="fact", authority="system", key="tier", text="Gold")
    one_by_one(cast, "Lives in Ghent", "Has a dog")
    cast.write(key="tier", text="Platinum")
    assert newer(cast, "Ghent") == newer(cast, "Ghent", category="observation") == ["Has a dog"]


def test_a_model_finds_the_later_note_and_gives_similarities(cast, settings):
    settings.EMBEDDINGS = Topics("topics")
    one_by_one(cast, "Lives in Ghent", "Has moved to Porto", "Has a dog", "Drinks tea", "Plays chess", "Teaches yoga")
    assert [record.similarity for record in ask(cast, "Ghent").records] == [None]
    take_a_turn()
    assert newer(cast, "Ghent", limit=1)[0] == "Has moved to Porto"
    assert [round(record.similarity, 1) for record in ask(cast, "home", limit=3).records] == [1, 1, 0.9]
    assert set(found(cast, "home dog", min_similarity=1)) == {"Has a dog"}
    assert set(found(cast, "home", min_similarity=0.95)) == {"Lives in Ghent", "Has moved to Porto"}


@pytest.mark.parametrize("query", ["", "parcel"])
def test_each_filter_narrows_the_results_and_the_newer_ones(cast, query):
    now = timezone.now()
    old = cast.write(
        text="Parcel lost", valid_from=now - timedelta(days=9), metadata={"n": 1, "to": {"a": 1, "b": None}}
    )
    staff = cast.write(text="Parcel found", authority="staff", valid_from=now - timedelta(days=5), metadata={"n": True})
    new = cast.write(text="Parcel sent", metadata={"n": "1", 'it\'s "ü"': None})
    Record.objects.update(verified=False)
    Record.objects.filter(pk=new.pk).update(verified=True)
    for narrowed, expected in [
        ({"authority": ["staff", "system"]}, {staff}),
        ({"verified": True}, {new}),
        ({"verified": False}, {old, staff}),
        ({"since": staff.valid_from}, {staff, new}),
        ({"until": staff.valid_from}, {old}),
        ({"metadata": {"n": 1}}, {old}),
        ({"metadata": {"to": {"b": None, "a": 1}, "n": 1}}, {old}),
        ({"metadata": {'it\'s "ü"': None}}, {new}),
        ({"metadata": {"n": 2}}, set()),
        ({"metadata": {}}, {old, staff, new}),
    ]:
        recalled = ask(cast, query, **narrowed)
        assert {*recalled.records, *recalled.newer} == expected, narrowed
    for bad in [{"authority": []}, {"authority": ["king"]}, {"since": now, "until": old.valid_from}]:
        with pytest.raises(Invalid):
            ask(cast, query, **bad)


def test_no_filter_hides_the_value_that_prevails(cast):
    winner = cast.write(category="fact", authority="system", key="tier", text="Gold tier")
    loser = cast.write(key="tier", text="Platinum tier")
    for query in ("", "tier"):
        assert ask(cast, query, authority=[loser.authority]).prevailing == [winner]


def test_a_value_is_to_be_asked_again_until_it_is_said_in_the_case(cast):
    declare_field("door", {"enum": ["side", "front"]}, "low", confirm_each_case=True, actor=cast.operator)
    declare_field("size", {"enum": ["M"]}, "low", actor=cast.operator)
    door = {"category": "preference", "authority": "customer", "key": "door", "value": "side"}
    cast.write(**door)
    cast.write(**door | {"key": "size", "value": "M"})

    def marked(case):
        asked = [ask(cast, "door size", case=case), ask(cast, case=case), ask(cast, case=case, limit=1, offset=1)]
        in_profile = read_profile("C-1", case=case, actor=cast.agent).text.count('"ask_again":true')
        return {record.key for each in asked for record in each.records if record.ask_again}, in_profile

    assert (marked("T-1"), marked("")) == (({"door"}, 1), (set(), 0))
    cast.write(**door, case="T-1")
    assert (marked("T-1"), marked("T-2")) == ((set(), 0), ({"door"}, 1))


def test_notes_that_share_one_word_by_chance_leave_a_place_for_the_latest(cast):
    old, moved = "Живёт в Казани возле старого вокзала с мамой", "Переехал в Самару"
    one_by_one(cast, old, "Купил чайник для старого друга", "Ходит с мамой в театр", "Не живёт без кофе", moved)
    assert moved in newer(cast, old, limit=1)
