"""Random changes, approvals, corrections and undoings of one thing, with random dates. Recall is the judge."""

import os
import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from graphlib import TopologicalSorter

import pytest
from django.db.models import Q
from django.utils import timezone

from records.errors import Conflict, Invalid
from records.models import Record
from records.review import queue
from records.review.decisions import approve
from records.writing.correct import Correction, correct
from records.writing.placement import place
from retention.undo import can_be_undone, preview_undoing, undo_change
from tests.cast import fresh, marker

SEEDS = int(os.environ.get("HISTORIES", 3))
DAYS = (-20, -10, -5, 5, 10, 20)


class History:
    def __init__(self, cast, seed, key):
        self.cast, self.dice, self.key, self.start = cast, random.Random(seed), key, timezone.now()
        self.customer = f"C-{seed}"
        self.records = Record.objects.filter(customer__external_id=self.customer).order_by("created_at")
        cast.write(self.customer, key=key, valid_from=self.date())

    def date(self, none=0.3):
        return None if self.dice.random() < none else self.start + timedelta(days=self.dice.choice(DAYS))

    def pick(self, records):
        return self.dice.choice(records) if (records := list(records)) else None

    def in_force(self):
        return self.cast.recallable(self.customer)

    def coming(self):
        """What agents get now or will get."""
        return set(self.records.with_status("active"))

    def check_placed(self, record, before, displaced, is_history, leaves_a_gap):
        current, ends = before
        record = fresh(record)
        assert (record.status != "active") == is_history
        assert {old for old, end in ends.items() if fresh(old).valid_until != end} == set(displaced)
        assert bool(current and not self.in_force()) == leaves_a_gap

    def before(self):
        return self.in_force(), {each: each.valid_until for each in self.coming()}

    def change(self, authority="tool"):
        named = self.pick(each for each in self.records.with_status("active") if not each.replaced_by_id)
        if self.key and self.dice.random() < 0.4:
            named = None
        elif not named:
            return None
        dates, before, now = {"valid_from": self.date(), "valid_until": self.date(0.85)}, self.before(), timezone.now()
        draft = Record(
            slot=self.records[0].slot, valid_from=dates["valid_from"] or now, valid_until=dates["valid_until"]
        )
        where = place(draft, named and named.id)
        record = self.cast.write(self.customer, key=self.key, authority=authority, replaces=named and named.id, **dates)
        if record.state == "accepted":
            self.check_placed(record, before, where.displaced(now), where.is_history(now), where.leaves_a_gap(now))
            assert not named or record.valid_until == dates["valid_until"]
        return record

    def propose(self):
        return self.change("model")  # it is outranked, so it waits

    def approve(self):
        if record := self.pick(self.records.filter(state="candidate")):
            effect, before = queue.effects([record])[record.id], self.before()
            edit = self.dice.choice([None, None, marker()])
            record = approve(record.id, text=edit, actor=self.cast.operator)
            self.check_placed(record, before, effect.displaced, effect.is_history, effect.leaves_a_gap)
        return record

    def correct(self):
        if record := self.pick(self.records.filter(~Q(authority="staff"), state="accepted")):
            correction = Correction(text=marker(), valid_from=self.date(0.6), authority="tool")
            current = self.in_force()
            correct(record.id, correction, actor=self.cast.agent)
            assert correction.valid_from or len(self.in_force()) == len(current)
        return record

    def undo(self):
        if record := self.pick(filter(can_be_undone, self.records.all())):
            stored, current = list(self.records.values()), self.in_force()
            preview = preview_undoing(record.id, actor=self.cast.operator)
            assert list(self.records.values()) == stored
            undo_change(record.id, actor=self.cast.operator)
            assert {each["id"] for each in stored} - {each.id for each in self.records.all()} == preview.deleted
            for old in preview.restored:
                assert (old.valid_until, old.status) == (fresh(old).valid_until, fresh(old).status)
            assert bool(current and not self.in_force()) == preview.leaves_a_gap
        return record

    def check_versions(self):
        accepted = list(self.records.filter(state="accepted"))
        for at in {each.valid_from for each in accepted}:
            assert sum(each.is_valid_at(at) for each in accepted) <= 1
        for link in ("replaces", "replaced_by"):  # versions form no circle
            TopologicalSorter({each: [other] for each, other in self.records.values_list("id", link)}).prepare()


@pytest.mark.parametrize("key", ["home", ""])
def test_each_preview_equals_its_result_and_no_value_is_lost_unannounced(cast, key):
    done = Counter()
    for seed in range(SEEDS):
        history = History(cast, seed, key)
        for step in history.dice.choices(["change", "propose", "approve", "correct", "undo"], [3, 3, 3, 1, 3], k=20):
            with suppress(Conflict, Invalid):  # dates that cross, or run backwards
                done[step] += bool(getattr(history, step)())
            history.check_versions()
    assert min(done.values()) >= 3, done
