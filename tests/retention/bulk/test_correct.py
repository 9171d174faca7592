from datetime import timedelta

import pytest
from django.utils import timezone

from memory_admin.demo.clock import at
from records.errors import Problem
from records.models import Record
from records.review.decisions import approve
from records.review.quarantine import Criteria, open_quarantine
from records.writing.fields import declare_field
from records.writing.phrases import Phrase
from retention.bulk.rules import Fix, Skip
from retention.expiry.deletion_date import deletion_date_of
from retention.expiry.policies import PolicyDraft, save_policy
from retention.expiry.rulebook import Rulebook
from retention.forget import forget
from tests.cast import days, fresh
from tests.dashboard.memories import recalled, stale_record
from tests.erasing import verified
from tests.retention.bulk.fixing import fixed, previewed

WRONG = "Lives in Elder Street"


def successor(record):
    return fresh(record).replaced_by


@pytest.mark.parametrize(
    ("find", "new", "text", "expected"),
    [
        ("30 days", "14 days", "30 days, 130 days, 1.30 days, 30\u00a0Days", "14 days, 130 days, 1.30 days, 14 days"),
        ("free returns", "paid returns", "Free returns. Has free returns", "Paid returns. Has paid returns"),
        ("(a.c)", r"\1 $&", "abc (a.c)", r"abc \1 $&"),
        ("Mon", "Tue", "Mon, not Monday", "Tue, not Monday"),
        ("café", "bar", "The cafe\u0301 shuts", "The bar shuts"),
        ("北京", "上海", "他住在北京市", "他住在上海市"),
        ("москва", "Казань", "Город МОСКВА", "Город Казань"),
    ],
)
def test_a_phrase_is_whole_words_and_no_pattern(find, new, text, expected):
    assert Phrase(find, new).in_text(text) == expected


def test_capitals_can_be_made_to_count_and_a_value_keeps_its_shape():
    assert Phrase("US", "UK", match_case=True).in_text("Ring us in the US") == "Ring us in the UK"
    assert Phrase("30", "14").in_value({"30": [30, "30 days", 300, True]}) == {"30": [14, "14 days", 300, True]}


def test_it_reaches_text_value_and_excerpt_and_earns_no_trust(cast):
    parts = {"value": {"street": "Elder Street"}, "source_excerpt": "I'm at elder street", "confidence": 0.5}
    old = cast.write(text=WRONG, key="home", authority="model", valid_from=days(-3), valid_until=days(9), **parts)
    fixed(cast)
    new = successor(old)
    assert (new.text, new.value) == ("Lives in Alder Street", {"street": "Alder Street"})
    assert (new.source_excerpt, new.verified) == ("I'm at Alder Street", False)
    kept = ["authority", "author_id", "valid_from", "valid_until", "stored_at", "source_ref", "key", "confidence"]
    assert [getattr(new, name) for name in kept] == [getattr(old, name) for name in kept]
    assert cast.recallable() == cast.recallable(as_of=days(-2)) == {new}
    event = cast.workspace.audit_events.get(action="record.corrected")
    assert (event.record_id, event.actor_id) == (old.id, cast.operator.id)
    assert cast.write(text=WRONG).status == "candidate"


def test_each_version_of_a_key_is_corrected_in_its_place(cast):
    for day, number in ((-9, 1), (-5, 2), (-1, 3)):
        cast.write(key="home", value=f"{number} Elder Street", valid_from=days(day))
    fixed(cast)
    assert [[each.value for each in cast.recallable(as_of=days(day))] for day in (-7, -3, 0)] == [
        [f"{number} Alder Street"] for number in (1, 2, 3)
    ]


def test_what_was_made_from_them_goes_stale_also_where_it_has_the_phrase(cast):
    note, stale = cast.write(text=WRONG), stale_record(cast, "Shop in Elder Street")
    plain, quoting = (cast.write(category="summary", text=text, derived_from=(note.id,)) for text in ("Local", WRONG))
    assert previewed(cast).derived == {plain.id}
    fixed(cast)
    assert [each.status for each in (fresh(plain), successor(quoting), successor(stale))] == ["stale"] * 3
    assert recalled(cast) == ["Lives in Alder Street"]
    forget(successor(note).id, actor=cast.operator)
    assert not Record.objects.filter(category="summary").exists()


