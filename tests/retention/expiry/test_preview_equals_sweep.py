"""Random records, policies, holds and dates: the preview, a record's deletion and the sweep all say the same."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest
from django.utils import timezone

from records.errors import Problem
from records.models import Derivation, IndexEntry, Record
from records.review.decisions import approve, reject
from records.writing.correct import Correction, correct
from retention.expiry import policies
from retention.expiry.decisions import awaiting_decision, extend_awaiting
from retention.expiry.deletion_date import deletion_dates_of
from retention.expiry.policies import Defaults, PolicyDraft
from retention.expiry.rulebook import Rulebook
from retention.expiry.schedule import set_schedule
from retention.forget import forget
from retention.holds import place_hold, release_hold
from retention.models import Hold
from tests.retention.expiry.shortcuts import recalled, summary_of, swept

CUSTOMERS = ["C-1", "C-2", "C-3"]
CATEGORIES = ["observation", "observation", "fact", "instruction"]
AUTHORITIES = ["model", "model", "customer", "staff", "system"]
PERIODS = [0, 1, 7, 30, 60, 90, 150]


class World:
    """A workspace with a random past, made through the real actions."""

    def __init__(self, cast, clock, seed):
        self.cast, self.clock, self.dice = cast, clock, random.Random(seed)
        self.written = []

    def live(self, steps):
        deeds = [self.write] * 8 + [self.summarise] * 4 + [self.recall, self.correct, self.decide, self.hide, self.hold]
        for _ in range(steps):
            self.clock.shift(timedelta(hours=self.dice.choice([0, 1, 24, 24, 24 * 7]), microseconds=1))
            with suppress(Problem):
                self.dice.choice(deeds if self.written else [self.write])()

    def some(self, options):
        return self.dice.choice(options) if self.dice.random() < 0.3 else None

    def write(self):
        ends_in = self.some([1, 20, 100])
        record = self.cast.write(
            self.dice.choice([*CUSTOMERS, None]),
            category=self.dice.choice(CATEGORIES),
            authority=self.dice.choice(AUTHORITIES),
            purpose=self.some(["support"]) or "",
            key=self.some(["address"]) or "",
            valid_until=ends_in and timezone.now() + timedelta(days=ends_in),
        )
        self.written.append(record)

    def summarise(self):
        customer = self.dice.choice(CUSTOMERS)
        usable = self.cast.recallable(customer)
        if options := [each for each in self.written if each in usable]:
            self.written.append(summary_of(self.cast, *self.dice.choices(options, k=2), customer=customer))

    def recall(self):
        recalled(self.cast.agent, self.dice.choice(CUSTOMERS))

    def correct(self):
        actor = self.dice.choice([self.cast.operator, self.cast.agent])
        correction = Correction(text=f"Really {self.dice.random():.3f}")
        self.written.append(correct(self.dice.choice(self.written).id, correction, actor=actor).record)

    def decide(self):
        if waiting := [each for each in self.written if each.state == "candidate"]:
            self.dice.choice([approve, reject])(self.dice.choice(waiting).id, actor=self.cast.reviewer)

    def hide(self):
        forget(self.dice.choice(self.written).id, actor=self.cast.agent)

    def hold(self):
        target = {"record_id": self.dice.choice(self.written).id}
        if customer := self.some(CUSTOMERS):
            target = {"customer": customer}
        hold = place_hold("A dispute", actor=self.cast.operator, **target)
        if self.dice.random() < 0.2:
            release_hold(hold.id, actor=self.cast.operator)

    def draft(self):
        limit = self.dice.choice(["max_age_days", "max_age_days", "idle_days", "keep_after_end_days"])
        return PolicyDraft(
            name="Random",
            category=self.some([*CATEGORIES, "summary"]) or "",
            authority=self.some(AUTHORITIES) or "",
            purpose=self.some(["support", "general"]) or "",
            key=self.some(["address", "", ""]) or "",
            verified=self.some([False, False, True]),
            action=self.some(["review"]) or "delete",
            **{"idle_days": self.some(PERIODS), limit: self.dice.choice(PERIODS)},
        )

    def change_the_rules(self):
        """Previews one change, makes it, and returns the preview."""
        existing = list(self.cast.workspace.policies.order_by("created_at", "id"))
        look, make, *arguments = self.dice.choice(
            [
                (policies.preview_policy, policies.save_policy, self.draft()),
                (policies.preview_policy, policies.save_policy, self.draft(), self.dice.choice(existing).id),
                (policies.preview_removal, policies.remove_policy, self.dice.choice(existing).id),
                (policies.preview_defaults, policies.save_defaults, self.defaults()),
            ]
        )
        preview = look(*arguments, actor=self.cast.operator)
        make(*arguments, actor=self.cast.operator)
        self.cast.workspace.refresh_from_db()
        return preview

    def defaults(self):
        return Defaults(**{name: self.dice.choice(PERIODS) for name in Defaults.__annotations__})


def stored():
    return set(Record.objects.values_list("id", flat=True))


def under_hold():
    holds = list(Hold.objects.filter(released_at=None))
    return {
        record.id
        for record in Record.objects.all()
        for hold in holds
        if (hold.record_id == record.id if hold.record_id else hold.customer_id == record.customer_id)
    }


@pytest.mark.parametrize("seed", range(8))
def test_the_sweep_deletes_what_the_preview_showed_and_nothing_held(cast, clock, seed):
    world, seen = World(cast, clock, seed), Counter()
    for _ in range(3):
        clock.shift(timedelta(seconds=1))
        policies.save_policy(world.draft(), actor=cast.operator)
    for steps in (45, 15):
        world.live(steps)
        set_schedule(world.dice.choice(["off", "daily", "weekly"]), actor=cast.operator)
        before, held = stored(), under_hold()
        links = list(Derivation.objects.values_list("input", "derived"))
        preview = world.change_the_rules()
        deletion_dates = deletion_dates_of(list(Record.objects.all()), Rulebook.of(cast.workspace))

        def fated_by(moment, deletion_dates=deletion_dates):
            return {
                each
                for each, deletion in deletion_dates.items()
                if deletion.goes_at and deletion.goes_at <= moment and not deletion.held
            }

        horizon = timezone.now() + timedelta(days=90)
        clock.move_to(preview.next_sweep_at or timezone.now())
        run = swept(cast)

        gone = before - stored()
        assert gone == preview.deleted == fated_by(timezone.now())
        assert run.deleted == preview.delete_now
        assert not gone & held
        assert {derived for source, derived in links if source in gone} <= gone | held
        assert not IndexEntry.objects.filter(record_id__in=gone).exists()
        waiting = list(awaiting_decision(cast.workspace).order_by("id").values_list("id", flat=True))
        assert len(waiting) == preview.review_now

        # Left alone for 90 days, it loses what the chart showed.
        if steps == 15:
            clock.move_to(horizon)
            assert swept(cast).deleted == preview.delete_later
            assert before - stored() == fated_by(timezone.now())
            assert held <= stored()
        else:
            extend_awaiting(waiting[::2], 40, "still_in_use", actor=cast.operator)
        seen.update(gone=len(before - stored()), kept=len(stored()))
        world.written = [each for each in world.written if each.id not in gone]
    assert seen["gone"]
    assert seen["kept"]
