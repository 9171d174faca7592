"""A change does what its page shows."""

import re

import pytest
from django.urls import reverse
from django.utils import timezone

from records.review.decisions import approve
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from retention.access.portal_links import issue_link
from tests.api.caller import Callers
from tests.cast import days, exists, fresh
from tests.dashboard.memories import candidate, recalled
from tests.dashboard.reading import hidden_field, told, words
from tests.dashboard.test_records import NEW, as_shown, url
from tests.dashboard.test_review import decide

GHENT = {"text": "Lives in Ghent", "value": {"city": "Ghent"}, "source_excerpt": "I live in Ghent"}
KEPT = {"key": "home", "metadata": {"by": "form"}}
PORTO = "Lives in Porto"


@pytest.fixture
def reviewer(scene):
    return scene.client("reviewer")


def minute(offset):
    return f"{timezone.localtime(days(offset)):%Y-%m-%dT%H:%M}"


def record_a_change(client, old, **parts):
    form = as_shown(client, url("replace", old)) | {"source_ref": "T-1"}
    return client.post(url("replace", old), form | parts)


def approve_what_waits(scene):
    for each in scene.workspace.records.filter(state="candidate"):
        approve(each.id, actor=scene.reviewer)


@pytest.mark.parametrize("key", ["address", ""])
@pytest.mark.parametrize("category", ["observation", "fact"])
def test_a_change_dated_before_its_record_takes_its_place(scene, reviewer, key, category):
    old = scene.write(text="Lives at 1 Old Road", key=key, category=category)
    approve_what_waits(scene)
    record_a_change(reviewer, old, text="9 New Street", valid_from=minute(-14))
    approve_what_waits(scene)
    assert recalled(scene) == recalled(scene, as_of=days(-13)) == ["9 New Street"]


def test_the_page_shows_all_that_the_dates_would_end(scene, reviewer):
    towns = {"Ghent": -30, "Leeds": -20, "Oslo": -10, "Rome": -3}
    *_, current = (scene.write(text=town, key="home", valid_from=days(day)) for town, day in towns.items())
    shown = words(reviewer.get(url("replace", current), {"valid_from": minute(-15)}))
    assert [town for town in towns if town in shown] == ["Leeds", "Oslo", "Rome"]
    over = {"valid_from": minute(-15), "valid_until": minute(-1)}
    assert "agents get neither" in words(reviewer.get(url("replace", current), over))

    refused = record_a_change(reviewer, current, text="Porto", valid_from=minute(-15), valid_until=minute(-12))
    assert "cannot take its place" in words(refused)
    record_a_change(reviewer, current, text="Porto", valid_from=minute(-15))
    assert [recalled(scene, as_of=days(day)) for day in (-25, -17, -5, 0)] == [
        ["Ghent"],
        ["Leeds"],
        ["Porto"],
        ["Porto"],
    ]


def test_an_added_record_that_agents_do_not_get_says_so(scene, reviewer):
    scene.write(text="Ghent", key="home")
    added = reviewer.post(reverse("records:new"), NEW | {"text": "Leeds", "key": "home", "valid_from": minute(-9)})
    assert "went into the history" in told(added)


def test_dates_that_leave_agents_with_nothing_are_pointed_out(scene, reviewer):
    scene.write(text="Ghent", key="home", valid_from=days(-30))
    over = {"text": "Leeds", "key": "home", "valid_from": minute(-9), "valid_until": minute(-2)}
    assert "The record before it stays ended" in told(reviewer.post(reverse("records:new"), NEW | over))
    note = scene.write()
    form = as_shown(reviewer, url("correct", note)) | {"valid_from": minute(5), "reason": "Not yet"}
    assert "agents do not get it now" in told(reviewer.post(url("correct", note), form))
    assert recalled(scene) == []


def test_a_change_keeps_the_end_of_its_record(scene, reviewer):
    old = scene.write(text="10% off", key="offer", valid_until=days(30))
    record_a_change(reviewer, old, text="15% off")
    assert [(each.text, each.valid_until) for each in scene.recallable()] == [("15% off", old.valid_until)]


def by_page(scene):
    old, client = scene.write(**GHENT, **KEPT), scene.client("reviewer")
    client.post(url("correct", old), as_shown(client, url("correct", old)) | {"text": PORTO, "reason": "Misheard"})


