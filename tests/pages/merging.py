from urllib.parse import urlencode

from records.customers.details import describe_customer
from records.models import Customer
from records.permissions import Permission
from retention.merging.merge import merge_customers
from tests.cast import days, marker
from tests.dashboard.memories import write_many
from tests.pages import ARABIC, MARKUP, Visit

ACCOUNT, OTHER, GUEST = (f"{name} {MARKUP}" for name in ("account", "other", "guest"))


def visits(scene):
    rows = []
    for day, customer in enumerate((ACCOUNT, GUEST, OTHER), -3):
        details = {"name": f"{ARABIC} {MARKUP}", "emails": ["ann@post.example"]}
        rows.append(describe_customer(customer, **details, actor=scene.operator).id)
        scene.write(customer, key="town", text=f"{day} {MARKUP}", valid_from=days(day))
        scene.write(customer, text=f"{ARABIC} {day} {MARKUP}")
    account, guest, other = rows
    merge_customers(GUEST, ACCOUNT, actor=scene.operator)
    return [
        Visit("customers:duplicates"),
        Visit("customers:detail", {"id": guest}),
        Visit("customers:detail", {"id": account}),
        Visit("customers:merge", {"id": other}, Permission.MERGE),
        Visit("customers:merge", {"id": other}, Permission.MERGE, query=urlencode({"q": ACCOUNT})),
        Visit("customers:merge_into", {"id": other, "into": account}, Permission.MERGE),
        Visit("customers:unmerge", {"id": guest}, Permission.REVIEW),
    ]


def grow(scene, count):
    write_many(scene, count // 2, OTHER), write_many(scene, count // 2, ACCOUNT)
    Customer.objects.bulk_create(
        Customer(workspace=scene.workspace, external_id=marker(), emails=[f"{number // 2}@post.example"])
        for number in range(count)
    )
