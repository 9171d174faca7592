"""Sensitive text is masked until it is revealed, and a member who is limited to some purposes gets no others."""

import re
from datetime import timedelta

import pytest
import time_machine
from django.urls import resolve
from django.utils import timezone

from memory_admin.accounts import invitations
from memory_admin.accounts.actions import add_member, change_role
from memory_admin.accounts.models import Membership
from memory_admin.dashboard.lists import ListPage
from records.errors import Invalid
from records.models import AuditEvent, Record
from records.permissions import ROLE_PERMISSIONS
from records.recall.index import reindex_records
from tests.dashboard.memories import candidate, stale_summary
from tests.dashboard.test_every_page import send
from tests.pages import AREAS, Visit, area

WORD = "zyxomma"
PLANTED = {
    "text": f"{WORD} text",
    "value": f"{WORD} value",
    "metadata": {WORD: WORD},
    "source_excerpt": f"{WORD} excerpt",
    "note": f"{WORD} note",
}
WHOLE_BY_DESIGN = ("requests:access_report", "imports:export_records", "imports:export_workspace")


def labelled(record):
    Record.objects.filter(id=record.id).update(sensitive=["health"])
    return record


def limited(scene, role, *purposes):
    client = scene.client(role)
    change_role(scene.member(role).user_id, role, purposes, actor=scene.actor())
    return client


def text_of(client, url, **query):
    return client.get(url, query or None).getvalue().decode()


def showing_the_word(client, role, visits):
    """The URLs whose answer or messages have it. Each list is exported too."""
    for visit in visits:
        if visit.permission not in ROLE_PERMISSIONS[role] or visit.name in WHOLE_BY_DESIGN:
            continue
        view = getattr(resolve(visit.url.partition("?")[0]).func, "view_class", object)
        exported = Visit(visit.name, visit.kwargs, query=f"{visit.query}&export=csv")
        for each in [visit, exported] if issubclass(view, ListPage) or hasattr(view, "queue") else [visit]:
            response, text, _ = send(client, each)
            said = " ".join(map(str, getattr(response.wsgi_request, "_messages", ())))
            if WORD in text + said:
                yield each.url


@pytest.mark.parametrize("name", AREAS)
def test_no_url_shows_a_planted_word_that_is_masked_or_of_another_purpose(scene, name):
    visits = area(name).visits(scene)
    if not Record.objects.exists():
        return
    # It keeps the words that a page may be looking for, such as a mention.
    for record in Record.objects.all():
        own = {"text": f"{WORD} {record.text} {WORD}", "key": WORD, "slot": record.slot or record.id.int % 2**60}
        Record.objects.filter(id=record.id).update(**PLANTED | own)
    reindex_records(list(Record.objects.all()))
    if name in ("records", "review", "customers", "quarantine", "holds", "retention", "requests", "tidy"):
        assert any(showing_the_word(scene.client(), "administrator", visits))

    Record.objects.update(sensitive=["health"])
    for role in ("viewer", "administrator"):
        assert list(showing_the_word(scene.client(role), role, visits)) == [], role

    Record.objects.update(sensitive=[], purpose="marketing")
    assert list(showing_the_word(limited(scene, "reviewer", "support"), "reviewer", visits)) == []


def reveal_on(client, url):
    (ids,) = re.findall(r'name="records" value="([^"]*)"', text_of(client, url))
    return client.post("/records/reveal/", {"records": ids, "next": url}, follow=True).content.decode()


def test_revealing_is_audited_and_lasts_a_while_for_one_browser_and_those_records(scene):
    record, other = labelled(scene.write(text=f"Has {WORD}")), labelled(scene.write("C-2", text="Has gout"))
    client, url = scene.client("reviewer"), scene.url("records:detail", record.id)
    assert "[Masked: health]" in text_of(client, url)

    assert WORD in reveal_on(client, url)
    event = AuditEvent.objects.get(action="records.revealed")
    assert (event.actor_id, event.details["records"]) == (scene.actor("reviewer").id, [str(record.id)])
    exported = text_of(client, "/records/", export="csv")
    assert (WORD in exported, "gout" in exported, str(other.id) in exported) == (True, False, True)
    assert WORD not in text_of(scene.client("reviewer"), url)
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert "[Masked: health]" in text_of(client, url)

    assert WORD in reveal_on(client, scene.url("records:index"))
    client.post("/records/mask/")
    assert WORD not in text_of(client, url)


def test_a_reveal_ends_with_the_right_to_it(scene):
    url = scene.url("records:detail", labelled(scene.write(text=WORD)).id)
    client = scene.client("reviewer")
    assert WORD in reveal_on(client, url)
    change_role(scene.member("reviewer").user_id, "viewer", actor=scene.actor())
    assert WORD not in text_of(client, url)


@pytest.mark.parametrize("records", ["", "nonsense", "theirs"])
def test_what_is_out_of_reach_is_not_revealed(scene, records):
    theirs = labelled(scene.write(text=WORD, purpose="marketing"))
    client = limited(scene, "reviewer", "support")
    client.post("/records/reveal/", {"records": records.replace("theirs", theirs.id.hex)})
    assert not AuditEvent.objects.filter(action="records.revealed").exists()
    assert "revealed" not in client.session


