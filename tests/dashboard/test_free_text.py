"""The page that forgets a record offers its near copies, and review says why forgotten words wait."""

from memory_admin.dashboard.templatetags.record_parts import REASON_LABELS
from records.models import Record
from records.vocabulary import OUTDATING
from records.writing.reasons import REASONS


def opened(scene, record):
    tab, url = scene.client("reviewer"), scene.url("records:forget", record.id)
    context = tab.get(url).context
    marks = {each["record"].text: each["mark"] for each in context["copies"]}
    return marks, lambda *also: tab.post(url, {"previewed": context["previewed"], "also": also})


def test_only_the_ticked_copies_go_with_it(scene):
    record = scene.write(text="Is going through a divorce")
    scene.write(text="Said that he is going through a difficult divorce", purpose="billing")
    scene.write(text="Going through a divorce since May", category="fact")
    scene.write(text="Is not going through a divorce")
    scene.write(text="Wants a paper invoice"), scene.write("C-2", text="Is going through a divorce too")
    marks, send = opened(scene, record)
    assert len(marks) == 3

    assert send(*(mark for text, mark in marks.items() if " not " not in text)).status_code == 302

    left = {"Is not going through a divorce", "Wants a paper invoice", "Is going through a divorce too"}
    assert set(Record.objects.values_list("text", flat=True)) == left


def test_a_tick_lapses_when_the_copy_would_take_more_along(scene):
    record, copy = (scene.write(text=f"Is going through a divorce{more}") for more in ("", " since May"))
    marks, send = opened(scene, record)
    scene.write(category="summary", derived_from=(copy.id,))
    assert b"has changed since you looked" in send(*marks.values()).content
    assert Record.objects.count() == 3


def test_review_says_why_the_words_wait_when_they_are_said_again(scene):
    opened(scene, scene.write(text="Is going through a divorce"))[1]()
    scene.write(text="User is going through a divorce.")
    assert b"Forgotten before" in scene.client("reviewer").get(scene.url("review:index")).content


def test_every_reason_to_wait_has_a_label():
    assert {code for code, (weight, _) in REASONS.items() if weight} | {OUTDATING} == REASON_LABELS.keys()
