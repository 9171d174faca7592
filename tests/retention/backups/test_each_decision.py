"""Decisions on records, cases, sources and credentials, each made after the backup and true again after the restore."""

import pytest

from memory_admin.accounts.actions import add_member, change_role
from memory_admin.accounts.models import Membership
from records.actor import Actor
from records.credentials import authenticate, issue_token, revoke_token
from records.customers.cases import close_case, reopen_case
from records.importing.jobs import cancel_import, start_import
from records.models import AuditEvent, Customer, Quarantine
from records.review import quarantine as quarantines
from records.review.decisions import approve, reject
from records.review.error_rates import Rate
from records.review.plan import plan_of, set_plan
from records.review.quarantine import Criteria, open_quarantine
from records.review.spot_checks import settle, waiting
from records.review.stale import confirm, let_go
from records.review.verdicts import rates_by
from records.sensitive.choices import set_sensitive_actions
from records.sensitive.relabel import set_labels
from records.workspaces import set_policy_cells
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field, remove_field
from records.writing.sources import publish_source
from retention.access.forget_requests import ask_to_forget, undecided
from retention.access.portal_links import issue_link, open_link, revoke_links
from retention.access.requests import open_access_request
from retention.access.withholding import stop_withholding, withheld_by, withhold
from retention.backups import replay_ledger, sweeps_are_paused
from retention.erasure.intake import reject_erasure
from retention.expiry.decisions import extend_awaiting
from retention.expiry.policies import remove_policy
from retention.expiry.sweep import sweep
from retention.forget import forget, withdraw_source
from retention.holds import place_hold
from retention.models.erasure import ErasureRequest
from retention.requests.notices import notify, recipient_of, stop_notifying
from tests.cast import days, exists, fresh, marker
from tests.dashboard.memories import asked_about
from tests.erasing import approve as approve_request
from tests.erasing import describe, run, verified
from tests.records.importing.files import bring, checked
from tests.retention.backups.conftest import entry_names, refusal
from tests.retention.expiry.shortcuts import add_policy


@pytest.fixture
def restored(after_the_backup, cast, ledger):
    """Call it with what happens after the backup. No name or text that `marker` made may reach the ledger."""

    def restored(*acts):
        assert cast.reviewer and cast.source  # noqa: PT018
        with after_the_backup():
            for act in acts:
                act()
        replay_ledger()
        assert not [name for name in entry_names(cast.workspace) if b"zx" in ledger.open(name).read()]

    return restored


def candidate(cast, **parts):
    record = cast.write(**{"category": "fact", "authority": "customer"} | parts)
    assert record.state == "candidate"
    return record


def test_a_revoked_token_and_a_revoked_link_stay_revoked(cast, restored):
    (token, secret), (_, other) = (issue_token("C-1", actor=cast.agent) for _ in range(2))
    _, link = issue_link(cast.customer().id, actor=cast.operator)
    restored(
        lambda: revoke_token(token.id, actor=cast.agent), lambda: revoke_links(cast.customer().id, actor=cast.operator)
    )
    assert authenticate(other)
    assert (refusal(lambda: authenticate(secret)), refusal(lambda: open_link(link))) == (401, 404)


@pytest.mark.parametrize("by", ["key_id", "source_system", "source_ref"])
def test_a_quarantine_keeps_out_what_the_backup_has_and_what_comes_next(cast, restored, by):
    source = {"source_system": marker(), "source_ref": marker()}
    bad, good = cast.write(**source), cast.write(actor=cast.key("agent"))
    cast.write(actor=cast.key("agent"), category="summary", authority="model", derived_from=(bad.id,))
    criteria = Criteria(**{by: (source | {"key_id": cast.agent.id})[by]})
    restored(lambda: open_quarantine(criteria, marker(), actor=cast.operator))
    assert cast.recallable() == {good}
    assert cast.write(**source).state == "candidate"
    assert getattr(Quarantine.objects.get(), by) == getattr(criteria, by)


def test_a_quarantine_of_a_source_that_the_backup_never_saw_still_holds_its_writes(cast, restored):
    system = marker()
    restored(lambda: open_quarantine(Criteria(source_system=system), actor=cast.operator))
    assert [cast.write(source_system=each).state for each in (system, "chat")] == ["candidate", "accepted"]


