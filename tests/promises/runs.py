"""The same histories, in which each customer also has a baseline run that reads by every way in, and writes."""

import re
from functools import cached_property
from itertools import cycle
from uuid import UUID

from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, rule

from memory_admin.mcp.calls import admit_token
from memory_admin.mcp.tools import TOOLS
from records.extraction.known import known_to
from records.models import Transcript, Workspace
from records.recall.profile import read_profile
from records.writing.correct import Correction, correct
from records.writing.outdate import outdate
from tests.api.caller import Caller, record
from tests.cast import marker
from tests.promises.machine import CUSTOMERS, Promises, choices, only_trying
from tests.reference_model import Memory

RUN, PURPOSE, CASE = "baseline-run", "billing", "visit-1"
BINDING = [
    ("observation", "system", False),
    ("instruction", "system", False),
    ("task_state", "tool", False),
    ("observation", "tool", True),
]
customers = st.sampled_from(CUSTOMERS)


def words_in(reply):
    """Not those of a source's ref, where a correction keeps the word that it corrected."""
    return set(re.findall(r"(?<!'ref': ')zx[a-z]+", str(reply)))


class PromisesInRuns(Promises):
    withheld = bound = own = 0  # how often each kind was there to be told apart

    def __init__(self):
        super().__init__()
        self.turns = cycle(CUSTOMERS)

    @cached_property
    def key(self):
        return Caller.of(self.cast, self.cast.agent)

    def token(self, customer):
        return self.key.token(customer, purpose=PURPOSE, case=CASE, run=RUN, baseline=True)

    def one(self, choice, wanted=lambda memory: True):
        """The other rules know nothing of what systems own, or of task state."""
        return super().one(choice, lambda m: m.authority != "system" and m.category != "task_state" and wanted(m))

    def store(self, memory):
        memory.health = any(each.health for each in memory.inputs)
        super().store(memory)

    def keep(self, memory, **parts):
        names = ("customer", "purpose", "case", "category", "authority", "key")
        parts |= {name: getattr(memory, name) for name in names} | {"text": memory.word, "source_ref": memory.word}
        written = self.cast.submit(**parts, sensitive=("health",) * memory.health)
        memory.id = written.record.id
        self.model.memories.append(memory)
        return written.record

    @initialize()
    def begin_runs(self):
        Workspace.objects.update(access_log_days=1000)  # a held record would outlast the run that wrote it
        for customer in CUSTOMERS:
            self.token(customer)
            self.write_in_the_run(customer, "")
        for kind in BINDING:
            self.write_what_binds(CUSTOMERS[0], kind)

    @rule(customer=customers, kind=st.sampled_from(BINDING))
    def write_what_binds(self, customer, kind):
        now, (category, authority, health) = self.tick(), kind
        if customer not in self.model.erased:
            self.keep(Memory(None, marker(), customer, PURPOSE, CASE, category, authority, now, now, health=health))

    @rule(customer=customers, key=st.sampled_from(["", "town", "town"]))
    def write_in_the_run(self, customer, key):
        now = self.tick()
        if customer in self.model.erased:
            return
        new = Memory(None, marker(), customer, PURPOSE, CASE, "observation", "tool", now, now, key=key, runs={RUN})
        old = self.model.holder(new.slot, now)
        if old and not old.hidden and (old.authority == "staff" or not (old.binds or old.runs)):
            new.state = "candidate"
        elif old:
            old.end, old.successor = now, new
            self.model.disturb(old)
        assert self.keep(new, run=RUN).state == new.state

    @rule(choice=choices)
    def change_what_the_run_was_not_shown(self, choice):
        def is_optional(m):
            return (m.purpose, m.case) == (PURPOSE, CASE) and m.is_served(timezone.now()) and not (m.binds or m.runs)

        if not (old := self.one(choice, is_optional)):
            return
        with only_trying():
            token = self.token(old.customer)
            actor, body = admit_token(token.secret), record(old.customer, authority="customer")
            later = token.post("/records", body | {"valid_from": self.tick()}, 201)["id"]
            assert outdate(old.id, UUID(later), actor=actor) == "review"
            assert correct(old.id, Correction(text=marker(), authority="customer"), actor=actor).outcome == "review"
            assert token.write(old.customer, authority="customer", replaces=old.id)["outcome"] == "review"
            assert token.write(old.customer, 422, derived_from=[old.id])["code"] == "input_not_recallable"
            assert old.id in {each.id for each in self.cast.recallable(old.customer, purpose=PURPOSE, case=CASE)}

    @invariant()
    def a_baseline_run_gets_all_that_binds_and_nothing_optional_from_outside(self):
        now, customer = timezone.now(), next(each for each in self.turns if each not in self.model.erased)
        served = self.model.among(self.model.recall(customer, PURPOSE, CASE, now))
        due = {m for m in served if m.binds or m.runs}
        PromisesInRuns.withheld += len(served - due)
        PromisesInRuns.bound += sum(m.binds for m in due)
        PromisesInRuns.own += sum(not m.binds for m in due)
        words, everything = {m.word for m in due}, " ".join(m.word for m in self.model.memories)
        vouched = {m.word for m in self.model.profile(customer, PURPOSE, CASE, now)}
        with only_trying():
            token = self.token(customer)
            actor, by_key = (
                admit_token(token.secret),
                {"customer": customer, "purpose": PURPOSE, "case": CASE, "run": RUN},
            )
            callers = cycle([(token, ""), (self.key, f"?run={RUN}")])
            whole = {
                "recall": token.post("/recall", {"limit": 200}),
                "recall by key": self.key.post("/recall", by_key | {"limit": 200, "query": everything}),
                "search_memory": TOOLS["search_memory"].call(actor, {"limit": 50}),
                "by id": [
                    caller.get(f"/records/{m.id}{query}") for m, (caller, query) in zip(served, callers, strict=False)
                ],
            }
            for way, reply in whole.items():
                assert words_in(reply) == words, way
            assert words_in(token.post("/profile", {"max_tokens": 9000})) == vouched <= words

            transcript = Transcript(workspace=self.cast.workspace, customer=actor.customer, purpose=PURPOSE, case=CASE)
            asking = record(customer, text=everything, source={"system": "chat", "ref": "related"}, related=True)
            partial = {
                "newer": token.post("/recall", {"query": everything, "limit": 1}),
                "MCP's resource": read_profile(actor=actor).text,
                "as of": self.key.post("/recall", by_key | {"as_of": now}),
                "extraction": [each.text for each in known_to(transcript, actor)],
                "related": token.post("/records", asking, 201, idempotency_key="once")["related"],
                "repeated": token.post("/records", asking, 201, idempotency_key="once")["related"],
            }
            for way, reply in partial.items():
                assert words_in(reply) <= words, way