def test_a_viewer_cannot_tell_a_right_guess_from_a_wrong_one(scene):
    record = labelled(scene.write(text=f"Has {WORD}"))
    scene.write(text="Likes tea")
    for url in ("/records/", "/search/", scene.url("customers:agent", record.customer_id)):
        for role, is_alike in (("viewer", True), ("reviewer", False)):
            client = scene.client(role)
            right, wrong = (
                re.sub(r'"\w{64}"', "", text_of(client, url, q=word).replace(word, "")) for word in (WORD, "qwertzu")
            )
            assert (right == wrong) == is_alike, (url, role)


def test_a_viewer_cannot_find_a_masked_record_by_its_key(scene):
    record = labelled(scene.write(key=WORD, value=True))
    for role, finds in (("viewer", False), ("reviewer", True)):
        assert (str(record.id) in text_of(scene.client(role), "/records/", key=WORD)) == finds


def test_the_profile_is_shown_with_masks(scene):
    record = labelled(scene.write(text=f"Has {WORD}", authority="staff"))
    url = scene.url("customers:agent", record.customer_id)
    assert "&quot;text&quot;:&quot;[Masked: health]" in text_of(scene.client(), url).replace(": &quot;", ":&quot;")
    assert reveal_on(scene.client(), url).count(WORD) == 2


def test_no_form_offers_a_mask_to_be_saved(scene):
    record = labelled(scene.write(text=f"Has {WORD}"))
    labelled(candidate(scene, "Has gout"))
    stale_summary(scene, "Has a rash", "Had a rash")
    Record.objects.filter(text__endswith="a rash").update(sensitive=["health"])
    client, url = scene.client(), scene.url("records:correct", record.id)
    for each in (url, "/review/", "/review/stale/"):
        assert not re.search(r"<textarea[^>]*>[^<]*Masked", text_of(client, each)), each
    assert re.search(rf"<textarea[^>]*>\s*Has {WORD}", reveal_on(client, url))


def test_both_sides_of_a_bulk_sample_are_masked_and_revealed_together(scene):
    labelled(scene.write(text=f"Has {WORD} since May"))
    client, url = scene.client(), scene.url("records:bulk") + "?action=correct&find=May&replace=June"
    assert WORD not in client.get(url).content.decode()
    assert reveal_on(client, url).count(WORD) == 2


def test_a_decision_on_a_masked_record_keeps_its_words(scene):
    record = labelled(candidate(scene, f"Has {WORD}"))
    scene.client().post("/review/selection/", {"ids": record.id, "decision": "approve"})
    record.refresh_from_db()
    assert (record.state, record.text) == ("accepted", f"Has {WORD}")


def test_a_limited_member_reads_and_counts_their_purposes_and_general(scene):
    own, general = scene.write(text="Own words", purpose="support"), scene.write(text="General words")
    other = scene.write(text="Other words", purpose="marketing")
    candidate(scene, "Waits", purpose="marketing")
    client = limited(scene, "reviewer", "support")

    listed = text_of(client, "/records/", q="words")
    assert [each.text in listed for each in (own, general, other)] == [True, True, False]
    assert client.get(scene.url("records:detail", other.id)).status_code == 404
    assert client.get(scene.url("customers:detail", own.customer_id)).context["counts"]["stored"] == 2
    overview = client.get("/").context
    assert (overview["candidates"], overview["writes"].total) == (0, 2)
    assert scene.client().get("/").context["candidates"] == 1


def test_a_limited_reviewer_is_shown_all_that_a_deletion_takes(scene):
    general = scene.write(text="General words")
    scene.write(category="summary", text=WORD, purpose="marketing", derived_from=(general.id,))
    client, url = limited(scene, "reviewer", "general"), scene.url("records:forget", general.id)
    page = client.get(url)
    assert (len(page.context["reach"].everything), WORD in page.content.decode()) == (2, False)
    client.post(url, {"previewed": page.context["previewed"]})
    assert not Record.objects.exists()


def test_an_administrator_limits_a_member_or_an_invitation(scene):
    admin, member = scene.actor(), scene.member("viewer")
    scene.client().post(scene.url("settings:member", member.user_id), {"role": "viewer", "purposes": "b, a"})
    assert Membership.objects.get(id=member.id).purposes == ["a", "b"]
    with pytest.raises(Invalid, match="only a viewer or a reviewer"):
        change_role(member.user_id, "privacy_officer", ["a"], actor=admin)

    invitation, _ = invitations.invite("new@shop.example", "reviewer", ["a"], actor=admin)
    invitation, _ = invitations.renew_invitation(invitation.id, actor=admin)
    user = invitations.accept_as_new_user(invitation, "New", "a long password")
    assert user.memberships.get().purposes == ["a"]
    assert add_member(scene.workspace, user.email, "reviewer").purposes == ["a"]
