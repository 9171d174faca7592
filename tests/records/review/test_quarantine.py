from datetime import timedelta

import pytest
import time_machine

from records.audit.chain import verify_chain
from records.errors import Conflict, Forbidden, Invalid, NotFound, Refused
from records.models import Quarantine, Record
from records.recall import access_log
from records.review import quarantine as actions
from records.review import queue
from records.review.decisions import approve
from records.review.quarantine import (
    Criteria,
    finish_quarantines,
    open_quarantine,
    preview,
    reject,
    release,
    who_recalled_from,
)
from records.writing.correct import Correction, correct
from retention.forget import forget, undo_forgetting
from tests.cast import days, fresh
from tests.dashboard.memories import candidate, recalled, write_many

FEED = Criteria(source_system="feed")


def test_a_source_leaves_recall_at_every_date_and_comes_back_as_it_was(cast):
    cast.write(text="old", key="door", source_system="feed", valid_from=days(-10))
    cast.write(text="new", key="door", source_system="feed", valid_from=days(-2))
    cast.write(text="sound")
    assert (recalled(cast), recalled(cast, as_of=days(-5))) == (["sound", "new"], ["old"])
    before = list(Record.objects.order_by("id").values())

    opened = open_quarantine(FEED, actor=cast.operator)
    assert opened.record_count == 2
    assert (recalled(cast), recalled(cast, as_of=days(-5))) == (["sound"], [])

    settled = release(opened.id, actor=cast.operator)
    assert (settled.count, settled.quarantine.closed_at is not None) == (2, True)
    assert list(Record.objects.order_by("id").values()) == before
    assert verify_chain(cast.workspace).ok


def test_a_record_has_to_meet_every_criterion(cast, outsider):
    other_key = cast.key("agent")
    with time_machine.travel(days(-3)):
        cast.write(source_system="feed")
    covered = cast.write(source_system="feed")
    cast.write(source_system="feed", actor=other_key)
    cast.write(source_system="chat")
    outsider.write(source_system="feed")

    criteria = Criteria(source_system="feed", key_id=cast.agent.id, written_from=days(-1))
    assert list(preview(criteria, actor=cast.operator).records) == [covered]
    open_quarantine(criteria, actor=cast.operator)
    assert list(Record.objects.filter(quarantine__isnull=False)) == [covered]


def test_a_span_includes_its_start_and_not_its_end(cast):
    at = cast.write().created_at
    tick = timedelta(microseconds=1)
    assert preview(Criteria(written_from=at, written_until=at + tick), actor=cast.operator).counts["records"] == 1
    assert preview(Criteria(written_from=at - tick, written_until=at), actor=cast.operator).counts["records"] == 0


def test_the_preview_counts_what_opening_then_does(cast):
    poisoned = cast.write(source_system="feed")
    summary = cast.write(category="summary", derived_from=(poisoned.id,))
    rollup = cast.write(category="summary", derived_from=(summary.id,))
    waiting = candidate(cast, customer="C-2", source_system="feed")

    counts = preview(FEED, actor=cast.operator).counts
    assert counts == {
        "records": 2,
        "active": 1,
        "candidates": 1,
        "already_quarantined": 0,
        "customers": 2,
        "derived": 2,
    }
    assert not Quarantine.objects.exists()

    open_quarantine(FEED, actor=cast.operator)
    assert set(queue.waiting(cast.workspace)) == {summary, rollup}
    with pytest.raises(Conflict, match="quarantine"):
        approve(waiting.id, actor=cast.operator)


def test_it_names_the_keys_that_recalled_its_records(cast):
    cast.write(source_system="feed")
    cast.write("C-2", source_system="feed")
    cast.write("C-3")
    for customer in ("C-1", "C-1", "C-2"):
        recalled(cast, customer)
    recalled(cast, "C-3", actor=cast.reader)

    opened = open_quarantine(FEED, actor=cast.operator)
    reject(opened.id, "Poisoned", actor=cast.operator)
    (reader,) = who_recalled_from(opened).readers
    assert (reader.actor_id, reader.times, len(reader.record_ids), len(reader.customer_ids)) == (cast.agent.id, 3, 2, 2)


def test_a_log_too_long_to_read_says_so(cast, monkeypatch):
    cast.write(source_system="feed")
    for _ in range(3):
        recalled(cast)
    monkeypatch.setattr(access_log, "ENTRIES_READ", 2)
    readership = preview(FEED, actor=cast.operator).readership
    assert (readership.readers[0].times, readership.read_back_to is not None) == (2, True)


