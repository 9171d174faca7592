from urllib.parse import urlencode

from django.utils import timezone

from records.permissions import Permission
from retention.bulk.rules import Fix
from retention.models import BulkFix
from tests.pages import ARABIC, MARKUP, Visit
from tests.retention.bulk.fixing import fixed, started


def visits(scene):
    scene.write(MARKUP, text=f"{ARABIC} Elder Street", value={MARKUP: "Elder Street"}, source_excerpt="Elder Street")
    note = scene.write(text=f"Lives in Elder Street {MARKUP}")
    scene.write(category="summary", derived_from=(note.id,))
    scene.write(text="The depot is in Elder Street", authority="system")
    done = fixed(scene, Fix("quarantine"), [scene.write(), scene.write(authority="system")])
    waiting = started(scene, Fix("forget"), [scene.write()])

    def new(**query):
        return Visit("records:bulk", permission=Permission.REVIEW, query=urlencode(query))

    return [
        new(action="correct", q="Elder Street"),
        new(action="correct", q="Elder Street", find="Elder Street", replace=MARKUP),
        new(action="forget", ids=note.id),
        new(action="quarantine", q="Elder Street"),
        Visit("records:fixes"),
        Visit("records:fix", {"id": done.id}),
        Visit("records:fix", {"id": waiting.id}),
        Visit("records:stop_fix", {"id": waiting.id}, Permission.REVIEW, post={}),
    ]


def grow(scene, count):
    times = dict.fromkeys(("created_at", "updated_at", "finished_at"), timezone.now())
    parts = {
        "action": "forget",
        "status": "completed",
        "author_kind": "key",
        "author_id": scene.operator.id,
        "total": 0,
    }
    BulkFix.objects.bulk_create(BulkFix(workspace=scene.workspace, **parts, **times) for _ in range(count))