def test_a_quarantine_is_settled_as_it_was(cast, restored):
    freed, turned_down = cast.write(source_ref="call"), cast.write(source_ref="call", text="Is owed 900")

    def settle():
        opened = open_quarantine(Criteria(source_ref="call"), actor=cast.operator)
        quarantines.release(opened.id, [freed.id], actor=cast.operator)
        quarantines.reject(opened.id, marker(), actor=cast.operator)

    restored(settle)
    assert (cast.recallable(), fresh(turned_down).state) == ({freed}, "rejected")
    assert Quarantine.objects.exclude(closed_at=None).values_list("released_count", "rejected_count").get() == (1, 1)
    assert refusal(lambda: cast.write(source_ref="call", text="Is owed 900")) == 422


@pytest.mark.parametrize("who", ["operator", "agent"])
def test_a_corrected_record_is_withdrawn_with_its_summary(cast, restored, who):
    wrong = cast.write(text="Owes 500", source_ref="call", authority="model", confidence=1)
    cast.write(category="summary", authority="model", derived_from=(wrong.id,), confidence=1)
    assert len(cast.recallable()) == 2
    restored(lambda: correct(wrong.id, Correction(text=marker()), actor=getattr(cast, who)))
    assert cast.recallable() == cast.recallable(as_of=wrong.valid_from) == set()
    assert refusal(lambda: cast.write(text="Owes 500", source_ref="call")) == 422


@pytest.mark.parametrize("has_lost_versions", [False, True])
@pytest.mark.parametrize("how", ["replaced", "corrected"])
def test_a_value_that_an_operator_overruled_does_not_return(cast, restored, how, has_lost_versions):
    versions, other = [cast.write(key="town")], cast.write(key="street")

    def overrule():
        versions.extend(cast.write(key="town") for _ in range(2 * has_lost_versions))
        if how == "replaced":
            cast.write(key="town", authority="staff")
        else:
            correct(versions[-1].id, Correction(text=marker()), actor=cast.operator)

    restored(overrule)
    assert cast.recallable() == {other}


def test_what_an_operator_only_said_again_stays(cast, restored):
    record = cast.write(key="town", text="Leeds")
    restored(lambda: cast.write(key="town", text="Leeds", authority="staff"))
    assert cast.recallable() == {record}


def test_an_agents_write_does_not_touch_the_ledger(cast, ledger):
    cast.write(key="town"), cast.write(key="town"), candidate(cast)
    assert entry_names(cast.workspace) == []


def test_a_value_returns_if_its_correction_was_rejected(cast, restored):
    right, rogue = cast.write(key="town", authority="model", confidence=1), cast.key("agent")

    def poison_and_clean():
        assert correct(right.id, Correction(text=marker()), actor=rogue).record.state == "accepted"
        opened = open_quarantine(Criteria(key_id=rogue.id), actor=cast.operator)
        quarantines.reject(opened.id, "Poisoned", actor=cast.operator)

    restored(poison_and_clean)
    assert cast.recallable() == {right}


def test_reviews_of_candidates(cast, restored):
    approve(candidate(cast, key="town").id, actor=cast.operator)
    newer, refused, edited = candidate(cast, key="town"), candidate(cast), candidate(cast)
    restored(
        lambda: approve(newer.id, actor=cast.operator),
        lambda: reject(refused.id, marker(), actor=cast.operator),
        lambda: approve(edited.id, text=marker(), actor=cast.operator),
    )
    assert cast.recallable() == {newer}
    assert [fresh(each).state for each in (refused, edited)] == ["rejected", "corrected"]
    assert (fresh(newer).verified, fresh(newer).decided_by) == (True, cast.operator.id)


@pytest.mark.parametrize("versions", [("1", "2"), (marker(), marker())], ids=["numbered", "named"])
def test_a_published_source_and_the_reviews_of_what_went_stale(cast, restored, versions):
    source = {"source_system": "crm", "source_ref": marker(), "authority": "system"}
    waiting, confirmed, ended = (cast.write(**source, source_version=versions[0]) for _ in range(3))

    def publish():
        return publish_source("crm", source["source_ref"], versions[1], actor=cast.source)

    restored(publish, lambda: confirm(confirmed.id, actor=cast.operator), lambda: let_go(ended.id, actor=cast.operator))
    assert [fresh(each).status for each in (waiting, confirmed, ended)] == ["stale", "active", "expired"]
    assert [cast.write(**source, source_version=each).status for each in versions] == ["stale", "active"]
    assert publish() == 0


