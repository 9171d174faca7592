from records.models import Consent, Restriction
from records.permissions import Permission
from records.purposes import declare_purpose
from retention.consent import record_answer
from retention.restrictions import lift_restriction, place_restriction
from tests.cast import days
from tests.pages import ARABIC, FORMULA, MARKUP, Visit

MANAGE, ANSWER, RESTRICT = Permission.MANAGE_PURPOSES, Permission.RECORD_CONSENT, Permission.RESTRICT
CUSTOMER, PURPOSE = f"{MARKUP} 2", f"{MARKUP} offers"


def visits(scene):
    officer = scene.actor("privacy_officer")
    customer = scene.write(CUSTOMER, purpose=PURPOSE).customer
    scene.write(CUSTOMER, purpose=f"{MARKUP} undeclared")
    purpose = declare_purpose(PURPOSE, "consent", f"{ARABIC} {MARKUP}", actor=officer)
    unused = declare_purpose("fraud", "legitimate_interest", FORMULA, withheld=True, actor=officer)
    record_answer(CUSTOMER, PURPOSE, True, FORMULA, actor=officer)
    record_answer(CUSTOMER, PURPOSE, True, MARKUP, actor=officer)
    lift_restriction(place_restriction(CUSTOMER, FORMULA, actor=officer).id, actor=officer)
    restriction = place_restriction(CUSTOMER, f"{ARABIC} {MARKUP}", actor=officer)
    theirs, answer = {"id": customer.id}, {"id": customer.id, "purpose": purpose.id}
    declaration = {"description": MARKUP, "basis": "contract"}
    forms = [
        ("purposes:new", {}, MANAGE, {"name": "billing"} | declaration),
        ("purposes:edit", {"id": purpose.id}, MANAGE, declaration),
        ("purposes:remove", {"id": unused.id}, MANAGE, {}),
        ("purposes:requirement", {}, MANAGE, {"required": "True", "previewed": "True"}),
        ("purposes:lift", {"id": restriction.id}, RESTRICT, {}),
        ("customers:yes", answer, ANSWER, {"source": "A call"}),
        ("customers:no", answer, ANSWER, {"source": MARKUP}),
        ("customers:restrict", theirs, RESTRICT, {"reason": MARKUP}),
    ]
    return [
        *(Visit(f"purposes:{name}") for name in ("index", "answers", "restrictions", "processing")),
        Visit("customers:consent", theirs),
        *(Visit(name, kwargs, needs, post=post) for name, kwargs, needs, sent in forms for post in (None, sent)),
    ]


def grow(scene, count):
    customer, at = scene.customer(CUSTOMER), days(-1)
    answer = {"purpose": scene.workspace.purposes.get(name=PURPOSE), "answered_at": at, "recorded_at": at}
    answer |= {"customer": customer, "given": True, "stands": False, "source": "form", "recorded_by_kind": "system"}
    Consent.objects.bulk_create(Consent(**answer) for _ in range(count))
    Restriction.objects.bulk_create(
        Restriction(customer=customer, reason="Contested", placed_at=at) for _ in range(count)
    )
