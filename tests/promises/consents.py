"""The same histories, in which customers also consent, object and are restricted, and the purpose's basis changes."""

from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, rule

from memory_admin.accounts.actors import actor_for_secret
from memory_admin.mcp.tools import TOOLS
from records.credentials import issue_token
from records.errors import Conflict, Forbidden, Gone, Refused
from records.models import Token
from records.purposes import declare_purpose
from retention.consent import record_answer
from retention.expiry.sweep import sweep
from retention.restrictions import lift_restriction, place_restriction
from tests.cast import marker
from tests.promises.machine import CUSTOMERS, MAX_AGE, choices, pick, writes
from tests.promises.restores import LONG_AFTER, PromisesThroughRestores
from tests.reference_model import Reference, decision

PURPOSE, CASE = "billing", "visit-1"
ALLOWED = {"consent": {True}, "legitimate_interest": {True, None}, "contract": {True, None, False}}  # by the answer
bases, customers = st.sampled_from(list(ALLOWED)), st.sampled_from(CUSTOMERS)


class ConsentingReference(Reference):
    def __init__(self):
        super().__init__()
        self.basis, self.answers = None, {}  # of the one purpose that is ever declared
        self.restrictions = {}  # by id: the customer

    def is_restricted(self, customer):
        return customer in self.restrictions.values() and customer not in self.erased

    def has_basis(self, customer, purpose):
        return purpose != PURPOSE or not self.basis or self.answers.get(customer) in ALLOWED[self.basis]

    def may_use(self, memory):
        return self.has_basis(memory.customer, memory.purpose) and not self.is_restricted(memory.customer)

    def recall(self, customer, purpose, case, at):
        return {m.id for m in self.among(super().recall(customer, purpose, case, at)) if self.may_use(m)}

    def may_expire(self, memory):
        return not (self.is_held(memory) or self.is_restricted(memory.customer))

    def run_jobs(self, now):
        self.delete({m for m in self.memories if m.doomed and m.doomed <= now and self.may_expire(m)}, now)

    @decision
    def declare(self, basis):
        self.basis = basis

    @decision
    def answer(self, customer, given):
        self.answers[customer] = given

    @decision
    def restrict(self, id_, customer):
        self.restrictions[id_] = customer

    @decision
    def lift(self, id_):
        del self.restrictions[id_]


class PromisesThroughConsents(PromisesThroughRestores):
    def __init__(self):
        super().__init__()
        self.model, plain = ConsentingReference(), self.model
        vars(self.model).update(vars(plain))
        issued = {each: issue_token(each, purpose=PURPOSE, case=CASE, actor=self.cast.agent) for each in CUSTOMERS}
        self.secrets = {customer: secret for customer, (_, secret) in issued.items()}
        self.own_keys |= {token.id for token, _ in issued.values()}
        Token.objects.update(expires_at=timezone.now() + LONG_AFTER)

    @initialize(basis=st.sampled_from(["consent", "legitimate_interest"]))
    def begin_with_something_to_lose(self, basis):
        """Short histories seldom get this far by chance: no answer, both kinds of no, and a restriction."""
        self.write((CUSTOMERS[0], PURPOSE, ""), ("observation", "tool", ""), None)
        self.declare("consent")
        self.agents_get_exactly_what_is_in_force_in_their_scope()
        self.declare(basis)
        for customer, by_token in zip(CUSTOMERS, (True, False), strict=True):
            note = (customer, PURPOSE, ""), ("observation", "tool", ""), None
            self.answer(customer, True, False), self.write(*note), self.say_no(customer, by_token)
            self.answer(customer, True, False), self.write(*note), self.correct(-1)
        self.restrict(CUSTOMERS[0])
        self.agents_get_exactly_what_is_in_force_in_their_scope()
        self.lift(0)

    @rule(basis=bases)
    def declare(self, basis):
        self.tick(), declare_purpose(PURPOSE, basis, marker(), actor=self.cast.operator)
        self.model.declare(basis)

    @rule(customer=customers, given=st.booleans(), by_token=st.booleans())
    def answer(self, customer, given, by_token):
        if customer in self.model.erased:
            return
        now, actor = self.tick(), actor_for_secret(self.secrets[customer]) if by_token else self.cast.agent
        if (given and by_token) or (not given and self.model.basis == "contract"):
            with pytest.raises(Forbidden if given else Refused):
                record_answer(customer, PURPOSE, given, marker(), actor=actor)
            return
        record_answer(customer, PURPOSE, given, marker(), actor=actor)
        self.model.answer(customer, given)
        covered = {m for m in self.model.memories if not given and (m.customer, m.purpose) == (customer, PURPOSE)}
        if covered and by_token:
            self.model.hide({m.id for m in covered}, now + timedelta(hours=72))
        elif covered:
            self.model.delete(covered, now)

    @rule(customer=customers, by_token=st.booleans())
    def say_no(self, customer, by_token):
        self.answer(customer, False, by_token)

    @rule(customer=customers)
    def restrict(self, customer):
        if customer not in self.model.erased:
            self.tick()
            self.model.restrict(place_restriction(customer, marker(), actor=self.cast.operator).id, customer)

    @rule(choice=choices)
    def lift(self, choice):
        if id_ := pick((id_ for id_, each in self.model.restrictions.items() if each not in self.model.erased), choice):
            self.tick(), lift_restriction(id_, actor=self.cast.operator)
            self.model.lift(id_)

    def served(self, choice):
        return self.one(choice, lambda memory: memory.is_served(timezone.now()) and self.model.may_use(memory))

    @rule(**writes)
    def write(self, scope, kind, days):
        customer, purpose, case = scope
        if self.model.has_basis(customer, purpose) and not self.model.is_restricted(customer):
            return super().write(scope, kind, days)
        with pytest.raises((Conflict, Refused, Gone)):
            self.cast.write(customer, purpose=purpose, case=case)
        return None

    @rule(choice=choices, is_approved=st.booleans())
    def review(self, choice, is_approved):
        if not self.model.restrictions:
            super().review(choice, is_approved)

    @rule()
    def say_everything_again(self):
        if not self.model.restrictions:
            super().say_everything_again()

    @rule(kind=st.sampled_from(["key", "member"]))
    def grant(self, kind):
        super().grant(kind)

    @rule()
    def sweep(self):
        now = self.tick()
        assert sweep(self.cast.workspace).status == "completed"
        self.model.run_jobs(now)
        due = {m for m in self.model.memories if m.stored + MAX_AGE <= now and self.model.may_expire(m)}
        self.model.delete(due, now)

    @invariant()
    def agents_get_exactly_what_is_in_force_in_their_scope(self):
        """Through MCP too, with tokens that are older than every answer and restriction."""
        super().agents_get_exactly_what_is_in_force_in_their_scope()
        for customer in set(CUSTOMERS) - self.model.erased:
            found = TOOLS["search_memory"].call(actor_for_secret(self.secrets[customer]), {"limit": 50})
            expected = self.model.recall(customer, PURPOSE, CASE, timezone.now())
            assert {m.id for m in self.model.memories + self.model.deleted if m.word in found} == expected
