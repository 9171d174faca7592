from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from records.audit.chain import verify_chain
from records.errors import Problem
from records.models import Customer, Record
from records.review.decisions import approve, reject
from records.writing.correct import Correction, correct
from retention.forget import forget

pytestmark = pytest.mark.django_db(transaction=True)


def race(*runners):
    """What each returned, or its problem."""
    start = Barrier(len(runners))

    def run(runner):
        start.wait()
        try:
            return runner()
        except Problem as problem:
            return problem
        finally:
            connection.close()

    with ThreadPoolExecutor(len(runners)) as pool:
        return list(pool.map(run, runners))


def test_the_same_first_write_from_many_agents_makes_one_customer_and_one_record(cast):
    agent = cast.agent
    results = race(*[lambda: cast.submit(actor=agent, text="Has a dog")] * 6)
    assert sorted(each.outcome for each in results) == ["accepted"] + ["duplicate"] * 5
    assert Record.objects.count() == Customer.objects.count() == 1


def test_many_values_for_one_slot_leave_one_in_force_and_a_whole_chain(cast):
    agent = cast.agent
    race(*(lambda value=value: cast.write(actor=agent, key="floor", value=value) for value in range(6)))
    assert (Record.objects.count(), len(cast.recallable())) == (6, 1)
    assert verify_chain(cast.workspace).ok


def test_one_of_two_decisions_wins(cast):
    candidate, first, second = cast.write(category="fact"), cast.operator, cast.reviewer
    results = race(lambda: approve(candidate.id, actor=first), lambda: reject(candidate.id, actor=second))
    assert sorted(getattr(each, "code", "won") for each in results) == ["already_decided", "won"]


def test_a_summary_that_races_its_inputs_end_is_never_served(cast):
    operator, agent = cast.operator, cast.agent
    for end in (forget, lambda record_id, actor: correct(record_id, Correction(text="Other"), actor=actor)) * 3:
        record = cast.write()
        race(
            lambda record=record: cast.write(actor=agent, category="summary", derived_from=(record.id,)),
            lambda record=record, end=end: end(record.id, actor=operator),
        )
        assert "summary" not in {each.category for each in cast.recallable()}
