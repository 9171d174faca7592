"""A search that began before the lock was taken finds what a search under the lock would."""

from dataclasses import replace

import pytest

from records.audit.since import NAME_WHAT_THEY_CHANGE, Bookmark
from records.change import change, is_in_a_change
from records.credentials import issue_token, revoke_token
from records.customers.cases import close_case, reopen_case
from records.errors import Conflict
from records.extraction.job import extract, hand_in
from records.models import Record
from records.recall.access_log import log_get
from records.review import decisions
from records.writing.correct import Correction, correct
from records.writing.write import write_records
from retention.erasure import others, sieve
from retention.erasure import survey as surveys
from retention.erasure.approval import approve_erasure
from retention.erasure.preview import preview_erasure, target_to_approve
from retention.erasure.survey import Survey, search_everything
from retention.forget import forget, undo_forgetting, withdraw_source
from tests.cast import draft, fresh
from tests.erasing import EMAIL, PHONE, approve, describe, run, verified
from tests.records.extraction.test_extraction import configured, meanwhile  # noqa: F401
from tests.records.recall.conftest import endpoint  # noqa: F401

pytestmark = pytest.mark.each_database


def history(cast):
    """Yields after each step. Most steps name the person somewhere new."""
    operator, agent = cast.operator, cast.agent

    def candidate():
        return cast.write("C-2", category="fact", authority="model").id

    yield cast.write("C-2", text=f"Ask {EMAIL}")
    yield write_records([draft("C-3", text=f"Ring {PHONE}"), draft(EMAIL)], actor=agent)
    yield cast.write(EMAIL.upper())
    plain = cast.write("C-2", text="Likes tea")
    yield
    yield cast.write("C-2", text="Likes tea", source_system="mail", source_excerpt=f"From {EMAIL}")
    yield withdraw_source(plain.source_system, plain.source_ref, actor=operator)
    yield correct(cast.write("C-2").id, Correction(text=f"Knows {EMAIL}"), actor=operator)
    yield correct(cast.write("C-2", authority="staff").id, Correction(text=f"Met {EMAIL}"), actor=agent)
    waiting = [candidate() for _ in range(4)]
    yield
    yield decisions.approve(waiting[0], text=f"Works with {EMAIL}", actor=cast.reviewer)
    yield decisions.reject(waiting[1], f"It is about {EMAIL}", actor=cast.reviewer)
    yield decisions.approve_many(waiting[2:3], actor=cast.reviewer)
    yield decisions.reject_many(waiting[3:], f"Also about {EMAIL}", actor=cast.reviewer)
    yield (doomed := cast.write("C-2", text=f"Wrote to {EMAIL}"))
    yield forget(doomed.id, actor=agent)
    yield undo_forgetting(doomed.id, actor=operator)
    yield forget(doomed.id, actor=operator)
    yield describe(cast, "C-3", name="", emails=[], aliases=["C-2"])
    yield describe(cast, "C-3", name="", emails=[], phones=[])
    yield close_case("C-2", f"For {EMAIL}", actor=operator)
    yield reopen_case("C-2", f"For {EMAIL}", actor=operator)
    yield (token := issue_token("+442079460958", case=EMAIL, actor=agent)[0])
    yield revoke_token(token.id, actor=agent)
    yield (read := cast.write("C-2", purpose=EMAIL))
    yield log_get(read, actor=agent)
    said = [{"role": "user", "content": f"I am a friend of {EMAIL}"}]
    yield (transcript := hand_in("C-5", said, source_system="chat", source_ref="5", actor=agent))
    yield extract(transcript.id)


def summary(findings):
    return [(each.id, each.matches, each.is_held) for each in findings.mentions], findings.others


def test_after_each_kind_of_change_it_finds_what_a_whole_search_does(cast, meanwhile):  # noqa: F811
    meanwhile(lambda: None)
    describe(cast)
    _ = cast.agent, cast.reviewer  # now, since all is searched again after a key is made
    target = target_to_approve(cast.workspace, verified(cast))
    bookmark, survey, followed, places = Bookmark.at_end(cast.workspace), Survey(target), set(), set()
    for _ in history(cast):
        actions = set(
            cast.workspace.audit_events.filter(sequence__gt=bookmark.sequence).values_list("action", flat=True)
        )
        with change(cast.system) as tx:
            whole = search_everything(target)
            assert summary(survey.findings(tx, target)) == summary(whole), actions
            followed |= actions if bookmark.changed_since(tx) is not None else set()
        places |= {each.place.name for each in whole.mentions}
        bookmark, survey = Bookmark.at_end(cast.workspace), Survey(target)
    assert followed == NAME_WHAT_THEY_CHANGE
    assert places == {"record", "transcript", "token", "access", "closed_case"}
    linked = {"C-3", "C-2"}  # by a number that was replaced, and as that customer's alias
    assert {each.customer for each in whole.others} == {EMAIL, EMAIL.upper(), "+442079460958", *linked}


