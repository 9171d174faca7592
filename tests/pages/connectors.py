from django.conf import settings

from records.permissions import Permission
from tests.pages import ARABIC, MARKUP, Visit
from tests.retention.connectors.entries import entry


def visits(scene):
    here = {"workspace": scene.workspace.slug, "label": f"{ARABIC} {MARKUP}"}
    absent = {"path": settings.HOME / "absent.sqlite3", "table": "notes", "column": "owner"}
    settings.CONNECTORS_FILE.write_text(entry("sql", **absent, **here) + entry("manual", instructions=MARKUP, **here))
    return [Visit("connectors:index"), Visit("connectors:test", {"name": "sql"}, Permission.HANDLE_REQUESTS, post={})]
