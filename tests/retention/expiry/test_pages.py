import pytest
from django.urls import reverse
from django.utils import timezone

from retention.expiry.decisions import awaiting_decision
from retention.expiry.sweep_health import schedule_of, sweep_health
from retention.models import Policy, Restore
from tests.cast import exists
from tests.retention.expiry.shortcuts import add_policy, summary_of, swept

NEW, SCHEDULE = "/retention/policies/new/", "/retention/sweeps/schedule/"
TERMS = {"name": "Notes", "max_age_days": 30, "action": "delete"}


@pytest.fixture
def client(scene):
    return scene.client()


def previewed(client, url, terms):
    return terms | {"previewed": client.post(url, terms).context["digest"]}


def test_a_policy_is_saved_only_as_it_was_previewed(client):
    form = previewed(client, NEW, TERMS)
    assert not Policy.objects.exists()

    again = client.post(NEW, form | {"max_age_days": 3})
    assert "Nothing was saved yet" in again.text
    assert not Policy.objects.exists()

    assert client.post(NEW, form | {"name": "Renamed"}).status_code == 302
    client.post(NEW, form)  # a second click
    assert list(Policy.objects.values_list("name", "max_age_days")) == [("Renamed", 30)]


def test_a_colleagues_change_to_the_rules_asks_for_another_look(scene, client):
    url = reverse("retention:policy_remove", args=[add_policy(scene, authority="tool", max_age_days=90).id])
    scene.write()
    digest = client.get(url).context["digest"]
    add_policy(scene, max_age_days=0)

    again = client.post(url, {"previewed": digest})
    assert (again.context["preview"].newly, Policy.objects.count()) == (1, 2)
    client.post(url, {"previewed": again.context["digest"]})
    assert Policy.objects.get().max_age_days == 0


def test_a_form_that_is_opened_and_saved_unchanged_needs_no_second_preview(scene, client):
    policy = add_policy(scene, verified=False, key="slot", idle_days=0, action="review")
    for url in (reverse("retention:policy", args=[policy.id]), f"{NEW}?start=model-notes", "/retention/defaults/"):
        page = client.get(url).context
        form = {field.name: "" if field.value() is None else field.value() for field in page["form"]}
        assert client.post(url, form | {"previewed": page["digest"]}).status_code == 302
    assert list(Policy.objects.values_list("verified", flat=True)) == [False, False]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"max_age_days": ""}, "Set at least one of the three limits"),
        ({"max_age_days": "-1"}, "greater than or equal to 0"),
        ({"key": " "}, "only white space"),
        ({"purpose": "a\0"}, "Null characters"),
    ],
)
def test_a_fault_is_named_in_place_of_the_preview(client, fault, cause):
    panel = client.post(NEW, TERMS | fault, headers={"HX-Request": "true"}).text
    assert cause in panel
    assert "Save the policy" not in panel


def test_a_missing_name_keeps_the_preview(client):
    page = client.post(NEW, previewed(client, NEW, TERMS | {"name": ""}))
    assert (list(page.context["form"].errors), Policy.objects.count()) == (["name"], 0)
    assert "Save the policy" in page.text


def test_default_periods(scene, client):
    periods = {"rejected_days": 1, "unreviewed_days": 2, "ended_days": 3, "access_log_days": 4, "read_log_days": 5}
    client.post("/retention/defaults/", previewed(client, "/retention/defaults/", periods))
    scene.workspace.refresh_from_db()
    assert {name: getattr(scene.workspace, name) for name in periods} == periods


def test_policies_are_listed_in_order_of_precedence_and_exported(scene, client):
    add_policy(scene, "Broad", max_age_days=1)
    add_policy(scene, "Narrow", category="fact", verified=False, idle_days=30)
    rows = client.get("/retention/?export=csv").getvalue().decode().splitlines()[1:]
    assert rows == [
        '"Narrow","Category: Fact; Verified: No","30 days without a recall","Delete"',
        '"Broad","","1 day after first stored","Delete"',
    ]


def test_deleting_a_whole_filter_reaches_only_what_the_page_showed(scene):
    client, url = scene.client("reviewer"), "/retention/decisions/delete/?all=1&customer=C-1"
    add_policy(scene, authority="tool", max_age_days=0, action="review")
    first, other = scene.write(), scene.write("C-2")
    summary_of(scene, first)
    swept(scene)
    page = client.get(url)
    assert "1 other record was made from these" in page.text
    late = scene.write()
    swept(scene)

    again = client.post(url, {"reason": "out_of_date", "shown": page.context["view"].digest})
    assert ("The queue changed" in again.text, exists(first)) == (True, True)
    done = client.post(url, {"reason": "out_of_date", "shown": again.context["view"].digest}, follow=True)
    assert "Deleted 2 records, and 1 made from them." in done.text
    assert (exists(late), list(awaiting_decision(scene.workspace))) == (False, [other])


@pytest.mark.parametrize(("query", "status"), [("all=1&category=nonsense", 302), ("", 302), ("record=7", 400)])
def test_a_selection_that_cannot_be_read_selects_nothing(scene, client, query, status):
    add_policy(scene, max_age_days=0, action="review")
    scene.write()
    swept(scene)
    assert client.get(f"/retention/decisions/delete/?{query}").status_code == status


def test_the_schedule_takes_only_the_fields_of_its_frequency(scene, client):
    assert list(client.post(SCHEDULE, {"frequency": "weekly", "weekday": 0}).context["form"].errors) == ["at"]
    client.post(SCHEDULE, {"frequency": "weekly", "weekday": 0, "at": "04:30", "every_minutes": "-5"})
    assert str(schedule_of(scene.workspace)) == "Every Monday at 04:30 (UTC)"
    client.post(SCHEDULE, {"frequency": "interval", "every_minutes": 120})
    assert str(schedule_of(scene.workspace)) == "Every 2 hours"


def test_an_administrator_resumes_sweeps_after_a_restore(scene, client):
    Restore.objects.create(workspace=scene.workspace, noticed_at=timezone.now())
    page = client.get("/retention/sweeps/").text
    assert ("Resume sweeps" in page, "/sweeps/run/" in page) == (True, False)
    client.post("/retention/sweeps/unpause/")
    assert not sweep_health(scene.workspace).paused
