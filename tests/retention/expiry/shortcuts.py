from datetime import timedelta

from records.actor import Actor
from records.db.batches import chunks
from records.recall.answer import Question, recall
from records.writing.write import write_records
from retention.expiry.policies import PolicyDraft, save_policy
from retention.expiry.sweep import sweep
from tests.cast import draft

DAY, SECOND = timedelta(days=1), timedelta(seconds=1)


def add_policy(cast, name="A policy", **terms):
    return save_policy(PolicyDraft(name=name, **terms), actor=cast.operator)


def swept(cast):
    run = sweep(cast.workspace)
    assert (run.status, run.error) == ("completed", "")
    return run


def summary_of(cast, *inputs, customer="C-1"):
    return cast.write(customer, category="summary", authority="model", derived_from=tuple(each.id for each in inputs))


def recalled(actor, customer="C-1"):
    return list(recall(Question(customer=customer), actor=actor).records)


def fill(workspace, count, authority="model", customers=50):
    """Writes that many observations, in batches, for customers C-0 and up."""
    for numbers in chunks(range(count), 1000):
        drafts = [draft(f"C-{number % customers}", authority=authority) for number in numbers]
        assert all(written.record for written in write_records(drafts, actor=Actor.system(workspace)))
