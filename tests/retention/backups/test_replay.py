"""Each kind of entry, done again in a database that is older than the ledger."""

from contextlib import suppress

import pytest
import time_machine
from django.urls import reverse

from records.audit.verify import verify_audit
from records.change import change
from records.credentials import authenticate, revoke_key
from records.errors import Forbidden
from records.models import Customer, Record
from retention.backups import replay_ledger
from retention.connectors.status import copies_of
from retention.erasure.reinstate import reinstate
from retention.expiry.sweep import sweep, unpause_sweeps
from retention.forget import forget, undo_forgetting
from retention.holds import LOST_REASON, place_hold, release_hold
from retention.models import Hold
from retention.models.erasure import ErasureRequest
from tests.cast import days, exists, fresh
from tests.erasing import EMAIL, NAME, PHONE, describe, erase, run
from tests.retention.backups.conftest import entry_names, refusal
from tests.retention.erasure.conftest import archive  # noqa: F401
from tests.retention.expiry.shortcuts import add_policy


@pytest.fixture
def cast(scene):
    return scene


@pytest.mark.parametrize(
    "backend", ["django.core.files.storage.FileSystemStorage", "django.core.files.storage.InMemoryStorage"]
)
def test_an_erasure_with_its_redactions_and_its_receipt(cast, after_the_backup, ledger, backend, tmp_path, run_jobs):
    describe(cast)
    own, mention = cast.write(), cast.write("C-2", text=f"Referred by {EMAIL}")
    with after_the_backup():
        request = erase(cast)
    assert exists(own)
    assert EMAIL in fresh(mention).text

    replay_ledger()

    assert not exists(own)
    assert list(Customer.objects.values_list("external_id", flat=True)) == ["C-2"]
    assert fresh(mention).text == "Referred by [redacted]"
    assert refusal(cast.write) == 410
    restored = ErasureRequest.objects.get()
    assert (restored.status, restored.receipt, restored.identifiers) == ("completed", request.receipt, {})
    run_jobs()
    assert verify_audit(cast.workspace).chain.ok
    written = b"".join(ledger.open(name).read() for name in entry_names(cast.workspace)).decode()
    assert str(request.id) in written
    assert not [each for each in ('"C-1"', EMAIL, NAME, PHONE, own.text) if each in written]
    assert (tmp_path / "ledger").exists() == ("FileSystem" in backend)


def test_a_forgotten_record_goes_with_its_summary_and_does_not_return_from_its_source(cast, after_the_backup):
    record, other = cast.write(text="Has a dog", source_ref="chat-1"), cast.write()
    summary = cast.write(category="summary", derived_from=(record.id, other.id))
    with after_the_backup():
        forget(record.id, actor=cast.operator)
        forget(cast.write().id, actor=cast.operator)  # which the backup never had
    assert exists(record)
    replay_ledger()
    assert (exists(record), exists(summary), exists(other)) == (False, False, True)
    assert refusal(lambda: cast.write(text="Has a dog", source_ref="chat-1")) == 422


def test_what_an_agent_hid_is_hidden_unless_an_operator_restored_it(cast, after_the_backup):
    hidden, restored = cast.write(), cast.write()
    with after_the_backup():
        deadline = forget(hidden.id, actor=cast.agent).delete_after
        forget(restored.id, actor=cast.agent)
        undo_forgetting(restored.id, actor=cast.operator)
    assert cast.recallable() == {hidden, restored}
    replay_ledger()
    assert (cast.recallable(), fresh(hidden).delete_after) == ({restored}, deadline)


def test_holds_are_placed_and_released_in_order(cast, after_the_backup):
    kept, freed = cast.write("C-1"), cast.write("C-2")
    earlier = place_hold("A dispute", customer="C-2", actor=cast.operator)
    with after_the_backup():
        later = place_hold("A lawsuit", record_id=kept.id, actor=cast.operator)
        release_hold(earlier.id, actor=cast.operator)
        forget(kept.id, actor=cast.operator), forget(freed.id, actor=cast.operator)
    replay_ledger()
    assert list(Hold.objects.filter(released_at=None).values_list("id", "reason")) == [(later.id, LOST_REASON)]
    assert (exists(kept), exists(freed), cast.recallable()) == (True, False, set())


def test_a_hold_on_what_the_backup_never_had_is_still_listed(cast, after_the_backup):
    with after_the_backup():
        place_hold("A dispute", record_id=cast.write("C-9").id, actor=cast.operator)
        place_hold("A dispute", customer="C-9", actor=cast.operator)
    replay_ledger()
    assert cast.client().get(reverse("holds:index")).text.count("Placed again from the ledger") >= 2


