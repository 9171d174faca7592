import pytest
from django.urls import reverse

from records.errors import Forbidden, Invalid, Refused
from records.models import Record
from records.review.decisions import approve
from records.sensitive import earlier
from records.sensitive.choices import set_sensitive_actions
from records.sensitive.relabel import set_labels
from records.vocabulary import Sensitive
from records.writing import labels
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from retention.expiry.deletion_date import deletion_date_of
from retention.forget import withdraw_source
from tests.api.caller import ids
from tests.cast import days, exists, fresh
from tests.client.in_process import client_of
from tests.dashboard.filling import form_on
from tests.retention.expiry.shortcuts import add_policy, summary_of, swept

pytestmark = pytest.mark.each_database
IBAN = "Refund to GB82 WEST 1234 5698 7654 32"


def test_labels_come_from_the_writer_the_field_and_every_part_that_is_prose(cast):
    declare_field("diet", {"type": "string"}, "low", sensitive=["religion"], actor=cast.operator)
    record = cast.write(key="diet", value="B2", sensitive=("union",), source_excerpt="I have asthma")
    assert fresh(record).sensitive == ["health", "religion", "union"]
    assert cast.write(metadata={"said": ["I vote Labour"]}).sensitive == ["politics"]
    assert cast.write(value={"passport": "X4471203"}).sensitive == ["national_id"]
    assert cast.write(source_system="diabetes-app").sensitive == []


@pytest.mark.parametrize("authority", ["system", "staff", "customer", "tool", "model"])
def test_by_default_only_an_id_or_an_account_waits_and_only_from_below_staff(cast, authority):
    held = [kind for kind in Sensitive.values if cast.write(authority=authority, sensitive=(kind,)).reasons]
    assert held == ([] if authority in ("system", "staff") else ["national_id", "bank_account"])


def test_a_workspace_allows_reviews_or_refuses_each_kind(api):
    assert api.agent.write(text=IBAN)["reasons"][0]["code"] == "sensitive"
    for kind, action in {"bank_account": "allow", "health": "review", "union": "refuse"}.items():
        assert api.operator.put(f"/sensitive/{kind}", {"action": action}) == {"kind": kind, "action": action}
    allowed, held = api.agent.write("C-2", text=IBAN), api.agent.write("C-2", text="Has asthma")
    assert (allowed["status"], allowed["sensitive"]) == ("active", ["bank_account"])
    assert (held["status"], held["sensitive"]) == ("candidate", ["health"])
    assert [each["sensitive"] for each in api.agent.recall("C-2")] == [["bank_account"]]

    for writer, authority in [(api.agent, "model"), (api.operator, "staff"), (api.source, "system")]:
        refusal = writer.write("C-3", 422, authority=authority, text="Is a shop steward")
        assert refusal["code"] == "sensitive"
        assert "union" in refusal["detail"]
    assert api.operator.get("/records?customer=C-3")["results"] == []
    assert api.operator.post(f"/records/{allowed['id']}/correct", {"text": "Is a shop steward"}, 422)


def test_bad_kinds_and_actions_and_the_wrong_keys_are_turned_away(api):
    assert api.agent.write(status=400, sensitive=["helth"])
    assert api.operator.put("/sensitive/helth", {"action": "allow"}, 404)
    assert api.operator.put("/sensitive/health", {"action": "hide"}, 400)
    assert api.agent.put("/sensitive/bank_account", {"action": "allow"}, 403)
    assert api.agent.put(f"/records/{api.agent.write(text='Has asthma')['id']}/sensitive", {"sensitive": []}, 403)


def test_a_candidate_of_a_kind_that_is_now_refused_is_approved_only_without_the_label(cast):
    waiting = cast.write(text="Has asthma", category="fact")
    set_sensitive_actions({"health": "refuse"}, actor=cast.operator)
    with pytest.raises(Refused, match="health"):
        approve(waiting.id, actor=cast.reviewer)
    set_labels(waiting.id, [], actor=cast.reviewer)
    assert approve(waiting.id, actor=cast.reviewer).status == "active"


def test_a_correction_keeps_labels_except_that_of_a_number_which_is_gone(cast):
    old = cast.write(authority="staff", text=IBAN, sensitive=("health",))
    assert correct(old.id, Correction(text="Refund as before"), actor=cast.operator).record.sensitive == ["health"]
    waiting = cast.write(text=IBAN, customer="C-2", sensitive=("union",))
    assert approve(waiting.id, text="Wants a refund", actor=cast.reviewer).sensitive == ["union"]


def test_a_fix_in_bulk_keeps_labels(cast, api, run_jobs):
    old = cast.write(text="Goes to the unit on Mondays", sensitive=("health",))
    fix = {"records": [old.id], "action": "correct", "find": "Mondays", "replace": "Fridays"}
    api.operator.post("/records/bulk", fix | {"digest": api.operator.post("/records/bulk/preview", fix)["digest"]}, 202)
    run_jobs()
    assert [(each.text, each.sensitive) for each in cast.recallable()] == [("Goes to the unit on Fridays", ["health"])]


def test_a_wrong_guess_that_a_reviewer_removed_stays_removed(cast):
    record = cast.write(text="Ordered a migraine of a puzzle")
    set_labels(record.id, [], actor=cast.reviewer)
    assert cast.submit(text=record.text).outcome == "duplicate"
    earlier.label_batch()
    assert correct(record.id, Correction(valid_until=days(9)), actor=cast.operator).record.sensitive == []


