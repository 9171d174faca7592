"""However the person is written, through the database's sieve and to the cut."""

import re

import pytest

from records.change import change
from records.models import IndexEntry, Record
from records.recall.answer import Question, recall
from retention.erasure.approval import approve_erasure
from retention.erasure.preview import preview_erasure
from retention.erasure.redaction import cut_again
from tests.cast import fresh
from tests.erasing import approve, describe, run
from tests.retention.erasure.odile import (
    ADDRESS,
    CERTAIN,
    DOUBTFUL,
    ID,
    STRANGERS,
    WRAPPED,
    erase_ticking_all,
    meet,
    offered,
)

FORMS = [*(("", each, "") for each in (*CERTAIN, *DOUBTFUL)), *WRAPPED]


def notes(cast, texts):
    return {text: cast.write(f"other {n}", text=f"we met {text} there") for n, text in enumerate(texts)}


@pytest.mark.parametrize("most_clues", [200, 0])
def test_each_form_is_cut_and_no_more(cast, monkeypatch, most_clues):
    monkeypatch.setattr("retention.erasure.sieve.MOST_CLUES", most_clues)
    meet(cast)
    records = notes(cast, [*map("".join, FORMS), *STRANGERS])
    erase_ticking_all(cast)
    expected = {"".join(each): f"{each[0]}[redacted]{each[2]}" for each in FORMS} | {each: each for each in STRANGERS}
    assert {form: fresh(record).text[7:-6] for form, record in records.items()} == expected


def test_a_doubtful_form_is_offered_and_never_redacted_unseen(cast):
    meet(cast)
    certain, doubtful = notes(cast, CERTAIN), notes(cast, [*DOUBTFUL, *map("".join, WRAPPED)])
    request, mentions = offered(cast)
    assert {form for form, record in doubtful.items() if record.id in mentions and mentions[record.id].reasons} == {
        *doubtful
    }
    run(approve(cast, request, []))
    assert [form for form, record in certain.items() if fresh(record).text != "we met [redacted] there"] == []
    assert [form for form, record in doubtful.items() if fresh(record).text != record.text] == []


@pytest.mark.parametrize(
    ("name", "written"),
    [
        *(("Jürgen Müller", "Juergen Mueller"), ("Jürgen Müller", "J. Muller"), ("Juergen Mueller", "Müller, Jürgen")),
        *(("王芳", "Wang Fang"), ("王芳", "王 芳"), ("Jan Novák", "Janu Novákovi"), ("Aino Virtanen", "A. Virtanen")),
        *(
            ("محمد حسن", "Muhammad Hasan"),
            ("Ava Lee", "Lee, Ava"),
            ("Ava Li", "Ава Ли"),
            ("Brandvik, Odile", "O Brandvik"),
        ),
        *(("Алишер Ходжаев", "Alisher Hodjaev"), ("Ludwig van Beethoven", "L. van Beethoven")),
        *(
            ("Anna Kowalska", "Anny Kowalskiej"),
            ("Иван Достоевский", "Ивану Достоевскому"),
            ("Sean O'Brien", "S. O’Brien"),
        ),
        *(("Γιώργος Παπαδάκης", "Γιώργου Παπαδάκη"), ("Maxim Shevchenko", "Максим Шевченко")),
    ],
)
def test_other_names_need_no_list(cast, name, written):
    describe(cast, ID, name=name)
    (record,) = notes(cast, [written]).values()
    erase_ticking_all(cast)
    assert fresh(record).text == "we met [redacted] there"


@pytest.mark.parametrize(
    ("external_id", "written"),
    [
        *(("C-1", "c%2D1"), ("eu/7:a", "eu%2F7%3Aa"), ("eu/7:a", "eu\\/7:a"), ('a"b\\c', 'a"b\\c'), ("Ид-5", "ИД-5")),
        ("0f8fad5b-d9cb-469f-a165-70867728950e", "0F8FAD5BD9CB469FA16570867728950E"),
    ],
)
def test_an_id_is_found_with_its_punctuation_escaped(cast, external_id, written):
    cast.write(external_id)
    record = cast.write("other", metadata={"by": f"see {written} there"})
    erase_ticking_all(cast, external_id)
    assert fresh(record).metadata == {"by": "see [redacted] there"}


@pytest.mark.parametrize(
    ("external_id", "forms", "strangers"),
    [
        (
            "55120",
            ["K|55120|", "Kundennr|55120|", "|55120|b", "|0055120|"],
            ["K551200", "155120", "3f55120a9", "X55120"],
        ),
        (
            "K-55120",
            ["|K55120|", "|k 55120|", "|K_55120|", "|K–55120|", "|K-055120|", "|K-55120|b", "customer |55120|"],
            ["OK55120", "K551201", "paid 55120", "K.55120"],
        ),
        ("C-1", [], ["C1", "vitamin c 1", "customer 1"]),
    ],
)
def test_an_id_in_another_common_form_is_offered(cast, external_id, forms, strangers):
    """The bars stand around what is cut. The last of the strangers is another customer's id."""
    cast.write(external_id), cast.write(strangers[-1])
    records, others = notes(cast, [each.replace("|", "") for each in forms]), notes(cast, strangers)
    request, mentions = offered(cast, external_id)
    doubtful = {each for each, mention in mentions.items() if not mention.certain}
    assert [form for form, record in (records | others).items() if record.id in doubtful] == list(records)
    assert run(approve(cast, request, list(mentions))).status == "completed"
    assert [fresh(each).text[7:-6] for each in records.values()] == [re.sub(r"\|.*\|", "[redacted]", f) for f in forms]


