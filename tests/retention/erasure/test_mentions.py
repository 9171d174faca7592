import pytest
from hypothesis import given
from hypothesis import strategies as st

from records.recall.answer import Question, recall
from retention.erasure.matching import Identifiers, cut, outermost
from retention.erasure.preview import preview_erasure
from retention.erasure.search import Search
from retention.holds import place_hold, release_hold
from tests.cast import fresh
from tests.erasing import EMAIL, NAME, PHONE, approve, describe, erase, run, verified

PERSON = Identifiers(ids=("C-22",), emails=("ava@x.example",), phones=(PHONE,), names=("Ava Strauß", "王芳"))
PHONE_FORMS = [
    *("+44 20 7946 0958", "+442079460958", "0044 (0)20 7946 0958", "+44 (0) 20-7946-0958", "(020) 7946 0958"),
    *("020.7946.0958", "02079460958", "20 7946 0958", "٠٢٠ ٧٩٤٦ ٠٩٥٨", "０２０ ７９４６ ０９５８"),
    *("020\u00a07946\u00a00958", "020\u20137946\u20130958", "020/7946/0958"),
]


SEARCH = Search(PERSON, "")


def redacted(text):
    return cut(text, [match[:2] for match in outermost(text, SEARCH.by_patterns(text))])


@pytest.mark.parametrize(
    "mention", [*PHONE_FORMS, "AVA@X.Example", "ａｖａ@x.example", "AVA STRAUSS", "ava\n strauß", "c-22", "王芳"]
)
def test_each_way_of_writing_it_is_cut_and_no_more(mention):
    assert redacted(f"İß ﬁ «{mention}», then {mention}.") == "İß ﬁ «[redacted]», then [redacted]."


@pytest.mark.parametrize(
    "text",
    [
        *("java@x.example", "ava@x.examples", "C-2291", "AC-22"),
        *("+1 207 946 0958", "020 7946 09581", "9902079460958", "Eva Strauß", "Ava Straußberg"),
    ],
)
def test_someone_elses_is_left(text):
    assert redacted(text) == text


def test_a_name_is_found_in_text_without_spaces():
    assert redacted("请联系王芳或ava@x.example谢谢") == "请联系[redacted]或[redacted]谢谢"


@given(st.text(max_size=20), st.text(max_size=20), st.sampled_from([*PHONE_FORMS, "Ava@X.example"]))
def test_whatever_stands_around_a_mention_stays(before, after, mention):
    assert redacted(f"{before}, {mention}, {after}") == f"{before}, [redacted], {after}"


def test_every_phone_format_is_found_through_the_index(cast):
    records = [cast.write("C-2", text=f"Ring {form} today, {n} times") for n, form in enumerate(PHONE_FORMS)]
    describe(cast)
    assert erase(cast).counts["mentions"] == len(records)
    assert {fresh(each).text[:21] for each in records} == {"Ring [redacted] today"}


def test_values_metadata_and_excerpts_are_redacted_and_indexed_again(cast):
    record = cast.write(
        "C-2",
        text=f"Parcels go to the neighbour, {EMAIL}",
        value={"notify": [EMAIL.title(), "own@post.example"], "dial": 442079460958},
        metadata={EMAIL: {"tel": "020 7946 0958"}},
        source_excerpt=f"write to {EMAIL.upper()}",
        source_ref=f"mail/{EMAIL}/7",
    )
    describe(cast)
    erase(cast)
    record = fresh(record)
    assert record.value == {"notify": ["[redacted]", "own@post.example"], "dial": "[redacted]"}
    assert record.metadata == {"[redacted]": {"tel": "[redacted]"}}
    assert (record.source_excerpt, record.source_ref) == ("write to [redacted]", "mail/[redacted]/7")
    assert "dilnoza" not in record.index_entry.terms + record.index_entry.folded
    assert recall(Question(customer="C-2", query="neighbour parcels"), actor=cast.agent).records == [record]


def test_doubtful_mentions_are_redacted_only_if_ticked(cast, outsider):
    describe(cast)
    describe(cast, "spouse", name="Timur", emails=[])
    cast.write(text="Her other address is dk@work.example")
    doubtful = {
        "name": cast.write("C-2", text=f"Met {NAME.upper()}"),
        "id": cast.write("C-2", text="Referred by C-1"),
        "shared_contact": cast.write("C-2", text=f"Home: {PHONE}"),
        "unconfirmed_contact": cast.write("C-2", text="Try dk@work.example"),
        "shared_record": cast.write(None, authority="system", text=f"Escalate to {EMAIL}"),
        "system_record": cast.write("C-2", authority="system", text=f"Billing: {EMAIL}"),
    }
    mixed, elsewhere = cast.write("C-2", text=f"{NAME} <{EMAIL}>"), outsider.write("C-2", text=EMAIL)
    request = verified(cast)
    found = {each.id: each.doubts for each in preview_erasure(request.id, actor=cast.operator).mentions}
    assert found == {each.id: [doubt] for doubt, each in doubtful.items()} | {mixed.id: ["name"]}

    ticked = [doubtful.pop("name"), doubtful.pop("shared_record")]
    request = run(approve(cast, request, [each.id for each in ticked]))
    assert [fresh(each).text for each in ticked] == ["Met [redacted]", "Escalate to [redacted]"]
    assert fresh(mixed).text == f"{NAME} <[redacted]>"
    assert all(fresh(each).text == each.text for each in (*doubtful.values(), elsewhere))
    assert cast.customer("spouse").phones == [PHONE]
    assert [line["count"] for line in request.receipt["remains"] if line["code"] == "mentions_kept"] == [5]


@pytest.mark.parametrize("on_record", [True, False])
def test_a_held_mention_leaves_recall_and_is_redacted_when_the_hold_ends(cast, on_record):
    record = cast.write("C-2", text=f"Witness: {EMAIL}")
    describe(cast)
    what = {"record_id": record.id} if on_record else {"customer": "C-2"}
    hold = place_hold("Claim", actor=cast.operator, **what)
    request = erase(cast)
    assert (request.status, request.receipt["held"]) == ("held", {"mentions": 1})
    assert (fresh(record).text, cast.recallable("C-2")) == (record.text, set())

    release_hold(hold.id, actor=cast.operator)
    assert (run(request).status, request.receipt["counts"]["mentions"]) == ("completed", 1)
    assert [each.text for each in cast.recallable("C-2")] == ["Witness: [redacted]"]
