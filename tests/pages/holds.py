from records.permissions import Permission
from retention.holds import place_hold, release_hold
from retention.models import Hold
from tests.cast import days
from tests.pages import ARABIC, FORMULA, MARKUP, Visit

MANAGE = Permission.MANAGE_HOLDS


def visits(scene):
    officer, record = scene.actor("privacy_officer"), scene.write(MARKUP, text=f"{ARABIC} {MARKUP}")
    on_record = place_hold(MARKUP, record_id=record.id, actor=officer)
    place_hold(f"{ARABIC} {MARKUP}", customer=MARKUP, actor=officer)
    release_hold(place_hold(FORMULA, customer=MARKUP, actor=officer).id, actor=officer)
    return [
        Visit("holds:index"),
        Visit("holds:new", permission=MANAGE, query=f"customer={record.customer_id}"),
        Visit("holds:new", permission=MANAGE, query=f"record={record.id}"),
        Visit("holds:new", permission=MANAGE, post={"customer": MARKUP, "reason": MARKUP}),
        Visit("holds:release", {"id": on_record.id}, MANAGE),
        Visit("holds:release", {"id": on_record.id}, MANAGE, post={}),
    ]


def grow(scene, count):
    hold = {"workspace": scene.workspace, "customer_id": scene.customer(MARKUP).id, "placed_at": days(-1)}
    Hold.objects.bulk_create(Hold(reason="Dispute", **hold) for _ in range(count))
