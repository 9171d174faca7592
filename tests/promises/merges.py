"""The same histories, in which one customer is also merged into the other, and that is undone."""

from itertools import pairwise

import pytest
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule

from records.credentials import authenticate, issue_token
from records.errors import Conflict, Gone, Unauthenticated
from records.models import Customer, Record
from retention.merging.merge import merge_customers
from retention.merging.unmerge import unmerge_customer
from retention.models.erasure import PortalLink
from tests.cast import marker
from tests.erasing import erase
from tests.promises.machine import CUSTOMERS, choices, writes
from tests.promises.restores import LONG_AFTER, PromisesThroughRestores, commit
from tests.reference_model import AUTHORITIES, Memory, Reference, decision

ACCOUNT, GUEST = CUSTOMERS
TOWN = ("observation", "tool", "town")


class MergingReference(Reference):
    def __init__(self):
        super().__init__()
        self.is_merged = False
        self.moved, self.known = set(), set()  # at the merge: the guest's ids, and everyone's
        self.before = {}  # by id: the state, end and successor's id of what gave way
        self.proposes = {}  # by a candidate's id: the id of the memory that it would replace

    def timeline(self, slot):
        found = (m for m in self.memories if m.slot == slot and m.state == "accepted" and m.end != m.start)
        return sorted(found, key=lambda m: m.start)

    @decision
    def merge(self, now):
        self.is_merged, self.before, self.known = True, {}, {m.id for m in self.memories}
        self.moved = {m.id for m in self.memories if m.customer == GUEST}
        for memory in self.memories:
            memory.customer = ACCOUNT
        for slot in {m.slot for m in self.memories if m.key}:
            if len(current := [m for m in self.timeline(slot) if m.is_valid(now)]) == 2:
                self._contest(*current, now)
            while overlap := next(((a, b) for a, b in pairwise(self.timeline(slot)) if a.is_valid(b.start)), None):
                earlier, later = overlap
                if earlier.is_valid(now):
                    self._give_way(later, end=later.start)
                else:
                    self._give_way(earlier, end=later.start, successor=later)

    def _contest(self, earlier, later, now):
        if earlier.is_served(now) and not later.is_served(now):
            self.disturb(self._give_way(later, end=later.start, successor=earlier))
        elif AUTHORITIES.index(later.authority) < AUTHORITIES.index(earlier.authority) and not earlier.hidden:
            self.disturb(self._give_way(later, state="candidate"))
        else:
            self.disturb(self._give_way(earlier, end=later.start, successor=later))

    def _give_way(self, memory, **changes):
        self.before.setdefault(memory.id, (memory.state, memory.end, memory.successor and memory.successor.id))
        vars(memory).update(changes)
        return memory

    def going_back(self):
        going, new = self.among(self.moved), {m for m in self.memories if m.id not in self.known}
        while more := {m for m in new - going if m.inputs <= going and self._follows(m, going)}:
            going |= more
        return going

    def _follows(self, memory, going):
        return memory.inputs or any(m.successor is memory or m.id == self.proposes.get(memory.id) for m in going)

    @decision
    def unmerge(self, now):
        self.is_merged, going = False, self.going_back()
        for memory in going:
            memory.customer = GUEST
        doomed = {m for m in self.memories if any(each.customer != m.customer for each in m.inputs)}
        for memory in self.memories:
            if memory.successor and memory.successor.customer != memory.customer:
                memory.successor = None
        self._remove({m.id for m in doomed}, now)
        for memory in sorted(self.among(self.before), key=lambda m: m.start, reverse=True):
            state, end, successor = self.before[memory.id]
            if memory.state == "candidate":
                memory.state = state
            elif memory.state == "accepted":
                memory.end, memory.successor = end, next(iter(self.among({successor})), None)
            for rival in self.timeline(memory.slot):
                if rival is not memory and rival.is_valid(memory.start) and memory.is_valid(memory.start):
                    memory.end, memory.successor = memory.start, memory.successor or rival
                elif rival is not memory and memory.is_valid(rival.start):
                    memory.end, memory.successor = rival.start, rival


