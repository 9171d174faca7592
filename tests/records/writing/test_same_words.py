"""The same words are one record, and other words never are."""

from importlib import import_module

import pytest
from django.apps import apps

from records.content import comparable_text
from records.errors import Refused
from records.models import Record, Tombstone
from records.review.decisions import reject
from records.wording import same_words
from records.writing.correct import Correction, correct
from retention.forget import forget

migration = import_module("records.migrations.0011_same_words_and_rulings")

SAME = [
    ("Wants a paper invoice", "wants a  paper invoice."),
    ("Wants a paper invoice", "User wants a paper invoice!"),
    ("Wants a paper invoice", "The customer wants a paper invoice ..."),
    ("Wants a paper invoice", "Customer: Ｗａｎｔｓ　ａ paper invoice"),
    ("Asked when it will arrive?", "Asked when it will arrive"),
    ("سأل متى يصل الطرد؟", "سأل متى يصل الطرد"),
    ("询问何时送达？", "询问何时送达。"),
    ("Ρώτησε πότε θα φτάσει;", "Ρώτησε πότε θα φτάσει:"),
    ("Ապրում է Գյումրիում։", "Ապրում է Գյումրիում"),
    ("በአዲስ አበባ ይኖራል።", "በአዲስ አበባ ይኖራል"),
    ("İzmir'de yaşıyor", "izmir'de yaşıyor"),
    ("The user's dog bites", "The customer's dog bites."),
    ("Takes tea, no sugar", "Takes tea ,no sugar"),
    ("Просит звонить утром", "Клиент просит звонить утром."),
    ("فاکتور کاغذی می‌خواهد", "مشتری فاکتور کاغذی می‌خواهد."),
    ("ギフト包装は3回", "ｷﾞﾌﾄ包装は ３ 回。"),
]
DIFFERENT = [
    ("Takes tea over coffee", "Takes coffee over tea"),
    ("Wants a paper invoice", "Wants no paper invoice"),
    ("Freezer is set to -5", "Freezer is set to 5"),
    ("Ordered 1.5 kg", "Ordered 15 kg"),
    ("Ordered sizes 1, 500", "Ordered sizes 1,500"),
    ("Floor area is 10²", "Floor area is 102"),
    ("Has a discount of 5%", "Has a discount of 5"),
    ("Writes C++", "Writes C"),
    ("User id is 7", "Customer id is 7"),
    ("Customer service was rude", "Service was rude"),
    ("Users share the account", "s share the account"),
    ("The user", "The customer"),
    ("...", "!"),
    ("Liked the parcel :)", "Liked the parcel :("),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_these_are_the_same_words(one, other):
    assert same_words(one) == same_words(other)


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_these_are_not(one, other):
    assert same_words(one) != same_words(other)


def test_the_same_words_are_one_record(cast):
    for customer, (one, other) in enumerate(SAME):
        first, second = (cast.submit(str(customer), text=text) for text in (one, other))
        assert (second.outcome, second.record) == ("duplicate", first.record)


def test_a_keyed_text_may_be_a_file_so_every_character_counts(cast):
    cast.write(key="notes.md", text="Buy milk")
    assert cast.submit(key="notes.md", text="Buy milk.").outcome == "accepted"


def test_a_source_cannot_bring_forgotten_words_back_with_a_full_stop(cast):
    forget(cast.write(text="Has a dog", source_ref="call-1").id, actor=cast.agent)
    with pytest.raises(Refused):
        cast.write(text="The customer has a dog.", source_ref="call-1")


def test_the_first_releases_marks_of_forgotten_words_still_match(cast):
    text = "The customer has a dog."
    mark = cast.workspace.fingerprint("tombstone", "C-1", "chat", "call-1", comparable_text(text))
    Tombstone.objects.create(workspace=cast.workspace, fingerprint=mark)
    with pytest.raises(Refused):
        cast.write(text=text, source_ref="call-1")


def test_the_upgrade_matches_stored_records_and_earlier_decisions(cast):
    stored = cast.write(text="The customer has a dog.")
    reject(cast.write(text="Is a pilot", category="fact").id, actor=cast.operator)
    correct(cast.write(text="Lives in Bath").id, Correction(text="Lives in Leeds"), actor=cast.operator)
    correct(cast.write(text="Has a cat").id, Correction(text="Has two cats", authority="tool"), actor=cast.agent)
    Tombstone.objects.exclude(ruling="").delete()
    Record.objects.update(content_digest="0" * 32)

    migration.digest_again(apps, None), migration.mark_earlier_decisions(apps, None)

    assert cast.write(text="Has a dog") == stored
    reasons = [cast.write(text=text).reasons for text in ("Is a pilot", "Lives in Bath", "Has a cat")]
    assert reasons == [["rejected_before"], ["corrected_before"], []]
