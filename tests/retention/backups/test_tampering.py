"""What someone who has only the database can do to the audit log, and how it shows."""

import pytest
from django.core.management import CommandError
from django.urls import reverse

from records.credentials import revoke_key
from records.ledger import files
from records.models import AppliedEntry, AuditEvent, Workspace
from retention.backups import replay_ledger
from retention.expiry.sweep import sweep, unpause_sweeps
from retention.forget import forget
from retention.models import Restore
from tests.cast import Cast
from tests.dashboard.reading import told
from tests.retention.backups.conftest import command

pytestmark = pytest.mark.usefixtures("ledger")


def cut_after(kept):
    AuditEvent.objects.filter(sequence__gt=kept.sequence).delete()
    Workspace.objects.update(audit_sequence=kept.sequence, audit_digest=kept.digest)


def assert_fails(api, client):
    assert api.operator.get("/audit/verify")["ok"] is False
    with pytest.raises(CommandError, match="does not verify"):
        command("verify_audit")
    assert "The chain is broken" in told(client.post(reverse("audit:verify")))


@pytest.mark.parametrize("later_events", [0, 5])
@pytest.mark.parametrize("noted_by", ["a sweep", "a decision"])
def test_a_tail_that_was_cut_off_fails_verification(scene, api, run_jobs, later_events, noted_by):
    client, reader = scene.client(), scene.reader
    assert api.operator
    scene.write()
    kept = AuditEvent.objects.latest("sequence")
    scene.write(), scene.write()
    sweep(scene.workspace) if noted_by == "a sweep" else revoke_key(reader.id, actor=scene.system)
    run_jobs()
    assert "events verified" in command("verify_audit")

    cut_after(kept)
    for _ in range(later_events):
        scene.write()
    sweep(scene.workspace), run_jobs()
    assert_fails(api, client)


def test_a_cut_that_looks_like_a_restore_shows_for_good_and_only_an_administrator_explains_it(scene, api, run_jobs):
    administrator, officer = scene.client(), scene.client("privacy_officer")
    assert api.operator
    scene.write()
    kept = AuditEvent.objects.latest("sequence")
    scene.write(), scene.write(), scene.write(), sweep(scene.workspace), run_jobs()
    lost = f"Events {kept.sequence + 1} to {kept.sequence + 3} were lost"

    cut_after(kept)
    AppliedEntry.objects.filter(kind="audit_head").delete()
    replay_ledger(), run_jobs()
    assert_fails(api, officer)

    unpause_sweeps(actor=scene.actor()), Restore.objects.all().delete()
    sweep(scene.workspace), replay_ledger(), run_jobs()
    assert_fails(api, officer)
    assert api.operator.get("/audit/verify?last=1")["ok"] is False
    assert lost in officer.get(reverse("audit:index")).text

    (gap,) = administrator.get(reverse("audit:index")).context["check"].gaps
    confirm = reverse("audit:confirm_restore")
    assert officer.post(confirm, {"gap": gap.id}).status_code == 403
    for _ in range(2):
        administrator.post(confirm, {"gap": gap.id}), run_jobs()

    assert AuditEvent.objects.filter(action="backup.confirmed").count() == 1
    check = api.operator.get("/audit/verify")
    assert (check["ok"], [each["confirmed_by"] for each in check["gaps"]]) == (True, [str(scene.actor().id)])
    assert lost in command("verify_audit")
    assert f"{lost} in a restore" in officer.get(reverse("audit:index")).text


def test_a_confirmation_explains_no_later_loss(cast, after_the_backup, run_jobs):
    for _ in range(2):
        with after_the_backup():
            forget(cast.write().id, actor=cast.operator)
        replay_ledger(), run_jobs()
        with pytest.raises(CommandError, match="No administrator has confirmed"):
            command("verify_audit")
        assert command("confirm_restore", "--workspace", "northwind").count("Confirmed") == 1
        run_jobs()
    assert command("verify_audit").count("An administrator confirmed") == 2


@pytest.mark.parametrize("place", [-1, 0, "next", 1000])
def test_a_row_outside_the_chain_fails_verification_and_is_not_listed(scene, api, place):
    client, operator = scene.client(), api.operator
    head = AuditEvent.objects.latest("sequence")
    sequence = head.sequence + 1 if place == "next" else place
    row = AuditEvent(workspace=scene.workspace, sequence=sequence, at=head.at, action="forged", actor_kind="system")
    row.digest = row.digest_after(head.digest) if sequence > 0 else ""
    row.save()
    assert_fails(api, client)
    assert operator.get("/audit/verify?last=1")["broken_at"] == sequence
    assert operator.get("/audit?action=forged")["results"] == []
    assert f"Event {sequence} was changed" in client.get(reverse("audit:index")).text


def test_a_gap_covers_every_event_that_may_have_been_rewritten(cast, api, run_jobs):
    assert api.operator
    cast.write(), sweep(cast.workspace), run_jobs()
    kept, applied = AuditEvent.objects.latest("sequence"), list(AppliedEntry.objects.values_list("id", flat=True))
    cast.write(), cast.write(), cast.write(), sweep(cast.workspace), run_jobs()
    cut_after(kept), AppliedEntry.objects.exclude(id__in=applied).delete()
    cast.write(), cast.write(), cast.write()
    replay_ledger(), run_jobs()
    (gap,) = api.operator.get("/audit/verify")["gaps"]
    assert (gap["first"], gap["last"]) == (kept.sequence + 1, kept.sequence + 3)


def test_without_the_ledger_no_chain_passes(api, ledger):
    assert api.operator.get("/audit/verify")["ok"]
    ledger.delete(files.LABEL)
    api.operator.get("/audit/verify", status=503)


def test_a_workspace_that_was_taken_out_whole_is_reported_for_good(cast, after_the_backup):
    with after_the_backup():
        gone = Cast(Workspace.objects.create(slug="gone", name="Gone"))
        forget(gone.write().id, actor=gone.operator)
    lost = f"workspace {gone.workspace.id}"
    with pytest.raises(CommandError, match=lost):
        command("verify_audit")
    command("confirm_restore", "--workspace", "northwind")
    with pytest.raises(CommandError, match=lost):
        command("verify_audit")
    command("confirm_restore", "--workspace", str(gone.workspace.id))
    assert lost in command("verify_audit")