def by_rest(scene):
    Callers(scene).operator.post(f"/records/{scene.write(**GHENT, **KEPT).id}/correct", {"text": PORTO}, status=201)


def by_an_agent(scene):
    correct(scene.write(**GHENT, **KEPT).id, Correction(text=PORTO), actor=scene.agent)


def by_approval(scene):
    approve(candidate(scene, **GHENT, **KEPT).id, text=PORTO, actor=scene.operator)


def by_the_queue(scene):
    decide(
        scene.client("reviewer"), candidate(scene, **GHENT, **KEPT), "approve", text=PORTO, value='{"city": "Ghent"}'
    )


def by_the_customer(scene):
    old = scene.write(**GHENT, **KEPT)
    _, secret = issue_link(old.customer_id, actor=scene.operator)
    scene.client("viewer").post(reverse("portal:correct", args=[secret, old.id]), {"text": PORTO})


def by_a_change(scene):
    record_a_change(scene.client("reviewer"), scene.write(**GHENT, **KEPT), text=PORTO)


@pytest.mark.parametrize(
    "way_in", [by_page, by_rest, by_an_agent, by_approval, by_the_queue, by_the_customer, by_a_change]
)
def test_new_words_keep_no_old_content(scene, way_in):
    way_in(scene)
    approve_what_waits(scene)
    (new,) = scene.recallable()
    assert (new.text, new.value, new.source_excerpt) == (PORTO, None, "")
    assert {"key": new.key, "metadata": new.metadata} == KEPT


@pytest.mark.parametrize(
    ("parts", "content"),
    [
        ({"value": {"city": "Porto"}}, ['home: {"city":"Porto"}', {"city": "Porto"}, ""]),
        ({"text": "Is in Ghent", "value": GHENT["value"]}, ["Is in Ghent", GHENT["value"], ""]),
        ({"valid_until": days(90), "text": GHENT["text"]}, list(GHENT.values())),
    ],
)
def test_a_correction_keeps_what_is_said_again_or_not_outdated(scene, parts, content):
    new = correct(scene.write(**GHENT, **KEPT).id, Correction(**parts), actor=scene.operator).record
    assert [new.text, new.value, new.source_excerpt] == content


def test_a_declared_field_asks_for_the_value(scene, reviewer):
    declare_field("home", {"type": "object"}, "low", actor=scene.operator)
    old = scene.write(**GHENT, **KEPT)
    refusal = Callers(scene).operator.post(f"/records/{old.id}/correct", {"text": PORTO}, status=400)
    assert refusal["field"] == "value"
    form = as_shown(reviewer, url("correct", old)) | {"text": PORTO, "reason": "Misheard"}
    assert "give the value" in words(reviewer.post(url("correct", old), form))
    assert "required" in words(record_a_change(reviewer, old, text=PORTO))
    assert scene.recallable() == {old}


@pytest.mark.parametrize("key", ["home", ""])
@pytest.mark.parametrize("first", ["Leeds", "York"])
def test_two_changes_leave_the_later_in_force_and_the_pane_says_so(scene, reviewer, key, first):
    old = scene.write(text="Ghent", key=key, category="fact", authority="system", valid_from=days(-9))
    waiting = {town: candidate(scene, town, key=key, replaces=old.id) for town in ("Leeds", "York")}
    approve(waiting.pop(first).id, actor=scene.operator)
    (second,) = waiting.values()
    pane = words(reviewer.get(reverse("review:index")))
    approve(second.id, actor=scene.operator)
    assert recalled(scene) == ["York"]
    said = ("What it would replace" in pane, "It would go into the history" in pane)
    assert said == (first == "Leeds", first == "York")


@pytest.mark.parametrize("said", ["Lives in Leeds.", "Lives in York"])
def test_the_pane_says_when_the_same_words_are_in_use(scene, reviewer, said):
    waiting = candidate(scene, "Lives in Leeds")
    scene.write(text=said, category="fact", authority="system")
    candidate(scene, "Has a dog")  # which makes a group
    panes = [words(reviewer.get(reverse(name))) for name in ("review:index", "review:groups")]
    decide(reviewer, waiting, "approve", previewed="")
    is_one = len(recalled(scene)) == 1
    assert [is_one, *("agents would get one of the two" in each for each in panes)] == ["Leeds" in said] * 3


