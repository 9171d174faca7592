import json

from records.models import Pair
from records.permissions import Permission
from tests.cast import days
from tests.dashboard.memories import EVERY_TEXT, marked_customer, write_many
from tests.pages import ARABIC, MARKUP, Visit
from tests.records.tidy.proposed import pair_of


def visits(scene):
    customer = marked_customer(scene)
    older = scene.write(MARKUP, text=f"{MARKUP} before", authority="system", valid_from=days(-9), **EVERY_TEXT)
    newer = scene.write(MARKUP, text=f"{ARABIC} {MARKUP} since", authority="staff", **EVERY_TEXT | {"key": ""})
    assert (older.status, newer.status) == ("active", "active")
    pair = pair_of(scene, older, newer)
    decisions, ticked = json.dumps([{"id": str(pair.id), "decision": "both"}]), f"ids={older.id}&ids={newer.id}"
    return [
        Visit("review:tidy"),
        Visit("review:pair_context", {"id": pair.id}, is_page=False),
        Visit("review:decide_pairs", permission=Permission.REVIEW, post={"decisions": decisions}),
        Visit("customers:tidy", {"id": customer.id}, Permission.REVIEW, query=ticked),
        Visit("customers:tidy", {"id": customer.id}, Permission.REVIEW, query=ticked, post={"keep": "older"}),
        Visit("settings:judge", permission=Permission.ADMINISTER),
    ]


def grow(scene, count):
    first, *later = write_many(scene, count + 1)
    proposed = {"workspace": scene.workspace, "older": first, "verdict": "same", "created_at": days(0)}
    Pair.objects.bulk_create(Pair(newer=each, **proposed) for each in later)
