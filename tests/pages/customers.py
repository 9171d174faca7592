from urllib.parse import urlencode

from records.customers.cases import close_case
from records.customers.details import describe_customer
from records.permissions import Permission
from retention.holds import place_hold
from tests.cast import days, marker
from tests.dashboard.memories import EVERY_TEXT, candidate, marked_customer, write_many
from tests.pages import ARABIC, FORMULA, MARKUP, Visit


def visits(scene):
    this = {"id": marked_customer(scene).id}
    describe_customer(FORMULA, name=ARABIC, actor=scene.operator)
    scene.write(MARKUP, text=MARKUP, authority="staff", valid_from=days(-40), **EVERY_TEXT)
    scene.write(MARKUP, text=ARABIC, valid_until=days(20))
    scene.write(MARKUP, text=MARKUP, case="T-1")
    close_case(MARKUP, "T-1", actor=scene.operator)
    candidate(scene, ARABIC, MARKUP)
    place_hold(MARKUP, customer=MARKUP, actor=scene.operator)
    return [
        Visit("customers:index"),
        Visit("customers:import", permission=Permission.IMPORT),
        Visit("customers:detail", this),
        Visit("customers:agent", this, query=urlencode({"purpose": MARKUP, "case": MARKUP})),
        Visit("customers:edit", this, Permission.DESCRIBE_CUSTOMERS),
        Visit("customers:close_case", this, Permission.CLOSE_CASES, post={"case": MARKUP}),
        Visit("customers:reopen_case", this, Permission.CLOSE_CASES, post={"case": "T-1"}),
    ]


def grow(scene, count):
    write_many(scene, count // 2, marker)
    write_many(scene, count // 2, MARKUP, case=marker())
