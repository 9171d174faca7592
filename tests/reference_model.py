"""What the product should remember, in as few lines as say it, and with none of the product's code."""

from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime

AUTHORITIES = ["model", "tool", "customer", "staff", "system"]


@dataclass(eq=False)
class Memory:
    id: object
    word: str  # its text, found nowhere else
    customer: str
    purpose: str
    case: str
    category: str
    authority: str
    start: datetime
    stored: datetime
    end: datetime | None = None
    key: str = ""
    state: str = "accepted"
    verified: bool = False
    inputs: set = field(default_factory=set)
    successor: "Memory | None" = None
    outdates: object = None  # the id of the first memory that it was said to outdate
    health: bool = False
    runs: frozenset = frozenset()  # those that wrote it
    stale: bool = False
    quarantined: bool = False
    hidden: bool = False
    doomed: datetime | None = None  # from when it is deleted, once no hold keeps it

    @property
    def slot(self):
        return self.key and (self.customer, self.purpose, self.case, self.category, self.key)

    @property
    def is_vouched_for(self):
        return self.verified or self.authority == "system"

    @property
    def binds(self):
        return self.authority in ("system", "staff") or self.category in ("instruction", "task_state") or self.health

    def is_valid(self, at):
        return self.state == "accepted" and self.start <= at and (self.end is None or at < self.end)

    def is_served(self, at):
        return self.is_valid(at) and not (self.stale or self.quarantined or self.hidden)


def decision(method):
    """What a restore must not undo. It names memories by id, and passes over those that the backup lacks."""

    def noted(self, *arguments):
        self.decisions.append((method, arguments))
        method(self, *arguments)

    return noted


class Reference:
    def __init__(self):
        self.memories = []
        self.deleted = []
        self.holds = {}  # by id: a customer, or a memory's id
        self.erased = set()
        self.ruled_out = {}  # by word: what a person did to it
        self.credentials = {}  # by id: whether it may be used
        self.decisions = []  # since the backup

    def back_up(self):
        self.decisions = []
        return deepcopy(self)

    def restored_from(self, backup):
        restored = deepcopy(backup)
        for method, arguments in self.decisions:
            method(restored, *arguments)
        restored.decisions = self.decisions  # the same backup may be restored again
        return restored

    def among(self, ids):
        return {m for m in self.memories if m.id in ids}

    def recall(self, customer, purpose, case, at):
        scope = [m for m in self.memories if m.customer == customer and m.purpose in (purpose, "general")]
        return {m.id for m in scope if m.case in (case, "") and m.is_served(at) and customer not in self.erased}

    def profile(self, customer, purpose, case, at):
        """What a person or a system vouched for. Under one key, the case's own prevails, then the newer."""
        served = self.recall(customer, purpose, case, at)
        vouched = sorted(
            (m for m in self.memories if m.id in served and m.is_vouched_for), key=lambda m: (m.case, m.start)
        )
        return set({m.key or m: m for m in vouched}.values())

    def holder(self, slot, now):
        return next((m for m in self.memories if slot and m.slot == slot and m.is_valid(now)), None)

    def derived(self, roots):
        found = set(roots)
        while more := {m for m in self.memories if m.inputs & found} - found:
            found |= more
        return found - set(roots)

    def place_of(self, memory):
        """Its slot, its start, and the ids of what it outdated: without a key, back to the last correction."""
        line = {memory} if memory.outdates and not memory.key else set()
        while more := {m for m in self.memories if m.successor in line and m.state == "accepted"} - line:
            line |= more
        return memory.slot, memory.start, {memory.outdates, *(m.id for m in line - {memory})}

    def reach_of_forgetting(self, memory):
        versions = {memory}
        while more := {m for m in self.memories if m.successor in versions} - versions:
            versions |= more
        return versions | self.derived(versions)

    def is_held(self, memory):
        return any(target in (memory.id, memory.customer) for target in self.holds.values())

    def disturb(self, memory):
        for each in self.derived({memory}):
            each.stale = True

    @decision
    def review(self, id_, is_approved):
        for memory in self.among({id_}):
            memory.state, memory.verified = "accepted" if is_approved else "rejected", is_approved

    @decision
    def rule_out(self, words, verb):
        self.ruled_out |= dict.fromkeys(words, verb)

    @decision
    def correct(self, id_, *place):
        for memory in self.among({id_}):
            memory.state = "corrected"
            self.disturb(memory)
        self._if_lost(id_, *place)

    @decision
    def overrule(self, id_, at, *place):
        """An operator's outdating. An agent's is lost with a restore, as its writes are."""
        self.end(self.among({id_}), at)
        self._if_lost(id_, *place)

    def _if_lost(self, id_, slot, start, outdated):
        """If the backup lacks the memory, what it had replaced must not pass for current."""
        if not self.among({id_}):
            replaced = {self.holder(slot, start), *self.among(outdated)} - {None}
            self.end({each for each in replaced if each.state == "accepted"}, start)

    def end(self, memories, at):
        for memory in memories:
            if memory.end is None or at < memory.end:
                memory.end = at
                self.disturb(memory)

    def may_outdate_unread(self, new, old):
        """For an agent, which speaks at most for the customer."""
        rank = AUTHORITIES.index
        return not old.verified and rank(old.authority) <= min(rank(new.authority), rank("customer"))

    @decision
    def hide(self, ids, until):
        for memory in self.among(ids) | self.derived(self.among(ids)):
            memory.hidden, memory.doomed = True, memory.doomed or until

    @decision
    def quarantine(self, id_, is_in):
        for memory in self.among({id_}):
            memory.quarantined = is_in
            if is_in:
                self.disturb(memory)

    @decision
    def close_case(self, customer, case, now):
        for memory in self.memories:
            if (memory.customer, memory.case) == (customer, case):
                memory.end = min(memory.end or now, now)

    @decision
    def hold(self, id_, target):
        self.holds[id_] = target

    @decision
    def release_hold(self, id_):
        del self.holds[id_]

    @decision
    def revoke(self, id_):
        self.credentials[id_] = False

    @decision
    def erase(self, customer, now):
        self.erased.add(customer)
        self._remove({m.id for m in self.memories if m.customer == customer}, now)

    def delete(self, roots, now):
        decision(Reference._remove)(self, {m.id for m in set(roots) | self.derived(roots)}, now)

    def _remove(self, ids, now):
        for memory in self.among(ids) | self.derived(self.among(ids)):
            if self.is_held(memory):
                memory.hidden, memory.doomed = True, min(memory.doomed or now, now)
                continue
            self.memories.remove(memory)
            self.deleted.append(memory)
            for earlier in self.memories:
                if earlier.successor is memory:
                    earlier.successor = memory.successor
                if earlier.outdates == memory.id:
                    earlier.outdates = None

    def run_jobs(self, now):
        self.delete({m for m in self.memories if m.doomed and m.doomed <= now and not self.is_held(m)}, now)