def test_rejecting_brings_back_what_a_chain_of_poisoned_records_replaced(cast):
    cast.write(text="sound", key="door", valid_from=days(-9))
    cast.write(text="bad", key="door", source_system="feed", source_ref="1", valid_from=days(-6))
    worse = cast.write(text="worse", key="door", source_system="feed", valid_from=days(-3))
    correct(worse.id, Correction(text="worst", authority="tool"), actor=cast.agent)
    assert recalled(cast) == ["worst"]

    opened = open_quarantine(FEED, actor=cast.operator)
    settled = reject(opened.id, "Poisoned", actor=cast.operator)
    assert (settled.count, settled.quarantine.rejected_count, bool(settled.quarantine.closed_at)) == (3, 3, True)
    assert [recalled(cast, as_of=days(-ago)) for ago in (0, 2, 5, 8)] == [["sound"]] * 4
    with pytest.raises(Refused):
        cast.write(text="bad", key="door", source_system="feed", source_ref="1")


def test_new_writes_wait_while_it_is_open(cast):
    opened = open_quarantine(FEED, actor=cast.operator)
    assert cast.write(source_system="feed").reasons == ["quarantined"]
    release(opened.id, actor=cast.operator)
    assert cast.write(source_system="feed").status == "active"


def test_a_record_under_two_quarantines_returns_when_both_let_it(cast):
    cast.write(text="twice", source_system="feed")
    by_source = open_quarantine(FEED, actor=cast.operator)
    by_key = open_quarantine(Criteria(key_id=cast.agent.id), actor=cast.operator)
    release(by_source.id, actor=cast.operator)
    assert recalled(cast) == []
    release(by_key.id, actor=cast.operator)
    assert recalled(cast) == ["twice"]


def test_some_can_be_decided_while_the_rest_stay(cast):
    good, bad, _ = (cast.write(text=text, source_system="feed") for text in ("good", "bad", "undecided"))
    stranger = candidate(cast)
    opened = open_quarantine(FEED, actor=cast.operator)
    release(opened.id, [good.id], actor=cast.operator)
    settled = reject(opened.id, "No", [bad.id, stranger.id], actor=cast.operator)

    assert (settled.count, settled.quarantine.closed_at) == (1, None)
    assert (recalled(cast), fresh(stranger).status) == (["good"], "candidate")
    with pytest.raises(Conflict, match="no longer"):
        release(opened.id, [bad.id], actor=cast.operator)


def test_restoring_a_forgotten_record_does_not_slip_it_past_a_rejection(cast):
    record = cast.write(source_system="feed")
    forget(record.id, actor=cast.agent)
    opened = open_quarantine(FEED, actor=cast.operator)
    assert reject(opened.id, "Poisoned", actor=cast.operator).quarantine.closed_at is None
    undo_forgetting(record.id, actor=cast.operator)
    assert recalled(cast) == []


def test_the_job_finishes_one_that_was_cut_off_between_chunks(cast, monkeypatch):
    write_many(cast, 5, source_system="feed")
    monkeypatch.setattr(actions, "CHUNK", 2)
    mark = actions._mark

    def mark_once(tx, quarantine, ids):
        if quarantine.record_count:
            raise KeyboardInterrupt
        mark(tx, quarantine, ids)

    with monkeypatch.context() as patch:
        patch.setattr(actions, "_mark", mark_once)
        with pytest.raises(KeyboardInterrupt):
            open_quarantine(FEED, actor=cast.operator)
    assert len(recalled(cast)) == 3
    finish_quarantines()
    assert (recalled(cast), Quarantine.objects.get().record_count) == ([], 5)


def test_what_is_refused_opens_nothing(cast, outsider):
    for criteria, cause in [
        (Criteria(), "Name a source"),
        (Criteria(source_system="  "), "Name a source"),
        (Criteria(source_ref="a\x00"), "NUL"),
        (Criteria(key_id=outsider.agent.id), "not a key of this workspace"),
        (Criteria(written_from=days(0), written_until=days(-1)), "must be later"),
    ]:
        with pytest.raises(Invalid, match=cause):
            open_quarantine(criteria, actor=cast.operator)
    for actor in (cast.agent, cast.key("operator", purposes=["support"])):
        with pytest.raises(Forbidden):
            open_quarantine(FEED, actor=actor)
    assert not Quarantine.objects.exists()


def test_only_its_workspace_decides_it_and_only_once(cast, outsider):
    opened = open_quarantine(FEED, actor=cast.operator)
    with pytest.raises(NotFound):
        release(opened.id, actor=outsider.operator)
    release(opened.id, actor=cast.operator)
    with pytest.raises(Conflict, match="already closed"):
        reject(opened.id, "Late", actor=cast.operator)