class PromisesThroughMerges(PromisesThroughRestores):
    done = {"merges": 0, "undone": 0, "gave_way": 0, "replayed": 0}  # of all histories

    def __init__(self):
        super().__init__()
        self.model, plain = MergingReference(), self.model
        vars(self.model).update(vars(plain))
        self.guest_tokens = []

    @initialize(order=st.permutations(CUSTOMERS), is_corrected=st.booleans())
    def meet_in_a_slot(self, order, is_corrected):
        """Short histories seldom get two values for one slot by chance."""
        for customer in order:
            self.write((customer, "general", ""), TOWN, None)
            if is_corrected and customer == order[0]:
                self.correct(-1)

    @rule(kind=st.sampled_from(["key", "member"]))
    def grant(self, kind):
        super().grant("key" if kind == "token" else kind)

    def check_credentials(self):
        for secret in self.guest_tokens:
            with pytest.raises(Unauthenticated):
                authenticate(secret)

    @rule(**writes)
    def write(self, scope, kind, days):
        if scope[0] == GUEST and self.model.is_merged:
            with pytest.raises((Conflict, Gone)):
                self.cast.write(GUEST)
            scope = (ACCOUNT, *scope[1:])
        holder = self.model.holder(kind[2] and (*scope, kind[0], kind[2]), self.tick())
        super().write(scope, kind, days)
        if holder and scope[0] not in self.model.erased:
            self.model.proposes[self.model.memories[-1].id] = holder.id

    @rule(one=choices, other=choices)
    def summarise_two(self, one, other):
        sources = {self.served(one), self.served(other)} - {None}
        if len({m.customer for m in sources}) == 1 and all(m.is_served(timezone.now()) for m in sources):
            now, end = timezone.now(), min((m.end for m in sources if m.end), default=None)
            scope = (next(iter(sources)).customer, "billing", "visit-1")
            self.store(Memory(None, marker(), *scope, "summary", "model", now, now, end, inputs=sources))

    @rule(choice=choices)
    def merge_or_undo(self, choice):
        self.tick()
        for hold in list(self.model.holds) * (choice % 4 > 0):
            self.release_hold(list(self.model.holds).index(hold))
        if self.model.holds or self.model.erased:
            with pytest.raises((Conflict, Gone)):
                unmerge_customer(GUEST, actor=self.cast.operator) if self.model.is_merged else self._merge()
        else:
            self._undo() if self.model.is_merged else self._merge()
            if choice % 2 == 0 and self.may_restore():  # a restore seldom follows by chance
                commit(), self.restore()

    # Among twenty rules, one would come up about once in a history.
    @rule(choice=choices)
    def merge_or_undo_too(self, choice):
        self.merge_or_undo(choice)

    @rule(choice=choices)
    def merge_or_undo_again(self, choice):
        self.merge_or_undo(choice)

    def _merge(self):
        secret = "" if self.model.holds or self.model.erased else issue_token(GUEST, actor=self.cast.agent)[1]
        merge_customers(GUEST, ACCOUNT, actor=self.cast.agent)
        self.model.merge(timezone.now())
        self.guest_tokens.append(secret)
        self.done["merges"] += 1
        self.done["gave_way"] += len(self.model.before)
        self.check_credentials(), self.say_everything_again()

    def _undo(self):
        going = self.model.going_back()
        self.said |= {m.word: GUEST for m in going if m.word in self.said and m.word not in self.model.ruled_out}
        unmerge_customer(GUEST, actor=self.cast.operator)
        self.model.unmerge(timezone.now())
        self.done["undone"] += 1
        self.check_credentials(), self.say_everything_again()
        # These are marked under both ids, and the model knows only the last decision on a word.
        for word in {m.word for m in going} & self.model.ruled_out.keys():
            self.said.pop(word, None)

    @rule()
    def say_everything_again(self):
        """What was ruled out under either id waits under the account's."""
        said = self.said
        self.said = dict.fromkeys(said, ACCOUNT) if self.model.is_merged else said
        super().say_everything_again()
        self.said = said

    @rule(by=st.sampled_from(CUSTOMERS))
    def erase(self, by):
        if not self.model.is_merged or self.model.erased:
            return
        self.tick()
        request = erase(self.cast, by)
        for customer in CUSTOMERS:
            self.requests.append((request, customer))
            self.model.erase(customer, timezone.now())
        assert self.model.holds or not Customer.objects.exists()

    @precondition(PromisesThroughRestores.may_restore)
    @rule()
    def restore(self):
        self.done["replayed"] += sum(method.__name__.endswith("merge") for method, _ in self.model.decisions)
        super().restore()

    @invariant()
    def each_record_has_its_owner_and_each_slot_one_value(self):
        stored = set(Record.objects.values_list("id", "customer__external_id", "state"))
        assert stored == {(m.id, m.customer, m.state) for m in self.model.memories}
        slots = [m.slot for m in self.model.memories if m.key and m.is_valid(timezone.now())]
        assert len(slots) == len(set(slots))
        owners = dict(Record.objects.values_list("id", "customer"))
        for own, *links in Record.objects.values_list("id", "replaces", "replaced_by", "input_links__input"):
            assert {owners[each] for each in links if each} <= {owners[own]}

    @invariant()
    def the_guests_row_is_not_swept(self):
        if not (self.model.is_merged or self.model.erased):
            row, now = self.cast.customer(GUEST), timezone.now()
            PortalLink.objects.get_or_create(customer=row, defaults={"created_at": now, "expires_at": now + LONG_AFTER})
