import pytest
from django.utils import timezone

from records.errors import Forbidden, Invalid, NotFound, TooLarge
from records.models import AuditEvent
from records.review.decisions import approve
from retention.expiry import policies
from retention.expiry.deletion_date import deletion_date_of
from retention.expiry.policies import PolicyDraft, preview_policy, preview_removal, remove_policy, save_policy
from retention.expiry.starting_points import STARTING_POINTS
from retention.holds import place_hold
from retention.models import Policy
from tests.cast import exists, fresh
from tests.retention.expiry.shortcuts import DAY, add_policy, summary_of, swept


def test_the_policy_with_most_attributes_wins_even_when_it_is_longer(cast, clock):
    add_policy(cast, max_age_days=10)
    narrow = add_policy(cast, category="observation", authority="model", max_age_days=60)
    add_policy(cast, category="observation", max_age_days=20)
    by_model, by_tool = cast.write(authority="model"), cast.write(authority="tool")
    assert deletion_date_of(by_model).policy == narrow

    clock.shift(19 * DAY)
    assert swept(cast).deleted == 0
    clock.shift(40 * DAY)
    swept(cast)
    assert (exists(by_model), exists(by_tool)) == (True, False)


def test_the_shorter_wins_a_tie_and_asking_wins_a_dead_heat(cast, clock):
    record = cast.write()
    add_policy(cast, category="observation", max_age_days=60)
    shorter = add_policy(cast, authority="tool", max_age_days=20)
    assert deletion_date_of(record).policy == shorter

    asks = add_policy(cast, purpose="general", max_age_days=20, action="review")
    assert (deletion_date_of(record).goes_at, deletion_date_of(record).review.rule.policy) == (None, asks)


def test_each_limit_has_its_own_winner(cast, clock):
    add_policy(cast, category="observation", authority="tool", max_age_days=300)
    idle = add_policy(cast, idle_days=30, max_age_days=5)
    deletion = deletion_date_of(cast.write())
    assert (deletion.policy, deletion.goes_at) == (idle, timezone.now() + 30 * DAY)


def test_a_policy_can_keep_ended_records_longer_than_the_default(cast, clock):
    add_policy(cast, category="observation", keep_after_end_days=1000)
    record = cast.write(valid_until=timezone.now() + DAY)
    clock.shift(900 * DAY)
    swept(cast)
    assert exists(record)


def test_a_policy_for_unverified_records_spares_what_a_reviewer_approved(cast, clock):
    add_policy(cast, verified=False, max_age_days=10)
    note, fact = cast.write(), cast.write(category="fact")
    approve(fact.id, actor=cast.reviewer)
    clock.shift(10 * DAY)
    swept(cast)
    assert (exists(note), exists(fact)) == (False, True)


def test_a_preview_tells_new_derived_and_held_apart_and_changes_nothing(cast, clock):
    add_policy(cast, authority="customer", max_age_days=5)
    due_anyway, newly_due, held = cast.write(authority="customer"), cast.write(), cast.write("C-2")
    place_hold("A dispute", customer="C-2", actor=cast.operator)
    clock.shift(10 * DAY)
    summary = summary_of(cast, newly_due)
    cast.write()
    events = AuditEvent.objects.count()

    preview = preview_policy(PolicyDraft(name="Tools", authority="tool", max_age_days=10), actor=cast.operator)

    assert preview.deleted == {due_anyway.id, newly_due.id, summary.id}
    assert (preview.newly, preview.derived, preview.held, preview.delete_later) == (2, 1, 1, 1)
    assert [sample.record for sample in preview.samples] == [newly_due, summary, due_anyway]
    assert preview.samples[1].deletion.with_input == newly_due.id
    assert [sample.record for sample in preview.held_samples] == [held]
    assert (Policy.objects.count(), AuditEvent.objects.count(), exists(newly_due)) == (1, events, True)


def test_removing_a_policy_can_delete_and_lengthening_one_can_spare(cast, clock):
    broad = add_policy(cast, max_age_days=10)
    narrow = add_policy(cast, authority="tool", max_age_days=100)
    by_tool, _ = cast.write(), cast.write(authority="model")
    clock.shift(20 * DAY)

    removal = preview_removal(narrow.id, actor=cast.operator)
    assert (removal.newly, removal.samples[0].record) == (1, by_tool)
    longer = preview_policy(PolicyDraft(max_age_days=50), broad.id, actor=cast.operator)
    assert (longer.delete_now, longer.spared) == (0, 1)


def test_a_policy_reaches_only_its_own_workspace(cast, outsider, clock):
    policy, theirs = add_policy(cast, max_age_days=0), outsider.write()
    assert preview_policy(PolicyDraft(max_age_days=0), actor=cast.operator).delete_now == 0
    swept(cast)
    swept(outsider)
    assert deletion_date_of(fresh(theirs)).goes_at is None
    with pytest.raises(NotFound):
        remove_policy(policy.id, actor=outsider.operator)
    with pytest.raises(Forbidden):
        remove_policy(policy.id, actor=cast.agent)


@pytest.mark.parametrize(
    ("terms", "field"),
    [
        ({"max_age_days": None}, None),
        ({"max_age_days": -1}, "max_age_days"),
        ({"idle_days": 36_501}, "idle_days"),
        ({"category": "note"}, "category"),
        ({"action": "archive"}, "action"),
        ({"name": " "}, "name"),
        ({"key": "  "}, "key"),
        ({"purpose": "a\0b"}, "purpose"),
    ],
)
def test_a_bad_policy_is_refused(cast, terms, field):
    with pytest.raises(Invalid) as refusal:
        save_policy(PolicyDraft(**{"name": "Bad", "max_age_days": 5} | terms), actor=cast.operator)
    assert refusal.value.field == field
    assert not Policy.objects.exists()


def test_as_many_policies_as_are_allowed_still_sweep(cast, clock):
    limits = {"max_age_days": 1, "idle_days": 36_500, "keep_after_end_days": 5}
    Policy.objects.bulk_create(
        Policy(workspace=cast.workspace, name="Keyed", key=f"key-{number}", category="observation", **limits)
        for number in range(policies.MAX_POLICIES)
    )
    with pytest.raises(TooLarge):
        add_policy(cast, max_age_days=1)
    cast.write(key="key-199")
    cast.write(key="another")
    clock.shift(DAY)
    assert swept(cast).deleted == 1


def test_every_starting_point_can_be_saved(cast):
    for point in STARTING_POINTS.values():
        save_policy(PolicyDraft(**point.terms), actor=cast.operator)
    assert AuditEvent.objects.filter(action="policy.created").count() == len(STARTING_POINTS)
