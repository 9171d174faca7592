"""Records in the states that the pages about them have to show."""

from records.change import change
from records.customers.details import describe_customer
from records.recall.answer import Question, recall
from records.review.spot_checks import ask_for_checks
from records.writing.sources import publish_source
from records.writing.write import write_records
from tests.cast import draft, fresh
from tests.pages import ARABIC, FORMULA, MARKUP

EVERY_TEXT = dict.fromkeys(("source_system", "source_ref", "source_excerpt", "key", "case", "purpose"), MARKUP)


def marked_customer(scene, external_id=MARKUP):
    details = {"name": MARKUP, "aliases": [MARKUP, ARABIC, FORMULA], "phones": ["+44 20 7946 0000"]}
    return describe_customer(external_id, actor=scene.operator, **details)


def candidate(scene, text=None, customer="C-1", **parts):
    text = {"text": text} if text else {}
    record = scene.write(customer, **{"category": "fact", "authority": "model"} | text | parts)
    assert record.status == "candidate"
    return record


def stale_record(scene, text="The window is 09:00 to 12:00", customer="C-1", **parts):
    record = scene.write(customer, text=text, source_version="1", **parts)
    publish_source(record.source_system, record.source_ref, "2", actor=scene.source)
    assert fresh(record).status == "stale"
    return fresh(record)


def stale_summary(scene, before="Never ring after 18:00", after="Never ring after 20:00", customer="C-1"):
    """Its first input has changed from `before` to `after`, and its second has not."""
    changing = scene.write(customer, text=before, key="hours")
    steady = scene.write(customer, text="Has no lift")
    inputs = (changing.id, steady.id)
    summary = scene.write(customer, category="summary", text=f"{before}. No lift.", derived_from=inputs)
    scene.write(customer, text=after, key="hours")
    assert fresh(summary).status == "stale"
    return fresh(summary)


def asked_about(scene, *records):
    with change(scene.system) as tx:
        ask_for_checks(tx, [each.id for each in records], "sample")
    return records


def recalled(scene, customer="C-1", actor=None, **question):
    return [each.text for each in recall(Question(customer=customer, **question), actor=actor or scene.agent).records]


def write_many(scene, count, customer="C-1", **parts):
    drafts = [draft(customer() if callable(customer) else customer, **parts) for _ in range(count)]
    return [written.record for written in write_records(drafts, actor=scene.agent)]
