"""The page that forgets a record offers its near copies."""

from records.models import Record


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
