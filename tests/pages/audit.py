from uuid import uuid4

from records.actor import Actor
from records.change import change
from records.credentials import create_key
from records.customers.details import describe_customer
from records.permissions import Permission
from records.reads import log_read
from retention.forget import forget
from tests.pages import ARABIC, FORMULA, MARKUP, Visit


def visits(scene):
    for name in (MARKUP, FORMULA, ARABIC):
        key, _ = create_key(name, "agent", actor=scene.actor())
        record = scene.write(name, actor=Actor.for_key(key))
        log_read("record", {record.id: record.customer_id}, actor=Actor.for_key(key))
    describe_customer(MARKUP, name=MARKUP, actor=scene.agent)
    forget(scene.write().id, actor=scene.actor())
    return [
        Visit("audit:index"),
        Visit("audit:index", query=f"customer_id={record.customer_id}"),
        Visit("audit:reads"),
        Visit("audit:reads", query=f"customer_id={record.customer_id}"),
        Visit("audit:verify", post={}),
        Visit("audit:confirm_restore", post={"gap": MARKUP}, permission=Permission.ADMINISTER),
    ]


def grow(scene, count):
    record = scene.write()
    for _ in range(count):
        log_read("list", {uuid4(): record.customer_id}, actor=scene.operator)
    with change(scene.agent) as tx:
        for _ in range(count):
            tx.audit("record.written", record=record.id, customer=record.customer_id, key=scene.agent.id)