POLICIES = [
    {"authority": "model", "verified": False, "max_age_days": 90},
    {"verified": True, "max_age_days": 200},
    {"verified": False, "max_age_days": 10},
    {"idle_days": 60},
    {"keep_after_end_days": 100},
]


@pytest.mark.parametrize("terms", POLICIES, ids=str)
def test_no_date_of_deletion_moves(cast, terms):
    save_policy(PolicyDraft(name="P", **terms), actor=cast.operator)
    with at(days(-40)):
        cast.workspace.stale_counted_from = timezone.now()
        cast.workspace.save(update_fields=["stale_counted_from"])
        olds = [
            cast.write("C-1", text=WRONG, authority="model"),
            cast.write("C-2", text=WRONG, authority="model"),
            approve(cast.write("C-3", text=WRONG, category="fact").id, actor=cast.operator),
            cast.write("C-4", text=WRONG, valid_until=days(5)),
            stale_record(cast, WRONG, "C-5"),
        ]
    Record.objects.filter(id=olds[1].id).update(last_recalled_at=days(-20))
    before = [deletion_date_of(fresh(each)).goes_at for each in olds]
    fixed(cast)
    fixed(cast, Fix("correct", "Alder", "Older"))
    news = [successor(successor(each)) for each in olds]
    assert [deletion_date_of(each).goes_at for each in news] == before
    book = Rulebook.of(cast.workspace)
    for moment in (each + timedelta(seconds=step) for each in before if each for step in (-1, 1)):
        due = set(Record.objects.filter(book.due_by(moment), id__in=[each.id for each in news]))
        assert due == {new for new, date in zip(news, before, strict=True) if date and date <= moment}


def test_what_it_may_not_correct_is_skipped_and_counted(cast):
    declare_field("depot", {"enum": ["Elder Street"]}, "low", actor=cast.operator)
    cast.write(text=WRONG, authority="system")
    cast.write("C-2", text=WRONG, category="fact")
    cast.write("C-3", text=WRONG, source_system="mail")
    open_quarantine(Criteria(source_system="mail"), actor=cast.operator)
    cast.write("C-4", text=WRONG)
    verified(cast, "C-4")
    cast.write("C-5", key="depot", value="Elder Street")
    forget(cast.write("C-6", text="Lives in Alder Street").id, actor=cast.operator)
    cast.write("C-6", text=WRONG)
    cast.write("C-7")
    cast.write("C-7", text=WRONG)
    causes = dict.fromkeys(set(Skip.values) - {"changed", "not_allowed"}, 1)
    assert previewed(cast).skipped == causes
    job = fixed(cast)
    assert (job.changed, job.skipped, Record.objects.filter(text__contains="Alder").count()) == (1, causes, 1)


def test_a_mistaken_replacement_can_be_reversed(cast):
    cast.write(text=WRONG)
    fixed(cast)
    fixed(cast, Fix("correct", "Alder", "Elder"))
    assert recalled(cast) == [WRONG]


def test_a_later_quarantine_of_the_writer_covers_the_new_record(cast):
    with at(days(-5)):
        cast.write(text=WRONG)
    fixed(cast)
    assert cast.recallable()
    open_quarantine(Criteria(key_id=cast.agent.id, written_from=days(-6), written_until=days(-4)), actor=cast.operator)
    assert not cast.recallable()


@pytest.mark.parametrize(
    ("fix", "field"),
    [
        (Fix("correct", " ", "x"), "find"),
        (Fix("correct", "x"), "replace"),
        (Fix("correct", "x", "x"), "replace"),
        (Fix("correct", "x", "card 4111 1111 1111 1111"), "replace"),
        (Fix("forget", "x"), "find"),
    ],
)
def test_a_bad_phrase_is_refused(cast, fix, field):
    with pytest.raises(Problem) as raised:
        previewed(cast, fix)
    assert raised.value.field == field
