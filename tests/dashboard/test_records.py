import csv
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_admin.addresses import address_in
from memory_admin.dashboard.records.diff import word_diff
from memory_admin.dashboard.records.fields import as_typed, read_value, show_value
from records.content import comparable_value
from records.models import Customer, Record, Workspace
from records.writing.correct import Correction, correct
from retention.forget import forget
from retention.holds import place_hold
from retention.models import Policy
from tests.cast import days, exists, fresh
from tests.dashboard.memories import candidate, recalled
from tests.dashboard.reading import hidden_field, told, words

NEW = {"about": "known", "customer": "C-1", "category": "observation", "source_system": "desk", "source_ref": "T-1"}


@pytest.fixture
def reviewer(scene):
    return scene.client("reviewer")


def url(name, record):
    return address_in(record.workspace.slug, f"records:{name}", record.id)


def listed(client, **filters):
    return [row.record for row in client.get("/records/", filters).context["table"].page.object_list]


def as_shown(client, address):
    """A form's fields, as a browser would send them back untouched."""
    form = client.get(address).context["form"]
    shown = {each.name: each.field.widget.format_value(each.value()) for each in form}
    return {name: value or "" for name, value in shown.items() if value != []}


def test_the_list_filters_and_finds_any_spelling(scene, reviewer, outsider):
    city = scene.write(text="Доставка в Худжанд", purpose="delivery")
    chinese = scene.write("C-2", text="请用快递送到家门口")
    waiting = candidate(scene, customer=None)
    outsider.write(text="Khujand")

    assert listed(reviewer) == [waiting, chinese, city]
    assert listed(reviewer, sort="created_at") == [city, chinese, waiting]
    for filters, found in [
        *(({"q": spelling}, [city]) for spelling in ("Khujand", "Хуҷанд", str(city.id))),
        ({"q": "快递"}, [chinese]),
        ({"q": "%"}, []),
        ({"status": "candidate"}, [waiting]),
        ({"group": "episodic", "customer": "C-2"}, [chinese]),
        ({"shared": "true"}, [waiting]),
        ({"purpose": "delivery"}, [city]),
        ({"customer": "nobody"}, []),
        ({"verified": "perhaps"}, []),
    ]:
        assert listed(reviewer, **filters) == found, filters
    assert "Customer: C-2" in words(reviewer.get("/records/", {"customer_id": chinese.customer_id}))


def test_an_export_has_the_whole_text_and_the_contract(scene, reviewer):
    record = scene.write(text="word " * 100 + "end", key="k", value={"a": 1}, case="T-1")
    export = reviewer.get("/records/?export=csv").getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(export))
    wanted = {"Record": record.text, "Customer": "C-1", "Status": "active", "Value": '{"a":1}', "Id": str(record.id)}
    assert wanted.items() <= row.items()


def test_the_page_shows_versions_lineage_and_readers(scene, reviewer):
    first = scene.write(text="Deliver to the pickup point", key="delivery", valid_from=days(-9))
    second = scene.write(text="Deliver to the dor", key="delivery")
    third = correct(second.id, Correction(text="Deliver to the door", reason="A slip"), actor=scene.operator).record
    summary = scene.write(category="summary", derived_from=(third.id,))
    recalled(scene)

    page = reviewer.get(url("detail", third))
    assert [each["record"] for each in page.context["versions"]] == [third, second, first]
    assert {node.record for node in page.context["picture"].nodes} == {second, third, summary}
    assert (len(page.context["picture"].derivations), len(page.context["picture"].replacements)) == (1, 1)
    assert b"<del>pickup point</del>" in page.content
    for said in ("Agents can recall it, and it may be in the profile", "Reason: A slip", "agent key general 1"):
        assert said in words(page)
    assert "at any date, since it was corrected" in words(reviewer.get(url("detail", second)))
    assert "A newer value replaced it" in words(reviewer.get(url("detail", first)))
    assert "No key has recalled it" in words(reviewer.get(url("detail", first)))


def test_the_page_says_when_it_will_go_and_why(scene, reviewer):
    record = scene.write()
    assert "It is kept" in words(reviewer.get(url("detail", record)))
    Policy.objects.create(workspace=scene.workspace, name="Tool notes", authority="tool", max_age_days=30)
    said = words(reviewer.get(url("detail", record)))
    assert f"On {days(30):%-d %b %Y}" in said
    assert "Tool notes: 30 days" in said
    place_hold("Dispute 7", customer="C-1", actor=scene.operator)
    assert "Not while a legal hold keeps it" in words(reviewer.get(url("detail", record)))


def test_correcting_shows_what_goes_stale_and_keeps_what_was_not_touched(scene, reviewer):
    Workspace.objects.update(time_zone="Europe/London")
    in_the_repeated_hour = datetime(2024, 10, 27, 1, 30, 45, tzinfo=UTC)
    old = scene.write(text="Floor 3", value="3", valid_from=in_the_repeated_hour, valid_until=days(9))
    summary = scene.write(category="summary", text="Lives high up", derived_from=(old.id,))
    assert "1 record made from it will leave recall" in words(reviewer.get(url("correct", old)))

    form = as_shown(reviewer, url("correct", old)) | {"reason": "Misheard"}
    assert "Nothing differs" in words(reviewer.post(url("correct", old), form))
    response = reviewer.post(url("correct", old), form | {"text": "Third floor", "keep_value": "on"})
    new = fresh(old).replaced_by
    assert (response.url, "1 record made from it left recall" in told(response)) == (url("detail", new), True)
    assert (new.value, new.valid_from, new.valid_until) == ("3", old.valid_from, old.valid_until)
    assert (recalled(scene), fresh(summary).status) == (["Third floor"], "stale")

    late = reviewer.post(url("correct", old), form | {"text": "My own words"})
    assert "My own words" in words(late)
    assert recalled(scene) == ["Third floor"]