def test_a_summary_that_was_confirmed_after_a_quarantine_stays_in_use(cast, restored):
    note = cast.write(source_system="crm")
    confirmed, waiting = (cast.write(category="summary", authority="model", derived_from=(note.id,)) for _ in range(2))

    def doubt_and_release():
        quarantine = open_quarantine(Criteria(source_system="crm"), actor=cast.operator)
        quarantines.release(quarantine.id, actor=cast.operator)

    restored(doubt_and_release, lambda: confirm(confirmed.id, actor=cast.operator))
    assert [fresh(each).status for each in (confirmed, waiting)] == ["active", "stale"]


def test_the_audit_log_dates_what_a_replay_adds_by_the_restore(cast, restored):
    cast.write(source_system="crm", source_ref="42")
    restored(lambda: withdraw_source("crm", "42", actor=cast.operator))
    restore, withdrawal = AuditEvent.objects.order_by("-sequence")[:2]
    assert (withdrawal.action, withdrawal.at) == ("source.withdrawn", restore.at)


def test_cases_are_closed_and_reopened(cast, restored):
    closed, reopened, unseen = marker(), marker(), marker()
    cast.write(case=closed), cast.write(case=reopened)
    restored(
        lambda: [close_case("C-1", case, actor=cast.agent) for case in (closed, reopened, unseen)],
        lambda: reopen_case("C-1", reopened, actor=cast.agent),
    )
    assert cast.recallable(case=closed) == cast.recallable(case=reopened) == set()
    assert [refusal(lambda case=case: cast.write(case=case)) for case in (closed, unseen)] == [409, 409]
    reopen_case("C-1", unseen, actor=cast.agent)
    assert [cast.write(case=case).status for case in (reopened, unseen)] == ["active", "active"]


def test_a_case_stays_closed_for_a_customer_whom_the_backup_lacks(cast, restored):
    customer, closed, reopened = marker(), marker(), marker()
    restored(
        lambda: cast.write(customer),
        lambda: [close_case(customer, case, actor=cast.agent) for case in (closed, reopened)],
        lambda: reopen_case(customer, reopened, actor=cast.agent),
    )
    assert refusal(lambda: cast.write(customer, case=closed)) == 409
    assert cast.write(customer, case=reopened).status == "active"


def test_what_a_sweep_deleted_is_gone_though_sweeps_are_paused(cast, restored):
    describe(cast, "C-2")
    old, young = cast.write("C-2", stored_at=days(-20)), cast.write()
    summary = cast.write("C-2", category="summary", derived_from=(old.id,))
    add_policy(cast, "Ten days", max_age_days=10)
    restored(lambda: sweep(cast.workspace))
    assert [exists(each) for each in (old, summary, young)] == [False, False, True]
    assert list(Customer.objects.values_list("external_id", flat=True)) == ["C-1"]


def test_a_row_that_a_sweep_deleted_cannot_be_imported_again(cast, restored):
    content = f"customer,text,created\nC-1,Has a dog,{days(-20):%F}\n"
    add_policy(cast, "Ten days", max_age_days=10)
    restored(lambda: bring(cast, content), lambda: sweep(cast.workspace))
    assert bring(cast, content).counts == {"refused": 1}


def test_a_hold_keeps_what_comes_later_for_a_customer_whom_the_backup_lacks(cast, restored):
    customer = marker()
    restored(lambda: cast.write(customer), lambda: place_hold(marker(), customer=customer, actor=cast.operator))
    record = cast.write(customer)
    forget(record.id, actor=cast.operator)
    assert exists(record)


def test_an_extension_stands(cast, restored):
    record = cast.write(stored_at=days(-20))
    add_policy(cast, "Ask", max_age_days=10, action="review")
    sweep(cast.workspace)
    restored(lambda: extend_awaiting([record.id], 30, "open_matter", actor=cast.operator))
    assert (fresh(record).keep_until or days(0)) > days(29)


def test_a_restore_that_brings_back_a_removed_policy_pauses_sweeps(cast, restored):
    policy = add_policy(cast, "Ten days", max_age_days=10)
    restored(lambda: remove_policy(policy.id, actor=cast.operator))
    assert sweeps_are_paused(cast.workspace)


def test_rights_to_write_that_were_taken_away_stay_so(cast, restored):
    declare_field("plan", {"type": "string"}, consequence="low", actor=cast.operator)
    restored(
        lambda: set_policy_cells({("observation", "tool"): "review"}, actor=cast.operator),
        lambda: declare_field("plan", {"type": "string"}, consequence="owned", owner="crm", actor=cast.operator),
    )
    assert cast.write().state == "candidate"
    assert refusal(lambda: cast.write(key="plan", value="gold")) == 422