def test_an_erasure_that_a_hold_blocks_goes_on_when_it_is_released(cast, after_the_backup):
    held, other = cast.write(), cast.write()
    with after_the_backup():
        hold = place_hold("A dispute", record_id=held.id, actor=cast.operator)
        erase(cast)
    replay_ledger()
    request = ErasureRequest.objects.get()
    assert (request.status, exists(held), exists(other)) == ("held", True, False)
    release_hold(hold.id, actor=cast.operator)
    assert (run(request).status, exists(held)) == ("completed", False)


def test_a_reinstated_customer_starts_empty(cast, after_the_backup):
    old = cast.write()
    with after_the_backup():
        reinstate(erase(cast).id, actor=cast.operator)
    replay_ledger()
    assert not exists(old)
    assert {cast.write()} == cast.recallable()


def test_a_revoked_key_stays_revoked(cast, after_the_backup):
    with after_the_backup():
        revoke_key(cast.agent.id, actor=cast.system)
    assert authenticate(cast.secrets[cast.agent.id])
    replay_ledger()
    assert refusal(lambda: authenticate(cast.secrets[cast.agent.id])) == 401


def test_an_erasure_that_was_waiting_goes_on_to_its_outside_copies(cast, after_the_backup, archive):  # noqa: F811
    cast.write()
    archive.run("ALTER TABLE notes RENAME TO away")
    with after_the_backup():
        assert erase(cast).status == "waiting"
    archive.run("ALTER TABLE away RENAME TO notes")
    replay_ledger()
    assert not Record.objects.exists()
    assert (run(ErasureRequest.objects.get()).status, archive.owners()) == ("completed", ["C-2"])


def test_if_the_backup_lacks_the_customers_id_the_receipt_says_which_copies_were_not_reached(
    cast,
    after_the_backup,
    archive,  # noqa: F811
):
    archive.run("ALTER TABLE notes RENAME TO away")
    with after_the_backup():
        cast.write()
        erase(cast)
    replay_ledger()
    remains = {each["code"]: each for each in run(ErasureRequest.objects.get()).receipt["remains"]}
    assert remains["copies_not_reached"]["copies"] == ["archive"]


def test_a_copy_that_was_failing_in_the_backup_reads_as_in_the_receipt(cast, after_the_backup, archive):  # noqa: F811
    cast.write()
    archive.run("ALTER TABLE notes RENAME TO away")
    request = erase(cast)
    with after_the_backup(), time_machine.travel(days(1)):
        archive.run("ALTER TABLE away RENAME TO notes")
        run(request)
    assert copies_of(request.id)[0].status == "failing"
    replay_ledger()
    assert [copy.summary for copy in copies_of(request.id)] == ["2 found and deleted; a second count found none."]


def test_sweeps_wait_for_an_administrator(cast, after_the_backup, outsider):
    overdue = cast.write(stored_at=days(-20))
    add_policy(cast, "Ten days", max_age_days=10)
    with after_the_backup():
        revoke_key(cast.agent.id, actor=cast.system)
    replay_ledger()
    assert (sweep(cast.workspace).status, exists(overdue)) == ("paused", True)
    assert sweep(outsider.workspace).status == "completed"
    assert "paused" in cast.client().get(reverse("overview:index")).text
    with pytest.raises(Forbidden):
        unpause_sweeps(actor=cast.actor("privacy_officer"))
    unpause_sweeps(actor=cast.actor())
    assert (sweep(cast.workspace).status, exists(overdue)) == ("completed", False)


def test_a_start_replays_once_and_the_same_backup_can_be_restored_twice(cast, after_the_backup):
    first, second = cast.write(), cast.write()
    with after_the_backup():
        forget(first.id, actor=cast.operator)
    with after_the_backup():
        replay_ledger()
        forget(second.id, actor=cast.operator)
    replay_ledger(), replay_ledger()
    assert (exists(first), exists(second)) == (False, False)
    assert [each.replayed for each in cast.workspace.restores.all()] == [{"forget": 2, "ruled_out": 2}]


def test_a_transaction_is_one_entry_without_the_steps_that_failed_in_it(cast, after_the_backup):
    first, second, spared = cast.write(), cast.write(), cast.write()
    with after_the_backup(), change(cast.operator):
        forget(first.id, actor=cast.operator)
        with suppress(ZeroDivisionError), change(cast.operator):
            forget(spared.id, actor=cast.operator)
            raise ZeroDivisionError
        forget(second.id, actor=cast.operator)
    assert len(entry_names(cast.workspace)) == 1
    assert all(map(exists, (first, second, spared)))
    replay_ledger()
    assert [exists(each) for each in (first, second, spared)] == [False, False, True]
    assert cast.workspace.restores.get().replayed == {"forget": 2, "ruled_out": 2}
