import pytest
from django.urls import reverse

from records.models import ApiKey, Quarantine
from records.review.quarantine import Criteria, open_quarantine, release
from records.review.queue import candidates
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


def test_criteria_that_were_changed_after_the_preview_are_previewed_first(scene):
    reviewer, other = scene.client("reviewer"), scene.key("agent")
    scene.write(text="First"), scene.write(text="Second", actor=other)
    form = {"key_id": other.id, "note": "Leaked"}
    again = reviewer.post(f"/quarantine/new/?key_id={scene.agent.id}", form)
    assert not Quarantine.objects.exists()
    assert ("Second" in again.text, "First" in again.text, "Leaked" in again.text) == (True, False, True)

    reviewer.post(again.context["address"], form)
    assert recalled(scene) == ["First"]


def test_the_preview_counts_what_the_quarantine_takes(scene):
    for system in ("feed", "crm"):
        scene.write(text="Said twice", source_system=system)
    scene.write(source_system="feed", source_ref="held")
    scene.write(source_system="feed")
    open_quarantine(Criteria(source_ref="held"), actor=scene.operator)
    reviewer, address = scene.client("reviewer"), "/quarantine/new/?source_system=feed"
    assert "Quarantine 1 record " in words(reviewer.get(address))
    assert told(reviewer.post(address)).startswith("Quarantined 1 record.")
    assert recalled(scene) == ["Said twice"]


@pytest.fixture
def of_a_key(scene):
    scene.write()
    return open_quarantine(Criteria(key_id=scene.agent.id), actor=scene.operator)


def reject_all(scene, quarantine, role, **choice):
    form = {"decision": "reject:all", "reason": "Poisoned", **choice}
    return scene.client(role).post(reverse("quarantine:decide", args=[quarantine.id]), form, follow=True)


def test_rejecting_all_takes_the_later_writes_and_spares_what_was_released(scene):
    spared = scene.write(category="fact")
    scene.write()
    quarantine = open_quarantine(Criteria(key_id=scene.agent.id), actor=scene.operator)
    release(quarantine.id, [spared.id], actor=scene.operator)
    later, anothers = scene.write(), scene.write(category="fact", actor=scene.key("agent"))
    page = words(scene.client().get(reverse("quarantine:detail", args=[quarantine.id])))
    after = words(reject_all(scene, quarantine, "reviewer"))
    assert (fresh(later).status, set(candidates(scene.workspace))) == ("rejected", {spared, anothers})
    assert ("Reject 2" in page, "Rejected 2" in after) == (True, True)


def test_by_default_the_next_write_waits_too(scene, of_a_key):
    page = scene.client("reviewer").get(reverse("quarantine:detail", args=[of_a_key.id]))
    assert 'name="then" value="keep_open" checked' in page.text
    reject_all(scene, of_a_key, "reviewer", then="keep_open")
    assert scene.write().status == "candidate"


@pytest.mark.parametrize(("role", "may"), [("administrator", True), ("reviewer", False)])
def test_an_administrator_can_revoke_the_key_with_it(scene, of_a_key, role, may):
    reject_all(scene, of_a_key, role, then="revoke")
    assert bool(ApiKey.objects.get(id=scene.agent.id).revoked_at) == may
    assert of_a_key.records.exists() != may


def test_a_key_that_still_works_is_pointed_out_afterwards(scene, of_a_key):
    page = reject_all(scene, of_a_key, "administrator", then="close")
    assert scene.url("settings:key_revoke", scene.agent.id) in page.text
