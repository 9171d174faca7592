"""Random writes, reviews, corrections, holds, erasures and clock moves, with the eight promises checked after each."""

from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import cycle, product

import pytest
import time_machine
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from records.audit.chain import verify_chain
from records.customers.cases import close_case, reopen_case
from records.db.dialect import is_postgresql
from records.errors import Conflict, Forbidden, Gone
from records.models import AuditEvent, Record, Workspace
from records.recall.answer import Question, recall
from records.recall.profile import MAX_TOKENS, read_profile
from records.review.decisions import approve, reject
from records.review.quarantine import Criteria, open_quarantine, release
from records.writing.correct import Correction, correct
from records.writing.outdate import outdate
from records.writing.write import write_records
from retention.erasure.job import run_erasures
from retention.expiry.policies import PolicyDraft, save_policy
from retention.expiry.sweep import sweep
from retention.forget import finish_forgetting, forget
from retention.holds import place_hold, release_hold
from retention.models.erasure import ErasureRequest
from tests.cast import Cast, draft, marker
from tests.erasing import erase
from tests.reference_model import Memory, Reference

CUSTOMERS = ("customer-ava", "customer-omar")
SCOPES = list(product(CUSTOMERS, ("general", "billing"), ("", "visit-1")))
WIDEST = [(customer, "billing", "visit-1") for customer in CUSTOMERS]
MAX_AGE = timedelta(days=20)

choices = st.integers(0, 1000)
writes = {
    "scope": st.sampled_from(SCOPES),
    "kind": st.sampled_from([("observation", "tool", "town"), ("observation", "tool", ""), ("fact", "customer", "")]),
    "days": st.sampled_from([None, 2, 9]),
}


def pick(items, choice):
    items = list(items)
    return items[choice % len(items)] if items else None