def test_an_approval_that_would_do_something_else_than_its_pane_showed_waits(scene, reviewer):
    earlier, later = (candidate(scene, town, key="home") for town in ("Leeds", "York"))
    decide(reviewer, later, "approve", previewed="")
    result = decide(reviewer, earlier, "approve", previewed="")
    assert (result["saved"], fresh(earlier).status) == (False, "candidate")
    previewed = hidden_field(reviewer.get(reverse("review:context", args=[earlier.id])), "previewed")
    decide(reviewer, earlier, "approve", previewed=previewed, replaces=str(later.id))
    assert recalled(scene) == ["Leeds"]


@pytest.mark.parametrize("day", [-5, 20])
def test_correcting_the_date_of_a_change_without_a_key_leaves_one_version_in_force(scene, day):
    old = scene.write(text="Ghent", valid_from=days(-9))
    move = scene.write(text="Porto", replaces=old.id, valid_from=days(10))
    correct(move.id, Correction(valid_from=days(day)), actor=scene.operator)
    assert [recalled(scene, as_of=days(day + each)) for each in (-1, 1)] == [["Ghent"], ["Porto"]]


def test_a_system_record_says_where_it_is_corrected(scene, reviewer):
    record = scene.write(authority="system", source_system="contracts", source_ref="A-9")
    assert "Correct it there: contracts, A-9" in words(reviewer.get(url("detail", record)))


def test_a_move_is_called_off_as_previewed(scene, reviewer):
    home = scene.write(text="Ghent", key="home")
    move = scene.write(text="Porto", key="home", valid_from=days(30))
    address = re.search(r'href="([^"]*/undo/)"', reviewer.get(url("detail", move)).content.decode())
    assert address
    assert address[1].encode() in reviewer.get(url("forget", move)).content
    assert b"/undo/" not in reviewer.get(url("detail", home)).content

    previewed = hidden_field(reviewer.get(address[1]), "previewed")
    assert (exists(move), fresh(home).valid_until) == (True, move.valid_from)
    scene.write(text="Oslo", key="home", valid_from=days(60))
    again = reviewer.post(address[1], {"previewed": previewed})
    assert ("has changed since you looked" in words(again), exists(move)) == (True, True)
    done = reviewer.post(address[1], {"previewed": hidden_field(again, "previewed")})
    assert (done.url, exists(move)) == (url("detail", home), False)
    assert [recalled(scene, as_of=days(day)) for day in (0, 45, 61)] == [["Ghent"], ["Ghent"], ["Oslo"]]


def test_the_preview_says_that_dates_will_be_refused(scene, reviewer):
    old, dates = scene.write(text="Parks at Bay 4"), {"valid_from": minute(-20), "valid_until": minute(-3)}
    refusal = "before the record that this replaces begins"
    assert refusal in words(record_a_change(reviewer, old, text="Parks at Bay 9", **dates))
    assert refusal in words(reviewer.get(url("replace", old), dates))


@pytest.mark.parametrize("begins", [-1, 30])
def test_a_change_from_an_old_tab_leads_to_the_version_that_followed(scene, reviewer, begins):
    old = scene.write(text="Parks at Bay 4", valid_from=days(-5))
    form = as_shown(reviewer, url("replace", old)) | {"source_ref": "T-2", "text": "Parks at Bay 7"}
    record_a_change(reviewer, old, text="Parks at Bay 9", valid_from=minute(begins))
    for page in (reviewer.get(url("replace", old)), reviewer.post(url("replace", old), form)):
        assert f'href="{url("detail", fresh(old).replaced_by)}"' in page.text.partition('<form class="card')[2]
        assert "Replaces:" not in words(page)
    assert "Parks at Bay 7" in page.text
    assert scene.workspace.records.count() == 2


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_key_typed_in_other_capitals_is_the_key_in_use(scene, reviewer, is_declared):
    if is_declared:
        declare_field("address", {"type": "string"}, "low", actor=scene.actor())
    else:
        scene.write(key="address", value="1 Old Road")
    reviewer.post("/records/new/", NEW | {"about": "new", "key": "Address", "value": "9 New Street"})
    assert set(scene.workspace.records.values_list("key", flat=True)) == {"address"}


@pytest.mark.parametrize("typed", ["c-1", "\u200eC-1"])
def test_a_slip_in_a_customers_id_gets_a_suggestion(scene, reviewer, typed):
    scene.write()
    assert "Did you mean C-1?" in words(reviewer.post("/records/new/", NEW | {"customer": typed, "text": "Has a dog"}))
