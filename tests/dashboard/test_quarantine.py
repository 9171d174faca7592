from django.urls import reverse

from records.models import Quarantine
from tests.cast import fresh
from tests.dashboard.memories import recalled
from tests.dashboard.reading import told, words


def test_from_preview_to_closing(scene):
    reviewer = scene.client("reviewer")
    good, bad = (scene.write(text=text, source_system="feed") for text in ("Good", "Bad"))
    recalled(scene)
    address = f"/quarantine/new/?source_system=feed&key_id={scene.agent.id}"
    preview = words(reviewer.get(address))
    assert ("Quarantine 2 records" in preview, "agent key general 1 2 1" in preview) == (True, True)
    assert len(recalled(scene)) == 2

    page = reviewer.post(address, {"note": "Poisoned"}, follow=True)
    assert "Records from feed written by agent key" in words(page)
    assert recalled(scene) == []

    decide = reverse("quarantine:decide", args=[Quarantine.objects.get().id])
    for refused in ({"decision": "release:ticked"}, {"decision": "release"}, {"decision": "reject:all"}):
        reviewer.post(decide, refused)
    assert recalled(scene) == []
    reviewer.post(decide, {"decision": "release:ticked", "ids": good.id})
    assert "The quarantine is closed" in told(reviewer.post(decide, {"decision": "reject:all", "reason": "False"}))
    assert (recalled(scene), fresh(bad).status) == (["Good"], "rejected")
    assert "Poisoned Closed 0 1 1" in words(reviewer.get("/quarantine/?status=closed"))
    assert "Nothing matches" in words(reviewer.get("/quarantine/?status=open"))


def test_criteria_that_cannot_be_read_open_nothing(scene):
    reviewer = scene.client("reviewer")
    for query, cause in [
        ("", "Name a source"),
        ("source_system=", "Name a source"),
        ("source_system=feed&written_from=yesterday", "Enter a valid date"),
        ("written_from=2026-02-02&written_until=2026-01-01", "Must be later"),
    ]:
        assert cause in words(reviewer.post(f"/quarantine/new/?{query}"))
    assert not Quarantine.objects.exists()