def test_a_removed_field_lets_no_value_past_review(cast, restored):
    declare_field("plan", {"enum": ["gold"]}, "low", actor=cast.operator)
    said = {"key": "plan", "value": "gold", "category": "preference", "authority": "customer"}
    assert cast.write("C-2", **said).state == "accepted"
    restored(lambda: remove_field("plan", actor=cast.operator))
    assert cast.write(**said).state == "candidate"


def test_what_was_asked_withheld_or_dropped_for_a_requester_stays_so(cast, restored, settings):
    settings.EMAIL_URL = "memorymail://"
    asked, withheld, included = cast.write(authority="staff"), cast.write(), cast.write()
    request = open_access_request("C-1", "gdpr", actor=cast.operator)
    withhold(request.id, included.id, marker(), actor=cast.operator)
    notify(request, f"{marker()}@post.example", "en", actor=cast.operator)
    restored(
        lambda: ask_to_forget(asked.id, "gdpr", actor=Actor.for_customer(cast.customer())),
        lambda: withhold(request.id, withheld.id, marker(), actor=cast.operator),
        lambda: stop_withholding(request.id, included.id, actor=cast.operator),
        lambda: stop_notifying(request, actor=cast.operator),
    )
    assert (undecided(cast.operator).get().record, withheld_by(request).records) == (asked, {withheld.id})
    assert recipient_of(request) is None


def test_a_cancelled_import_cannot_be_started(cast, restored):
    job = checked(cast.operator, "customer,text\nC-1,Has a dog\n")
    restored(lambda: cancel_import(job.id, actor=cast.operator))
    assert refusal(lambda: start_import(job.id, actor=cast.operator)) == 409


def test_a_verified_request_restricts_its_customer_and_can_be_carried_out(cast, restored):
    record = cast.write()
    restored(lambda: verified(cast))
    assert (cast.recallable(), refusal(cast.write)) == (set(), 409)
    assert (run(approve_request(cast, ErasureRequest.objects.get())).status, exists(record)) == ("completed", False)


def test_a_rejected_request_restricts_nobody(cast, restored):
    record, request = cast.write(), verified(cast)
    restored(lambda: reject_erasure(request.id, marker(), actor=cast.operator))
    assert (cast.recallable(), ErasureRequest.objects.get().status) == ({record}, "rejected")


def test_verdicts_and_their_figures_outlive_a_restore(cast, restored):
    (asked,), asked_later, good, bad = asked_about(cast, cast.write()), cast.write(), candidate(cast), candidate(cast)
    restored(
        lambda: settle(asked.id, "right", actor=cast.reviewer),
        lambda: settle(asked_about(cast, asked_later)[0].id, "wrong", actor=cast.reviewer),
        lambda: approve(good.id, actor=cast.reviewer),
        lambda: reject(bad.id, actor=cast.reviewer),
    )
    assert fresh(asked).verified
    assert not waiting(cast.workspace)
    assert rates_by(cast.workspace)[()] == {"sample": Rate(2, 1), "grid": Rate(2, 1)}


def test_the_review_settings_stand(cast, restored):
    restored(lambda: set_plan(sample_percent=12.5, remind_after_days=1, actor=cast.system))
    plan = plan_of(cast.workspace)
    assert (plan.sample_percent, plan.samples_a_day, plan.remind_after_days) == (12.5, 20, 1)


def test_a_member_stays_limited_also_to_a_purpose_that_the_backup_does_not_know(cast, restored):
    known, new = marker(), marker()
    cast.write(purpose=known)
    member = add_member(cast.workspace, "viewer@shop.example", "viewer")
    restored(lambda: change_role(member.user_id, "viewer", [known, new], actor=cast.system))
    assert set(Membership.objects.get(id=member.id).purposes) == {known, cast.workspace.stand_in(new)}


def test_labels_and_the_choice_for_a_kind_stand(cast, restored):
    key = marker()
    declare_field(key, {"type": "string"}, "low", actor=cast.operator)
    note, value = cast.write(), cast.write(key=key, value="B2")
    restored(
        lambda: set_labels(note.id, ["health"], actor=cast.reviewer),
        lambda: declare_field(key, {"type": "string"}, "low", sensitive=["religion"], actor=cast.operator),
        lambda: set_sensitive_actions({"union": "refuse"}, actor=cast.operator),
    )
    assert (fresh(note).sensitive, fresh(value).sensitive) == (["health"], ["religion"])
    assert refusal(lambda: cast.write(sensitive=("union",))) == 422
