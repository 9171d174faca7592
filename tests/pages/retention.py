from django.utils import timezone

from records.customers.details import describe_customer
from records.permissions import Permission
from records.writing.write import write_records
from retention.holds import place_hold
from retention.models import SweepRun
from tests.cast import days, draft
from tests.pages import ARABIC, FORMULA, MARKUP, Visit
from tests.retention.expiry.shortcuts import add_policy, summary_of, swept

MANAGE = Permission.MANAGE_POLICIES


def visits(scene):
    describe_customer("C-1", name=MARKUP, actor=scene.agent)
    add_policy(scene, FORMULA, purpose=MARKUP, key=FORMULA, idle_days=30, keep_after_end_days=7)
    asking = add_policy(scene, MARKUP, authority="tool", max_age_days=0, action="review")
    waiting = [scene.write(text=text) for text in (MARKUP, FORMULA, ARABIC)]
    summary_of(scene, waiting[0])
    scene.write(authority="model", text=ARABIC, stored_at=days(-20))
    swept(scene)
    add_policy(scene, ARABIC, category="observation", max_age_days=10)
    scene.write(authority="model", text=MARKUP)
    place_hold(MARKUP, record_id=scene.write("C-2", text=MARKUP).id, actor=scene.operator)
    one = {"id": asking.id}
    return [
        Visit("retention:index"),
        Visit("retention:policy_new", permission=MANAGE),
        Visit("retention:policy_new", permission=MANAGE, query="start=model-notes"),
        Visit("retention:policy_new", permission=MANAGE, post={"name": MARKUP, "idle_days": 0, "action": "delete"}),
        Visit("retention:policy", one, MANAGE),
        Visit("retention:policy_remove", one, MANAGE),
        Visit("retention:defaults", permission=MANAGE),
        Visit("retention:decisions"),
        Visit("retention:delete", permission=Permission.FORGET, query="all=1"),
        Visit("retention:extend", permission=Permission.FORGET, query=f"record={waiting[0].id}"),
        Visit("retention:sweeps"),
        Visit("retention:schedule", permission=MANAGE),
        Visit("retention:schedule", permission=MANAGE, post={"frequency": "off"}),
        Visit("retention:run", permission=MANAGE, post={}),
        Visit("retention:unpause", permission=Permission.ADMINISTER, post={}),
    ]


def grow(scene, count):
    write_records([draft(f"C-{number % 50}") for number in range(count)], actor=scene.agent)
    swept(scene)
    over = {"status": "completed", "trigger": "schedule", "started_at": timezone.now(), "finished_at": timezone.now()}
    SweepRun.objects.bulk_create(SweepRun(workspace=scene.workspace, **over) for _ in range(count))
