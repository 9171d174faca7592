import pytest

from records.recall import ranking
from records.recall.profile import read_profile
from records.recall.terms import Keywords
from records.recall.vectors.embedders import Embedder, embed_query
from records.writing.fields import declare_field
from tests.cast import days, marker
from tests.records.recall.shortcuts import ask, remember


@pytest.mark.parametrize(("authority", "count"), [("staff", 18), ("system", 18), ("staff", 100)])
def test_the_profile_keeps_a_systems_fact_and_counts_what_it_leaves_out(cast, authority, count):
    allergy = cast.write(category="fact", authority="system", text="Severe nut allergy")
    cast.write(category="fact", authority="system", text="Long. " * 400)
    for each in range(count):
        cast.write(category="preference", authority=authority, text=f"Likes the colour number {each}")
    profile = read_profile("C-1", actor=cast.agent)
    assert allergy.id in profile.record_ids
    assert profile.omitted == count + 2 - len(profile.records) > 1
    assert f"lack of room: {profile.omitted}." in profile.text
    assert len(profile.text.encode()) <= 1500
    whole = read_profile("C-1", max_tokens=32_000, actor=cast.agent)
    assert (whole.omitted, "left out" in whole.text) == (0, False)


@pytest.mark.parametrize(
    ("customer", "authority", "category"),
    [("C-1", "system", "observation"), ("C-1", "staff", "observation"), (None, "system", "instruction")],
)
def test_a_customers_many_preferences_leave_room_for_a_higher_authority(cast, customer, authority, category):
    warning = cast.write(customer, category=category, authority=authority, text="No MRI", valid_until=days(9))
    for number in range(25):
        declare_field(f"likes_{number}", {"type": "boolean"}, "low", actor=cast.operator)
        cast.write(category="preference", authority="customer", key=f"likes_{number}", value=True)
    profile = read_profile("C-1", actor=cast.agent)
    assert profile.omitted > 0
    assert warning.id in profile.record_ids


def test_a_systems_many_observations_leave_room_for_a_preference(cast):
    declare_field("courier", {"type": "boolean"}, "low", actor=cast.operator)
    preference = cast.write(category="preference", authority="customer", key="courier", value=True)
    for number in range(25):
        cast.write(authority="system", text=f"Order {number} was shipped")
    profile = read_profile("C-1", actor=cast.agent)
    assert profile.omitted > 0
    assert preference.id in profile.record_ids


def test_a_message_that_ends_in_its_question_finds_the_answer(cast):
    remember(cast, "The gate code is on the fridge", "Has a dog")
    message = " ".join(marker() for _ in range(2000)) + " What is the gate code?"
    assert [record.text for record in ask(cast, message).records] == ["The gate code is on the fridge"]


class Listener(Embedder):
    def compute(self, texts, timeout):
        self.heard = texts
        return [[1, 0] if "gate" in text else [0, 1] for text in texts]


@pytest.mark.parametrize("filler", ["blah ", "字"])
def test_the_model_gets_all_of_a_long_query_or_the_reply_says_so(settings, filler):
    settings.EMBEDDINGS = model = Listener("listener")
    query = filler * 3000 + " gate"
    embedded = embed_query(query)
    assert "".join(model.heard).replace(" ", "") == query.replace(" ", "")
    entries = [ranking.Entry(1, " a ", ranking.pack([1, 0]), ""), ranking.Entry(2, " b ", ranking.pack([-1, 1]), "")]
    ranked = ranking.Ranked(entries, Keywords([], []), embedded.vector)
    assert ([ranked.ids[each] for each in ranked.best_first()], embedded.notice) == ([1, 2], "")
    assert "middle" in embed_query(filler * 20_000 + " gate").notice
    assert model.heard[-1].endswith("gate")
