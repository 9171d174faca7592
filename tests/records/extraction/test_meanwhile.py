"""What is decided while a job waits holds for what the job then does."""

from functools import partial

import pytest
from django.utils import timezone

from records.errors import Problem
from records.extraction import job
from records.extraction.job import extract
from records.models import Record, Transcript
from records.purposes import declare_purpose
from records.review.quarantine import Criteria, open_quarantine, reject
from retention.backups import replay_ledger
from retention.consent import record_answer
from retention.forget import withdraw_source
from retention.holds import place_hold, release_hold
from retention.merging.merge import merge_customers
from retention.merging.unmerge import unmerge_customer
from retention.restrictions import place_restriction
from tests.cast import days
from tests.erasing import erase, run
from tests.records.extraction.test_extraction import SAID, configured, hand_in, meanwhile  # noqa: F401
from tests.retention.backups.conftest import after_the_backup, backend, ledger  # noqa: F401

CHAT = {"source_system": "chat", "source_ref": "chat-9"}


@pytest.fixture
def extracted(api, meanwhile):  # noqa: F811
    def extract_after(event):
        waiting = hand_in(api.agent)
        meanwhile(event)
        extract(waiting["id"])
        return api.agent.get(f"/extractions/{waiting['id']}")

    return extract_after


@pytest.mark.usefixtures("uncompacted")
def test_a_hold_keeps_the_words_that_a_receipt_lists_as_held(cast, extracted):
    made = []
    extracted(lambda: made.extend([place_hold("Dispute", customer="C-1", actor=cast.operator), erase(cast)]))
    hold, request = made
    assert request.receipt["held"]["transcripts"] == 1
    assert [each["content"] for each in Transcript.objects.get().messages] == [SAID]
    release_hold(hold.id, actor=cast.operator)
    assert (run(request).status, Transcript.objects.count()) == ("completed", 0)


@pytest.mark.parametrize(("ref", "stored"), [("chat-9", 0), ("chat-10", 1)])
def test_nothing_is_stored_from_a_source_that_was_withdrawn(cast, extracted, ref, stored):
    done = extracted(lambda: withdraw_source("chat", ref, actor=cast.operator))
    assert (Record.objects.count(), done["counts"]["refused"]) == (stored, 1 - stored)
    assert Transcript.objects.get().messages == []


def test_a_restored_job_does_not_write_from_a_source_that_was_withdrawn_since(api, after_the_backup, monkeypatch):  # noqa: F811
    monkeypatch.setattr(job, "enqueue", lambda *_: None)
    waiting = hand_in(api.agent)
    with after_the_backup():
        withdraw_source("chat", "chat-9", actor=api.cast.operator)
    replay_ledger()
    extract(waiting["id"])
    assert (Transcript.objects.get().status, Record.objects.count()) == ("completed", 0)


def test_a_source_may_be_handed_in_again_after_its_withdrawal(cast, extracted):
    withdraw_source("chat", "chat-9", actor=cast.operator)
    assert extracted(lambda: None)["counts"]["accepted"] == 1


def test_an_extraction_follows_a_merge_and_what_it_wrote_goes_back_with_an_undo(cast, extracted):
    own = cast.write("account")
    assert extracted(lambda: merge_customers("C-1", "account", actor=cast.agent))["counts"]["accepted"] == 1
    (written,) = cast.recallable("account") - {own}
    unmerge_customer("C-1", actor=cast.operator)
    assert (cast.recallable("C-1"), cast.recallable("account")) == ({written}, {own})


QUARANTINES = {
    "open": lambda actor: open_quarantine(Criteria(**CHAT), actor=actor),
    "of a span that has ended": lambda actor: open_quarantine(
        Criteria(written_from=days(-1), written_until=timezone.now()), actor=actor
    ),
    "rejected": lambda actor: reject(open_quarantine(Criteria(**CHAT), actor=actor).id, "Poisoned", actor=actor),
}


@pytest.mark.parametrize("quarantine", QUARANTINES)
def test_memories_from_a_quarantined_conversation_go_to_review(cast, extracted, quarantine):
    done = extracted(lambda: QUARANTINES[quarantine](cast.operator))
    assert (cast.recallable(), done["counts"]["review"]) == (set(), 1)


@pytest.mark.parametrize("error", ["no_consent", "customer_restricted"])
def test_a_no_or_a_restriction_ends_it_and_refuses_the_next(api, cast, extracted, error):
    def object_and_relent():
        for given in (False, True):
            record_answer("C-1", "general", given, "form", actor=cast.agent)

    declare_purpose("general", "legitimate_interest", "Support", actor=cast.operator)
    restrict = partial(place_restriction, "C-1", "Contested", actor=cast.operator)
    done = extracted(object_and_relent if error == "no_consent" else restrict)
    assert (done["error"]["code"], Record.objects.count(), Transcript.objects.get().messages) == (error, 0, [])
    record_answer("C-1", "general", False, "form", actor=cast.agent)
    with pytest.raises(Problem) as refusal:
        job.hand_in("C-1", [{"role": "user", "content": SAID}], **CHAT, actor=cast.agent)
    assert refusal.value.code == error