@contextmanager
def only_trying():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.undo = ExitStack()
        self.undo.enter_context(transaction.atomic())
        self.clock = self.undo.enter_context(time_machine.travel(timezone.now(), tick=False))
        self.cast, self.outsider = (Cast(Workspace.objects.create(slug=slug)) for slug in ("northwind", "contoso"))
        self.model, self.quarantines, self.requests = Reference(), [], []
        self.has_aged = False  # since the last sweep
        self.said = {}  # by word: about whom, also where a restore has lost it
        self.writers = {}  # by word: the keys that wrote one memory only
        save_policy(PolicyDraft(name="Everything", max_age_days=MAX_AGE.days), actor=self.cast.operator)
        self.seen, self.narrower = self.snapshot(), cycle(each for each in SCOPES if each not in WIDEST)

    def teardown(self):
        with self.undo:
            is_whole = transaction.get_rollback() or verify_chain(self.cast.workspace).ok
            transaction.set_rollback(True)
        assert is_whole
        if is_postgresql() and not connection.in_atomic_block:  # or each later history reads this one's dead rows
            connection.cursor().execute("VACUUM")

    def tick(self):
        self.clock.shift(timedelta(seconds=1))
        return timezone.now()

    def one(self, choice, wanted=lambda memory: True):
        """A memory of a customer who has not been erased."""
        self.tick()
        return pick((m for m in self.model.memories if m.customer not in self.model.erased and wanted(m)), choice)

    def served(self, choice):
        return self.one(choice, lambda memory: memory.is_served(timezone.now()))

    def store(self, memory):
        scope = {
            name: getattr(memory, name) for name in ("customer", "purpose", "case", "category", "authority", "key")
        }
        parts = {"valid_until": memory.end, "derived_from": tuple(each.id for each in memory.inputs)}
        if (memory.authority, memory.key, memory.purpose) == ("tool", "", "general"):
            parts["actor"] = self.writers[memory.word] = self.cast.key("agent")
        memory.id = self.cast.write(**scope, **parts, text=memory.word, source_ref=memory.word, confidence=1).id
        self.model.memories.append(memory)
        self.said[memory.word] = memory.customer

    @initialize(first=st.lists(st.fixed_dictionaries(writes), min_size=4, max_size=6))
    def begin(self, first):
        for each in first:
            self.write(**each)
        for choice in range(3):
            self.summarise(choice)
        # Short histories seldom get this far by chance: something in a profile, and something in quarantine.
        self.correct(len(first))
        self.write(SCOPES[0], ("observation", "tool", ""), None)
        self.quarantine_and_release(0)

    @rule(**writes)
    def write(self, scope, kind, days):
        now, (category, authority, key) = self.tick(), kind
        new = Memory(None, marker(), *scope, category, authority, now, now, days and now + timedelta(days), key)
        if new.customer in self.model.erased:
            with pytest.raises((Gone, Conflict)):
                self.store(new)
            return
        old = self.model.holder(new.slot, now)
        if category == "fact" or (old and old.authority == "staff" and not old.hidden):
            new.state = "candidate"
        elif old:
            old.end, old.successor = now, new
            self.model.disturb(old)
        self.store(new)

    @rule(choice=choices)
    def summarise(self, choice):
        if source := self.served(choice):
            now, scope = timezone.now(), (source.customer, source.purpose, source.case)
            self.store(Memory(None, marker(), *scope, "summary", "model", now, now, source.end, inputs={source}))

    @rule(choice=choices, is_approved=st.booleans())
    def review(self, choice, is_approved):
        if memory := self.one(choice, lambda m: m.state == "candidate" and not (m.key or m.hidden or m.quarantined)):
            (approve if is_approved else reject)(memory.id, actor=self.cast.operator)
            self.model.review(memory.id, is_approved)
            if not is_approved:
                self.model.rule_out([memory.word], "rejected")

    @rule(choice=choices)
    def correct(self, choice):
        if old := self.served(choice):
            new = replace(old, word=marker(), authority="staff", verified=True, outdates=None)
            new.id = correct(old.id, Correction(text=new.word), actor=self.cast.operator).record.id
            self.model.correct(old.id, *self.model.place_of(old))
            self.model.rule_out([old.word], "corrected")
            old.successor = new
            self.model.memories.append(new)
            self.said[new.word] = new.customer

    @rule(choice=choices)
    def forget(self, choice):
        if memory := self.one(choice):
            forget(memory.id, actor=self.cast.operator)
            reach = self.model.reach_of_forgetting(memory)
            self.model.delete(reach, timezone.now())
            self.model.rule_out([each.word for each in reach], "forgotten")

    @rule(choice=choices, authority=st.sampled_from(["model", "customer"]), by_operator=st.booleans())
    def outdate(self, choice, authority, by_operator):
        if not (old := self.served(choice)):
            return
        now, actor = timezone.now(), self.cast.operator if by_operator else self.cast.agent
        self.store(
            new := Memory(None, marker(), old.customer, old.purpose, old.case, "observation", authority, now, now)
        )
        self.tick()
        if not old.is_served(timezone.now()):
            return
        if not (by_operator or self.model.may_outdate_unread(new, old)):
            with only_trying():
                assert outdate(old.id, new.id, actor=actor) == "review"
                self.agents_get_exactly_what_is_in_force_in_their_scope()
            return
        assert outdate(old.id, new.id, actor=actor) == "accepted"
        if by_operator:
            self.model.overrule(old.id, now, *self.model.place_of(old))
        self.model.end({old}, now)
        old.successor, new.outdates = new, old.id
        new.health = old.health and (by_operator or old.authority == new.authority)

    @rule()
    def say_everything_again(self):
        """From a new source and for a new purpose, so that only a person's decision can hold it up."""
        said = [(customer, word) for word, customer in self.said.items() if customer not in self.model.erased]
        drafts = [draft(customer, text=f"User {word}.", purpose="other") for customer, word in said]
        with only_trying():
            reasons = [each.record.reasons for each in write_records(drafts, actor=self.cast.agent)]
        verbs = (self.model.ruled_out.get(word) for _, word in said)
        assert reasons == [[f"{verb}_before"] if verb else [] for verb in verbs]

    @rule(choice=choices)
    def hide(self, choice):
        if not (memory := self.served(choice)):
            return
        reach = self.model.reach_of_forgetting(memory)
        if any(each.verified for each in reach):
            with pytest.raises(Forbidden):
                forget(memory.id, actor=self.cast.agent)
            return
        forget(memory.id, actor=self.cast.agent)
        self.model.hide({each.id for each in reach}, timezone.now() + timedelta(hours=72))

    @rule(choice=choices)
    def quarantine_and_release(self, choice):
        if self.quarantines and choice % 2:
            quarantine, memory = self.quarantines.pop()
            release(quarantine.id, actor=self.cast.operator)
            self.model.quarantine(memory.id, False)
        elif memory := self.one(choice, lambda m: m.is_served(timezone.now()) and not m.key and m.authority == "tool"):
            criteria = Criteria(source_system="chat", source_ref=memory.word)
            if memory.word in self.writers and choice % 4 < 2:
                criteria = Criteria(key_id=self.writers[memory.word].id)
            self.quarantines.append((open_quarantine(criteria, actor=self.cast.operator), memory))
            self.model.quarantine(memory.id, True)

    @rule(choice=choices)
    def close_case(self, choice):
        if memory := self.one(choice, lambda memory: memory.case):
            now = timezone.now()
            close_case(memory.customer, memory.case, actor=self.cast.agent)
            reopen_case(memory.customer, memory.case, actor=self.cast.agent)
            self.model.close_case(memory.customer, memory.case, now)

    @rule(choice=choices, on_customer=st.booleans())
    def hold(self, choice, on_customer):
        if memory := self.one(choice):
            target = {"customer": memory.customer} if on_customer else {"record_id": memory.id}
            hold = place_hold("Litigation", **target, actor=self.cast.operator)
            self.model.hold(hold.id, memory.customer if on_customer else memory.id)

    @rule(choice=choices)
    def release_hold(self, choice):
        if hold_id := pick(self.model.holds, choice):
            release_hold(hold_id, actor=self.cast.operator)
            self.model.release_hold(hold_id)
            self.run_jobs()

    def run_jobs(self):
        finish_forgetting(self.cast.workspace)
        run_erasures()
        self.model.run_jobs(timezone.now())

    @rule(choice=choices)
    def erase(self, choice):
        if memory := self.one(choice, lambda memory: memory.customer == CUSTOMERS[1]):
            self.requests.append((erase(self.cast, memory.customer), memory.customer))
            self.model.erase(memory.customer, timezone.now())

    @rule(days=st.sampled_from([1, 3, 8]))
    def move_the_clock_with_no_worker(self, days):
        self.clock.shift(timedelta(days=days))
        self.has_aged = True

    @precondition(lambda self: self.has_aged)  # or half the sweeps, the dearest step, would find nothing new
    @rule()
    def sweep(self):
        now, self.has_aged = self.tick(), False
        assert sweep(self.cast.workspace).status == "completed"
        self.model.run_jobs(now)
        self.model.delete(
            {m for m in self.model.memories if m.stored + MAX_AGE <= now and not self.model.is_held(m)}, now
        )

    @invariant()
    def agents_get_exactly_what_is_in_force_in_their_scope(self):
        """Promises 1, 2, 3 and 5. The widest scopes show every record; the narrower ones take turns."""
        now = timezone.now()
        for customer, purpose, case in (next(self.narrower), *WIDEST):
            question = Question(customer=customer, purpose=purpose, case=case, limit=200)
            recalled = {each.id for each in recall(question, actor=self.cast.agent).records}
            assert recalled == self.model.recall(customer, purpose, case, now)
            profile = read_profile(customer, purpose, case, MAX_TOKENS, actor=self.cast.agent)
            shown = self.model.profile(customer, purpose, case, now)
            assert set(profile.record_ids) == {m.id for m in shown}
            assert {m for m in self.model.memories + self.model.deleted if m.word in profile.text} == shown
        past = replace(question, customer=CUSTOMERS[0], as_of=now - timedelta(days=2))
        recalled = {each.id for each in recall(past, actor=self.cast.agent).records}
        assert recalled == self.model.recall(past.customer, purpose, case, past.as_of)
        assert recall(past, actor=self.outsider.agent).records == []

    @invariant()
    def exactly_the_undeleted_records_are_stored_with_their_words_and_authority(self):
        """Promises 4, 5 and 7."""
        stored = set(Record.objects.values_list("id", "text", "authority", "verified"))
        assert stored == {(m.id, m.word, m.authority, m.verified) for m in self.model.memories}
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM records_indexentry")
            assert cursor.fetchone() == (len(stored),)

    @invariant()
    def an_erasure_is_complete_only_when_nothing_remains(self):
        """Promise 6."""
        for request, customer in self.requests:
            is_complete = ErasureRequest.objects.get(pk=request.pk).status == "completed"
            is_kept = any(m.customer == customer for m in self.model.memories) or customer in self.model.holds.values()
            assert not (is_complete and is_kept)
            assert is_complete or self.model.holds

    @invariant()
    def every_change_has_an_event_without_a_users_words(self):
        """Promise 8."""
        (records_before, head_before), self.seen = self.seen, self.snapshot()
        if self.seen == (records_before, head_before):
            return
        events = str(list(AuditEvent.objects.filter(workspace=self.cast.workspace, sequence__gt=head_before).values()))
        assert events != "[]" or self.seen[0] == records_before
        assert not any(word in events for word in (*CUSTOMERS, "Litigation", *(m.word for m in self.model.memories)))

    def snapshot(self):
        columns = ("id", "state", "valid_until", "stale_at", "hidden_at", "quarantine")
        head = Workspace.objects.values_list("audit_sequence", flat=True).get(pk=self.cast.workspace.pk)
        return set(Record.objects.values_list(*columns)), head