def test_a_log_that_does_not_go_on_from_the_bookmark_says_nothing(cast):
    cast.write()
    bookmark, record = Bookmark.at_end(cast.workspace), cast.write()
    with change(cast.system) as tx:
        assert record.id in bookmark.changed_since(tx)
        assert replace(bookmark, digest="0" * 64).changed_since(tx) is None
        assert replace(bookmark, sequence=bookmark.sequence + 5).changed_since(tx) is None


def just_before_the_lock(monkeypatch, write):
    made, begin = [], Survey.__init__

    def survey_then_write(self, target, **options):
        begin(self, target, **options)
        made.extend([] if made else [write()])

    monkeypatch.setattr(Survey, "__init__", survey_then_write)
    return made


def test_an_approval_sees_a_mention_written_just_before_its_lock(cast, monkeypatch):
    describe(cast)
    request = verified(cast)
    digest = preview_erasure(request.id, actor=cast.operator).digest
    cast.write("C-2")
    just_before_the_lock(monkeypatch, lambda: cast.write("C-2", text=f"Ask {EMAIL}"))
    with pytest.raises(Conflict, match="has changed since that preview"):
        approve_erasure(request.id, digest, actor=cast.operator)


def test_the_final_check_sees_a_mention_written_just_before_its_lock(cast, monkeypatch):
    describe(cast)
    cast.write("C-2")
    request = approve(cast, verified(cast))
    made = just_before_the_lock(monkeypatch, lambda: cast.write("C-2", text=f"Ask {EMAIL}"))
    assert run(request).status == "completed"
    assert fresh(made[0]).text == "Ask [redacted]"


def test_under_the_lock_no_record_or_customer_is_searched_that_has_not_changed(cast, client, monkeypatch):
    describe(cast)
    cast.write("C-3")
    mention, searched, read = cast.write("C-2", text=f"Ask {EMAIL}"), set(), set()
    rows_with, details = sieve.rows_with, others._details

    def noting_records(rows, *arguments, **options):
        searched.update(rows.values_list("pk", flat=True) if rows.model is Record and is_in_a_change() else ())
        return rows_with(rows, *arguments, **options)

    def noting_customers(ids, *contacts):
        read.update(ids if is_in_a_change() else ())
        return details(ids, *contacts)

    monkeypatch.setattr(sieve, "rows_with", noting_records)
    monkeypatch.setattr(others, "_details", noting_customers)
    request = verified(cast)
    body = {"digest": preview_erasure(request.id, actor=cast.operator).digest}
    # With this header, the route takes the lock before the action does.
    headers = {"Authorization": f"Bearer {cast.secrets[cast.operator.id]}", "Idempotency-Key": "once"}
    for _ in range(2):
        reply = client.post(f"/api/v1/erasures/{request.id}/approve", body, "application/json", headers=headers)
        assert reply.status_code == 202
    assert run(request).status == "completed"
    assert (searched, read) == ({mention.id}, {"C-1"})


@pytest.mark.parametrize(("between", "passes"), [(None, 0), ("write", 0), ("withdraw", 1)])
def test_an_approval_makes_its_own_pass_only_if_the_previews_may_have_missed_something(
    cast, monkeypatch, between, passes
):
    describe(cast)
    plain, mention, request = cast.write("C-2"), cast.write("C-2", text=f"Ask {EMAIL}"), verified(cast)
    digest = preview_erasure(request.id, actor=cast.operator).digest
    if between == "write":
        cast.write("C-3")
    elif between:
        withdraw_source(plain.source_system, plain.source_ref, actor=cast.operator)
    made, rows_naming = [], surveys.rows_naming
    monkeypatch.setattr(surveys, "rows_naming", lambda *given: made.append(is_in_a_change()) or rows_naming(*given))
    assert approve_erasure(request.id, digest, actor=cast.operator).to_redact == [str(mention.id)]
    assert made == [False] * passes