def test_a_system_record_is_corrected_at_its_source(scene, reviewer):
    record = scene.write(authority="system", source_system="contracts", source_ref="A-9")
    assert url("correct", record).encode() not in reviewer.get(url("detail", record)).content
    assert "Correct it there: contracts, A-9" in words(reviewer.get(url("correct", record)))


def test_a_change_ends_the_old_record_and_keeps_its_past(scene, reviewer):
    old = scene.write(text="Pickup point", valid_from=days(-9), purpose="delivery")
    reviewer.post(url("replace", old), {"text": "Courier", "source_system": "desk", "source_ref": "T-1"})
    assert recalled(scene, purpose="delivery") == ["Courier"]
    assert recalled(scene, purpose="delivery", as_of=days(-1)) == ["Pickup point"]


def test_forgetting_deletes_what_was_previewed_and_no_more(scene, reviewer):
    old = scene.write(text="Old door code", key="code")
    record = scene.write(text="New door code", key="code")
    other = scene.write()
    previewed = hidden_field(reviewer.get(url("forget", record)), "previewed")
    summary = scene.write(category="summary", text="Both codes", derived_from=(record.id, other.id))

    again = reviewer.post(url("forget", record), {"previewed": previewed})
    for said in ("has changed since you looked", "Old door code", "Both codes", "Forget 3 records"):
        assert said in words(again)
    assert all(map(exists, (old, record, summary)))
    response = reviewer.post(url("forget", record), {"previewed": hidden_field(again, "previewed")})
    assert (told(response), list(Record.objects.all())) == ("Deleted 3 records.", [other])


def test_forgetting_says_what_a_hold_keeps(scene, reviewer):
    record = scene.write()
    place_hold("Dispute", record_id=record.id, actor=scene.operator)
    page = reviewer.get(url("forget", record))
    assert "A legal hold keeps 1 of these" in words(page)
    response = reviewer.post(url("forget", record), {"previewed": hidden_field(page, "previewed")})
    assert (told(response).startswith("A legal hold keeps 1 record"), fresh(record).status) == (True, "hidden")


def test_what_an_agent_forgot_can_be_restored(scene, reviewer):
    record = scene.write(text="Has a dog")
    forget(record.id, actor=scene.agent)
    assert url("restore", record).encode() in reviewer.get(url("detail", record)).content
    assert recalled(scene) == []
    reviewer.post(url("restore", record))
    assert recalled(scene) == ["Has a dog"]


def test_a_record_added_by_hand_goes_through_the_policy(scene, reviewer):
    def add(**parts):
        return reviewer.post("/records/new/", NEW | parts, follow=True)

    assert "No customer has this id" in words(add(text="Has a dog"))
    assert not Customer.objects.exists()
    assert "The record was added" in words(add(text="Has a dog", about="new"))
    assert "already says the same" in words(add(text="Has a dog"))
    assert "once a reviewer approves it" in words(add(text="Is a member", category="fact"))
    assert "once a reviewer approves it" in words(add(text="Shut on Sundays", about="shared", customer=""))
    for parts, cause in [
        ({"text": "Card 4111 1111 1111 1111"}, "payment card number"),
        ({"text": "Ring first", "category": "instruction"}, "An instruction is temporary"),
        ({"text": "Shut", "about": "shared"}, "A shared record has no customer"),
        ({"value": '{"a":'}, "cannot be read as JSON"),
        ({"text": "x", "valid_from": "0001-01-01T00:00"}, "between the years"),
        ({}, "needs “What to remember” or “Value”"),
    ]:
        assert cause in words(add(**parts))
    assert (Record.objects.count(), recalled(scene)) == (3, ["Has a dog"])
    assert Record.objects.earliest("created_at").author_id == scene.member("reviewer").user_id


@given(st.text() | st.sampled_from(["true", "NaN", "12", "null", 1, 1.5, False, ["a"], {"a": "b\r\n"}]))
def test_a_value_comes_back_from_a_form_as_it_went_in(value):
    assert comparable_value(read_value(as_typed(show_value(value)))) == comparable_value(value)


@given(st.text(), st.text())
def test_each_side_of_a_diff_is_whole(before, after):
    diff = word_diff(before, after)
    assert ["".join(piece.text for piece in side) for side in (diff.before, diff.after)] == [before, after]


@pytest.mark.parametrize(
    ("before", "after", "added"),
    [("Do ring first", "Do not ring first", "not"), ("请用快递", "请勿用快递", "勿"), ("تماس صبح", "تماس عصر", "عصر")],
)
def test_a_diff_marks_only_the_changed_words(before, after, added):
    assert [piece.text.strip() for piece in word_diff(before, after).after if piece.changed] == [added]
