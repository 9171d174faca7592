"""What a retention page says of a change is what the change does."""

from datetime import time

import pytest
from django.utils import timezone

from records.models import Record
from retention.expiry.decisions import extend_awaiting
from retention.expiry.schedule import set_schedule
from retention.models import Policy
from tests.cast import days, exists
from tests.dashboard.reading import hidden_field, words
from tests.records.importing.files import bring
from tests.retention.expiry.shortcuts import DAY, add_policy, fill, summary_of, swept

NEW = "/retention/policies/new/"
TERMS = {"name": "Notes", "max_age_days": 30, "action": "delete"}
SUNDAY = 6


@pytest.fixture
def client(clock, scene):
    return scene.client()


def previewed(client, terms):
    return terms | {"previewed": hidden_field(client.post(NEW, terms), "previewed")}


def test_the_preview_counts_at_the_time_of_the_next_sweep(clock, scene, client):
    set_schedule("weekly", weekday=SUNDAY, at=time(12), actor=scene.operator)  # the clock says Wednesday
    for age in (27, 28, 29, 20):
        scene.write(stored_at=days(-age))
    page = client.post(NEW, TERMS)
    assert "deletes 3 more records at the next sweep" in words(page)
    assert "19 Jan 2031, 12:00" in words(page)
    assert page.context["preview"].delete_later == 1

    client.post(NEW, previewed(client, TERMS))
    clock.shift(4 * DAY)
    assert swept(scene).deleted == 3


def test_with_sweeps_off_it_says_that_it_counts_for_now(scene, client):
    set_schedule("off", actor=scene.operator)
    for age in (29, 31):
        scene.write(stored_at=days(-age))
    page = words(client.post(NEW, TERMS))
    assert ("deletes 1 more record" in page, "No sweep is scheduled" in page) == (True, True)


def test_an_imports_dry_run_counts_at_the_next_sweep_too(clock, scene):
    set_schedule("weekly", weekday=SUNDAY, at=time(12), actor=scene.operator)
    add_policy(scene, max_age_days=30)
    rows = f"customer,text,created_at\nC-1,Old,{days(-28).isoformat()}\nC-1,New,{timezone.now().isoformat()}\n"
    assert bring(scene, rows, dry_run=True).due == 1


@pytest.mark.parametrize("action", ["delete", "review"])
def test_a_preview_that_records_have_outdated_is_not_saved(scene, client, action):
    form = previewed(client, TERMS | {"action": action})
    for _ in range(5):
        scene.write(stored_at=days(-40))
    again = client.post(NEW, form)
    assert not Policy.objects.exists()
    assert "Nothing was saved yet" in again.text
    client.post(NEW, form | {"previewed": hidden_field(again, "previewed")})
    assert Policy.objects.exists()


def test_as_many_other_records_outdate_it_too(scene, client):
    shown, other = scene.write(stored_at=days(-40)), scene.write()
    form = previewed(client, TERMS)
    Record.objects.filter(pk=shown.pk).update(stored_at=days(0))
    Record.objects.filter(pk=other.pk).update(stored_at=days(-40))
    client.post(NEW, form)
    assert not Policy.objects.exists()


@pytest.mark.parametrize(("more", "is_saved"), [(1, True), (2, False)])
def test_agents_that_keep_writing_do_not_keep_a_policy_from_being_saved(scene, client, more, is_saved):
    fill(scene.workspace, 100)
    form = previewed(client, TERMS | {"max_age_days": 0})
    fill(scene.workspace, more)
    client.post(NEW, form)
    assert Policy.objects.exists() == is_saved


@pytest.mark.parametrize(
    ("rivals", "terms"),
    [
        ([{}], {}),
        ([{"category": "fact"}], {"category": "fact"}),
        ([{"key": "slot", "verified": True}, {"key": "slot", "verified": False}], {"key": "slot"}),
    ],
)
def test_a_policy_that_others_always_beat_says_so(scene, client, rivals, terms):
    for rival in rivals:
        add_policy(scene, "Shorter", max_age_days=10, **rival)
    said = "maximum age never applies: “Shorter”"
    assert said in words(client.post(NEW, TERMS | terms))
    listed = client.post(NEW, previewed(client, TERMS | terms), follow=True)
    assert "applies from the next sweep" not in listed.text
    assert said in listed.text
    assert "30 days after first stored Never applies" in words(listed)


def test_the_preview_names_the_twin_that_a_shorter_policy_puts_out_of_use(scene, client):
    add_policy(scene, "Longer", max_age_days=90)
    assert "The maximum age of “Longer” would no longer apply" in words(client.post(NEW, TERMS))


@pytest.mark.parametrize("rival", [{"idle_days": 1}, {"max_age_days": 1, "verified": True}])
def test_a_policy_that_wins_somewhere_applies(scene, client, rival):
    add_policy(scene, **rival)
    listed = client.post(NEW, previewed(client, TERMS), follow=True).text
    assert ("It applies from the next sweep" in listed, "ever applies" in listed) == (True, False)


def test_deleting_names_what_goes_along_and_asks_again_when_that_changes(scene, client):
    add_policy(scene, max_age_days=0, action="review")
    note = scene.write()
    extended = summary_of(scene, note)
    swept(scene)
    extend_awaiting([extended.id], 365, "keeping_required", actor=scene.operator)
    url = "/retention/decisions/delete/?all=1"
    page = client.get(url)
    assert extended.text in words(page)
    assert "Extended until 15 Jan 2032" in words(page)

    later = summary_of(scene, note)
    again = client.post(url, {"reason": "out_of_date", "shown": hidden_field(page, "shown")})
    assert (exists(later), later.text in again.text) == (True, True)
    client.post(url, {"reason": "out_of_date", "shown": hidden_field(again, "shown")})
    assert not Record.objects.exists()
