from urllib.parse import urlencode

from django.utils import timezone

from records.models import Quarantine, Record
from records.permissions import Permission
from records.review.quarantine import Criteria, open_quarantine
from tests.dashboard.memories import marked_customer, recalled, write_many
from tests.pages import ARABIC, FORMULA, MARKUP, Visit


def visits(scene):
    marked_customer(scene)
    for text in (MARKUP, ARABIC, FORMULA):
        scene.write(MARKUP, text=text, source_system=MARKUP)
    recalled(scene, MARKUP, purpose=MARKUP)
    open_quarantine(Criteria(source_ref=FORMULA), FORMULA, actor=scene.operator)
    opened = open_quarantine(Criteria(source_system=MARKUP, key_id=scene.agent.id), MARKUP, actor=scene.operator)
    source = urlencode({"source_system": MARKUP})
    return [
        Visit("quarantine:index"),
        Visit("quarantine:new", permission=Permission.REVIEW, query=source),
        Visit("quarantine:new", permission=Permission.REVIEW, query=source, post={}),
        Visit("quarantine:detail", {"id": opened.id}),
        Visit("quarantine:decide", {"id": opened.id}, Permission.REVIEW, post={"decision": "release:all"}),
    ]


def grow(scene, count):
    write_many(scene, count, source_system=MARKUP)
    Record.objects.filter(source_system=MARKUP).update(quarantine=Quarantine.objects.get(source_system=MARKUP))
    now = timezone.now()
    Quarantine.objects.bulk_create(
        Quarantine(workspace=scene.workspace, source_system="feed", opened_at=now, opened_by=scene.operator.id)
        for _ in range(count)
    )