def test_the_text_that_was_generated_from_a_value_is_cut_too(cast):
    meet(cast)
    record = cast.write("C-2", value={"note": f"Contact:\n{ADDRESS}"})
    request, _ = offered(cast)
    run(approve(cast, request, []))
    served = recall(Question(customer="C-2", query="contact"), actor=cast.agent).records
    assert served == [record]
    assert (served[0].text, served[0].value) == ('{"note":"Contact:\\n[redacted]"}', {"note": "Contact:\n[redacted]"})


def test_a_ledger_entry_that_cut_only_the_value_cuts_the_generated_text(cast):
    note = f"Contact:\n{ADDRESS}"
    record = cast.write("C-2", value={"note": note})
    with change(cast.system) as tx:
        cut_again(tx, [["record", str(record.id), {tx.workspace.fingerprint("text", note): [[9, len(note)]]}]])
    assert fresh(record).text == '{"note":"Contact:\\n[redacted]"}'


def test_a_name_that_a_value_has_in_two_strings_is_cut_from_both(cast):
    meet(cast)
    record = cast.write("C-2", value={"first": "Odile", "last": "Brandvik", "city": "Bergen"})
    erase_ticking_all(cast)
    assert fresh(record).text == '{"first":"[redacted]","last":"[redacted]","city":"Bergen"}'


def test_an_index_that_is_out_of_date_hides_nothing(cast):
    meet(cast)
    records = notes(cast, [ADDRESS, "Марины Зотовой", ID])
    IndexEntry.objects.update(terms="", folded="", digits="")
    assert set(offered(cast)[1]) == {each.id for each in records.values()}


def test_plain_substrings_find_what_the_patterns_miss(cast, monkeypatch):
    meet(cast)
    records = notes(cast, [ADDRESS, "ODILE BRANDVIK", "марина зотова", ID, "+47 912 34 567"])
    monkeypatch.setattr("retention.erasure.search.Search.by_patterns", lambda *_: [])
    monkeypatch.setattr("retention.erasure.sieve.Sieve._add_needle", lambda *_: None)
    monkeypatch.setattr("retention.erasure.sieve.Sieve._add_name", lambda *_: None)
    found = {id_: each.doubts for id_, each in offered(cast)[1].items()}
    assert found == {each.id: ["substring"] for each in records.values()}


def test_another_customers_own_id_or_address_is_no_mention(cast):
    meet(cast)
    theirs = [f"{ID}1", f"anne-{ADDRESS}", "odile_brandvik_2"]
    describe(cast, theirs[0], name="", emails=[theirs[1]], phones=[]), cast.write(theirs[2])
    describe(cast, "namesake", emails=["odile.brandvik7@post.example"], phones=[])
    notes(cast, [*theirs, "odile.brandvik7%40post.example", "reply_odile.brandvik7+x@post.example.Please"])
    assert offered(cast)[1] == {}


def test_an_address_in_her_records_that_is_another_customers_is_not_taken_for_hers(cast):
    meet(cast), describe(cast, "C-2", name="", emails=["erik@post.example"], phones=[])
    cast.write(ID, value={"cc": "Copy:\nerik@post.example", "own": "Also:\nob@work.example"})
    records = notes(cast, ["erik@post.example", "ob@work.example"])
    assert set(offered(cast)[1]) == {records["ob@work.example"].id}


def test_a_tagged_address_that_is_another_customers_needs_a_tick(cast):
    meet(cast)
    tagged = ADDRESS.replace("@", "+erik@")
    describe(cast, "C-2", name="", emails=[tagged], phones=[])
    notes(cast, [tagged])
    assert [each.doubts for each in offered(cast)[1].values()] == [["shared_contact"]]


@pytest.mark.parametrize(("word", "prose"), [("BIG", "big"), ("big", "big"), ("100", "100"), ("Will", "will")])
def test_an_id_that_is_an_ordinary_word_counts_only_as_an_id(cast, word, prose):
    cast.write(word)
    for number in range(25):
        cast.write("C-2", text=f"Wants a {prose} box, number {number}")
    real = [cast.write("C-2", text=f"Referred by customer {word}."), cast.write("C-2", metadata={"referrer": word})]
    request, mentions = offered(cast, word)
    assert set(mentions) == {each.id for each in real}
    digest = preview_erasure(request.id, actor=cast.operator).digest
    cast.write("C-2", text=f"Has a {prose} dog")
    request = run(approve_erasure(request.id, digest, redact=list(mentions), actor=cast.operator))
    assert (request.status, Record.objects.filter(text__contains=f" {prose} ").count()) == ("completed", 26)


def test_an_id_that_is_a_rare_word_is_found_in_prose(cast):
    cast.write("odile")
    record = cast.write("C-2", text="Ask Odile about it")
    assert set(offered(cast, "odile")[1]) == {record.id}