def test_a_label_reaches_other_versions_and_what_was_made_from_them(cast):
    first = cast.write(text="Goes to the unit on Mondays")
    second = correct(first.id, Correction(text="Goes to the unit on Fridays"), actor=cast.operator).record
    earlier_summary, other = summary_of(cast, second), cast.write()
    with pytest.raises(Forbidden):
        set_labels(second.id, ["health"], actor=cast.agent)
    set_labels(second.id, ["health"], actor=cast.reviewer)
    later_summary = summary_of(cast, second, other)
    assert [fresh(each).sensitive for each in (first, second, earlier_summary, later_summary)] == [["health"]] * 4
    assert fresh(other).sensitive == []
    assert cast.workspace.audit_events.get(action="record.labelled").details == {"added": 1, "removed": 0}


def test_a_repeat_labels_the_stored_record_unless_that_outranks_it_and_learns_nothing_of_it(cast, api):
    own, staffs = cast.write(sensitive=("union",)), cast.write(authority="staff")
    for record in (own, staffs):
        assert api.agent.write(status=200, text=record.text, sensitive=["health"])["sensitive"] == ["health"]
    assert (fresh(own).sensitive, fresh(staffs).sensitive) == (["health", "union"], [])


def test_a_record_that_takes_over_another_sources_excerpt_is_labelled_for_it(cast):
    record = cast.write(text="Wants a ramp", source_system="mail", source_ref="m-1")
    cast.write(text="Wants a ramp", source_excerpt="I use a wheelchair")
    withdraw_source("mail", "m-1", actor=cast.operator)
    assert (fresh(record).source_excerpt, fresh(record).sensitive) == ("I use a wheelchair", ["health"])


def test_a_field_labels_its_stored_records_and_a_reviewer_cannot_undo_that(cast, api):
    record, other = cast.write(key="unit", value="B2"), cast.write(key="floor", value="B2")
    body = {"schema": {"type": "string"}, "consequence": "low", "sensitive": ["health"]}
    assert api.operator.put("/fields/unit", body)["sensitive"] == ["health"]
    assert (fresh(record).sensitive, fresh(other).sensitive) == (["health"], [])
    with pytest.raises(Invalid, match="field"):
        set_labels(record.id, [], actor=cast.reviewer)


def test_filters_and_retention_policies_match_on_a_label(cast, api):
    both, union, plain = cast.write(sensitive=("health", "union")), cast.write(sensitive=("union",)), cast.write()
    for wanted, found in {"health": [both], "union": [both, union], "any": [both, union], "none": [plain]}.items():
        assert ids(api.operator.get(f"/records?sensitive={wanted}")["results"]) == {str(each.id) for each in found}
    add_policy(cast, max_age_days=30)
    terms = {"name": "Health", "sensitive": "health", "max_age_days": 0}
    assert api.operator.post("/policies/preview", terms)["delete_now"] == 1
    assert api.operator.post("/policies", terms, 201)["sensitive"] == "health"
    assert [deletion_date_of(each).goes_at < days(1) for each in (both, union)] == [True, False]
    swept(cast)
    assert [exists(each) for each in (both, union, plain)] == [False, True, True]


def test_the_job_labels_earlier_records_and_holds_none_back(cast, outsider, monkeypatch):
    monkeypatch.setattr(earlier, "BATCH_SIZE", 2)
    set_sensitive_actions({"bank_account": "allow"}, actor=cast.operator)
    stored = [cast.write(text="Has asthma"), cast.write(text=IBAN), cast.write(), outsider.write(text="Is a Sikh")]
    stored.append(summary_of(cast, stored[0]))
    set_sensitive_actions({"bank_account": "refuse"}, actor=cast.operator)
    Record.objects.update(sensitive=[], labelled=False)
    assert earlier.still_to_label(cast.workspace) == 4
    earlier.label_earlier_records()
    assert [fresh(each).sensitive for each in stored] == [["health"], ["bank_account"], [], ["religion"], ["health"]]
    assert (len(cast.recallable()), earlier.label_batch()) == (4, 0)


def test_the_job_leaves_what_a_reviewer_decided_while_it_read(cast, monkeypatch):
    record = cast.write(text="Ordered a migraine of a puzzle")
    Record.objects.update(sensitive=[], labelled=False)
    guessed = labels.guessed
    monkeypatch.setattr(labels, "guessed", lambda each: set_labels(each.id, [], actor=cast.reviewer) and guessed(each))
    assert earlier.label_batch() == 1
    assert fresh(record).sensitive == []


def test_the_client_labels_and_chooses(api):
    agent, operator = client_of(api.agent).for_customer("C-1"), client_of(api.operator)
    parts = {"category": "observation", "authority": "model", "source": ("chat", "m-1")}
    written = agent.write("Goes to the unit", sensitive=["health"], **parts)
    assert written.sensitive == agent.recall().records[0].sensitive == ["health"]
    assert operator.set_labels(written.id, ["union"]).sensitive == ["union"]
    assert operator.declare_field("unit", {"type": "string"}, sensitive=["health"]).sensitive == ["health"]
    operator.set_sensitive_action("health", "refuse")
    assert operator.sensitive_actions() == labels.DEFAULT_ACTIONS | {"health": "refuse"}


def test_the_pages_choose_and_label(scene):
    browser, record = scene.client(), scene.write(text="Has asthma")
    page = browser.get(reverse("settings:sensitive"), follow=True)
    assert '?sensitive=health">1 record<' in page.text
    form_on(page).typed({"politics": "refuse"}).send(browser)
    with pytest.raises(Refused, match="politics"):
        scene.write(text="Votes Labour")
    form = form_on(browser.get(reverse("records:labels", args=[record.id]), follow=True))
    assert form.shown == {"sensitive": ["health"]}
    form.typed({"sensitive": ["union"]}).send(browser)
    assert fresh(record).sensitive == ["union"]
